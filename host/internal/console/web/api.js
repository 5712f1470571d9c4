// The client of the public API. The token stays in sessionStorage, which no other port or tab can read.

const tokenKey = "kiln.token";
/** Ends the requests of a token when it is forgotten, so that none leads to another under the next token. */
let requests = new AbortController();

export const credential = {
  get: () => sessionStorage.getItem(tokenKey),
  /** @param {string} token */
  set: (token) => sessionStorage.setItem(tokenKey, token),
  forget() {
    sessionStorage.removeItem(tokenKey);
    requests.abort();
    requests = new AbortController();
  },
};

/**
 * Parses JSON so that an integer past 2^53 is written back as it came.
 * @param {string} text
 */
export function parseJSON(text) {
  return JSON.parse(text, (_, value, context) => (Number.isInteger(value) && !Number.isSafeInteger(value) ? JSON.rawJSON(context.source) : value));
}

/**
 * Sends a request, and throws the API's message if it fails. A refused token fires "kiln:refused".
 * @param {string} method
 * @param {string} path From /v1/ on.
 * @param {unknown} [body] JSON, unless it is a file or a form.
 */
export async function send(method, path, body) {
  const headers = new Headers({ Authorization: `Bearer ${credential.get()}` });
  const raw = body === undefined || body instanceof Blob || body instanceof FormData;
  if (!raw) headers.set("Content-Type", "application/json");
  const response = await fetch(`../v1/${path}`, {
    method, headers, signal: requests.signal, body: raw ? body : JSON.stringify(body), credentials: "omit", cache: "no-store", redirect: "error",
  }).catch((cause) => {
    throw new Error("The host does not answer.", { cause });
  });
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("kiln:refused"));
  const failure = await response.json().catch(() => ({}));
  throw new Error(failure.message ?? `The host answered with status ${response.status}.`);
}

/**
 * Is send for a JSON result, whose type the caller states.
 * @type {(...request: Parameters<typeof send>) => Promise<any>}
 */
export const request = async (...asked) => parseJSON(await (await send(...asked)).text());

/**
 * Makes a query string of the values that are not empty.
 * @param {Record<string, string | undefined>} values
 */
export function query(values) {
  const text = new URLSearchParams(Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : []))).toString();
  return text && `?${text}`;
}

/**
 * Reads a list up to a number of items, and says whether there are more.
 * @template Item
 * @param {number} most
 * @param {(cursor?: string) => Promise<[Item[] | null, string | undefined]>} read
 */
export async function gather(most, read) {
  /** @type {Item[]} */
  const items = [];
  let cursor;
  do {
    const [some, next] = await read(cursor);
    items.push(...(some ?? []));
    cursor = next;
  } while (cursor && items.length < most);
  return { items, more: Boolean(cursor) };
}
