// What Headers, URLSearchParams and FormData have in common.

export type PairsInit = Iterable<Iterable<string>> | Record<string, string>;

export function pairsOf(init: PairsInit): string[][] {
  if (typeof init !== "object" || init === null) throw new TypeError("expected an object, or pairs of a name and a value");
  if (!(Symbol.iterator in init)) return Object.entries(init);
  return Array.from(init, ([...pair]) => {
    if (pair.length !== 2) throw new TypeError("each pair must be a name and a value");
    return pair;
  });
}

export abstract class Pairs<Value> {
  abstract entries(): IterableIterator<[string, Value]>;

  *keys() { for (const [name] of this) yield name; }
  *values() { for (const [, value] of this) yield value; }
  [Symbol.iterator]() { return this.entries(); }

  forEach(visit: (value: Value, name: string, all: this) => void, self?: unknown) {
    for (const [name, value] of this) visit.call(self, value, name, this);
  }
}

export const list = Symbol(), changed = Symbol();

/** Pairs in the order in which they were added. */
export class OrderedPairs<Value> extends Pairs<Value> {
  [list]: Array<[string, Value]> = [];
  [changed] = () => {};

  *entries(): IterableIterator<[string, Value]> { for (let i = 0; i < this[list].length; i++) yield [...this[list][i]]; }
  get(name: string) { return this[list].find(([key]) => key === `${name}`)?.[1] ?? null; }
  getAll(name: string) { return this[list].filter(([key]) => key === `${name}`).map(([, value]) => value); }
  has(name: string, value?: Value) { return this[list].some(matching(name, value)); }

  append(name: string, value: Value) {
    this[list].push([`${name}`, value]);
    this[changed]();
  }

  set(name: string, value: Value) {
    const named = matching(name), first = this[list].findIndex(named);
    this[list] = this[list].filter((pair) => !named(pair));
    this[list].splice(first < 0 ? this[list].length : first, 0, [`${name}`, value]);
    this[changed]();
  }

  delete(name: string, value?: Value) {
    const doomed = matching(name, value);
    this[list] = this[list].filter((pair) => !doomed(pair));
    this[changed]();
  }
}

const matching = (name: string, wanted?: unknown) => ([key, value]: [string, unknown]) => key === `${name}` && (wanted === undefined || value === `${wanted}`);
