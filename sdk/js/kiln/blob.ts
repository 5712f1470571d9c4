import type { Input } from "./native";
import * as raw from "./raw_gen";
import { known, toBytes, type Data, type Expiry, type ListOptions } from "./values";

export type PutOptions = Input<raw.blob.Attributes & raw.blob.Conditions> & { sha256?: string };

const PUT_OPTIONS = ["contentType", "cacheControl", "contentDisposition", "metadata", "ifAbsent", "ifMatch", "sha256"] as const;

const target = (key: string, options: PutOptions) => ({ key, attributes: options, conditions: options, sha256: options.sha256 });

const describe = ({ summary, sha256, attributes }: raw.blob.Info) => ({ ...summary, ...attributes, sha256 });

/** An object up to this size is read at once, and so holds no handle. */
const PIECE = 64 << 10;

async function putStream(key: string, body: ReadableStream, options: PutOptions) {
  const writer = raw.blob.create(target(key, options));
  try {
    for await (const chunk of body) raw.blob.write(writer, chunk);
  } catch (error) {
    raw.blob.close(writer);
    throw error;
  }
  return raw.blob.commit(writer);
}

function streamOf(reader: number, offset: number, end: number) {
  const close = () => raw.blob.close(reader);
  return new ReadableStream({
    pull(controller) {
      const piece = raw.blob.read(reader, offset, Math.min(end - offset, PIECE));
      offset += piece.length;
      controller.enqueue(piece);
      if (offset < end && piece.length > 0) return;
      close();
      controller.close();
    },
    cancel: close,
  }, { highWaterMark: 0 });
}

function objectOf(info: raw.blob.Info, content: Response) {
  return {
    ...describe(info),
    get body() { return content.body!; },
    text: () => content.text(),
    json: <T = any>(): Promise<T> => content.json(),
    bytes: () => content.bytes(),
    arrayBuffer: () => content.arrayBuffer(),
  };
}

/** The tenant's objects. A write replaces an object whole or not at all. */
export const blob = {
  /** A stream may have any size. Anything else stops at 16 MiB. Null, as for a request with no body, is empty. */
  async put(key: string, body: Data | ReadableStream | Blob, options: PutOptions = {}) {
    options = known(options, ...PUT_OPTIONS);
    if (body instanceof Blob) return describe(await putStream(key, body.stream(), { contentType: body.type, ...options }));
    return describe(body instanceof ReadableStream ? await putStream(key, body, options) : raw.blob.put(target(key, options), toBytes(body === null ? "" : body)));
  },
  /** Returns an object, whose body can be read once, or null. A length of 0 is all the rest. */
  async get(key: string, options: { offset?: number; length?: number } = {}) {
    const { offset = 0, length = 0 } = known(options, "offset", "length");
    const start = raw.blob.get(key, offset, Math.min(length || PIECE, PIECE));
    if (!start) return null;
    const endOf = ({ summary }: raw.blob.Info) => Math.min(summary.size, offset + (length || Infinity));
    if (offset + start.body.length >= endOf(start.info)) return objectOf(start.info, new Response(start.body));
    const { handle, info } = raw.blob.open(key);
    return objectOf(info, new Response(streamOf(handle, offset, Math.max(offset, endOf(info)))));
  },
  async head(key: string) {
    const info = raw.blob.head(key);
    return info && describe(info);
  },
  async list(options: ListOptions = {}) {
    const { prefix = "", cursor = "", limit = 0 } = known(options, "prefix", "cursor", "limit");
    return raw.blob.listObjects(prefix, cursor, limit);
  },
  async delete(key: string) {
    raw.blob.delete(key);
  },
  /** The copy keeps the source's attributes unless it is given others. */
  async copy(source: string, key: string, options: Input<raw.blob.Conditions & { attributes: raw.blob.Attributes }> = {}) {
    const { attributes, ...conditions } = known(options, "attributes", "ifAbsent", "ifMatch");
    if (attributes) known(attributes, "contentType", "cacheControl", "contentDisposition", "metadata");
    return describe(raw.blob.copy(source, key, attributes ?? null, conditions));
  },
  async presignDownload(key: string, options: Expiry & { native?: boolean } = {}) {
    const { ttl = 0, native = false } = known(options, "ttl", "native");
    return raw.blob.presignDownload(key, ttl, native);
  },
  async presignUpload(key: string, options: PutOptions & Expiry & { maxBytes?: number; native?: boolean } = {}) {
    const { ttl = 0, maxBytes = 0, native = false, ...put } = known(options, "ttl", "maxBytes", "native", ...PUT_OPTIONS);
    return raw.blob.presignUpload(target(key, put), ttl, maxBytes, native);
  },
  async completeUpload(upload: string) {
    return describe(raw.blob.completeUpload(upload));
  },
};
