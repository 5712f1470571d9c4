import { setWatchdog } from "./loop";

export class DOMException extends Error {
  constructor(message = "", name = "Error") {
    super(message);
    this.name = name;
  }
}

export class Event {
  target: EventTarget | null = null;
  defaultPrevented = false;

  constructor(readonly type: string) {}

  preventDefault() { this.defaultPrevented = true; }
}

type Listener = ((event: Event) => void) | { handleEvent(event: Event): void };

export class EventTarget {
  /** For each type, its listeners and whether each is for one event only. */
  #listeners = new Map<string, Map<Listener, boolean>>();

  addEventListener(type: string, listener: Listener, options?: { once?: boolean; signal?: AbortSignal }) {
    if (!listener || options?.signal?.aborted) return;
    this.#listeners.set(type, (this.#listeners.get(type) ?? new Map()).set(listener, Boolean(options?.once)));
    options?.signal?.addEventListener("abort", () => this.removeEventListener(type, listener));
  }

  removeEventListener(type: string, listener: Listener) {
    this.#listeners.get(type)?.delete(listener);
  }

  dispatchEvent(event: Event) {
    event.target = this;
    for (const [listener, once] of [...this.#listeners.get(event.type) ?? []]) {
      if (once) this.removeEventListener(event.type, listener);
      if (typeof listener === "function") listener.call(this, event);
      else listener.handleEvent(event);
    }
    return !event.defaultPrevented;
  }
}

function abort(signal: AbortSignal, reason: unknown = new DOMException("the operation was aborted", "AbortError")) {
  if (signal.aborted) return signal;
  Object.assign(signal, { aborted: true, reason });
  const event = new Event("abort");
  signal.dispatchEvent(event);
  signal.onabort?.(event);
  return signal;
}

export class AbortSignal extends EventTarget {
  aborted = false;
  reason: unknown;
  onabort: ((event: Event) => void) | null = null;

  throwIfAborted() {
    if (this.aborted) throw this.reason;
  }

  static abort(reason?: unknown) { return abort(new AbortSignal(), reason); }

  static timeout(milliseconds: number) {
    const signal = new AbortSignal();
    setWatchdog(() => abort(signal, new DOMException(`the operation took more than ${milliseconds} ms`, "TimeoutError")), milliseconds);
    return signal;
  }

  static any(signals: Iterable<AbortSignal>) {
    const signal = new AbortSignal();
    for (const source of signals) {
      if (source.aborted) return abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason));
    }
    return signal;
  }
}

export class AbortController {
  readonly signal = new AbortSignal();

  abort(reason?: unknown) { abort(this.signal, reason); }
}
