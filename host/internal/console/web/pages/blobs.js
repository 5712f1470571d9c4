// A blob is never a document here: it is shown as text or as decoded pixels, and saved without its type.

import { query, request, send } from "../api.js";
import { button } from "../ui/action.js";
import { card, content, empty, facts, filters, heading, moment } from "../ui/blocks.js";
import { ask, confirmed, show, valueFields, valueOf } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { bytesOf, date, size } from "../ui/format.js";
import { limit, paged } from "../ui/table.js";

/** @import { Page } from "../page.js" */

const previewBytes = 512 << 10;

/** @type {(page: Page, key: string) => Promise<void>} */
async function download(page, key) {
  const body = await (await send("GET", `${page.path}/blob/download${query({ key })}`)).blob();
  const href = URL.createObjectURL(new Blob([body], { type: "application/octet-stream" }));
  h("a", { href, download: key.split("/").at(-1) || "blob" }).click();
  setTimeout(() => URL.revokeObjectURL(href), 10_000); // The download begins later.
}

/** @param {Api.Bytes} body */
async function preview(body) {
  const image = typeof body !== "string" && (await createImageBitmap(new Blob([bytesOf(body)])).catch(() => undefined));
  if (!image) return content(body);
  const canvas = /** @type {HTMLCanvasElement} */ (h("canvas", { width: image.width, height: image.height, role: "img", "aria-label": "The image" }));
  canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(image);
  return canvas;
}

/** @type {(page: Page, info: Api.Blob, body: Api.Bytes) => void} */
const edit = (page, { key, etag, content_type, cache_control, content_disposition, metadata }, body) => ask({
  title: `Edit ${key}`,
  fields: [...valueFields("Content", body), { name: "type", label: "Content type", value: content_type, half: true }],
  confirm: "Save",
  async submit(values) {
    await page.call("blob/put", { key, body: valueOf(values), if_match: etag, content_type: values.type, cache_control, content_disposition, metadata });
    return `Saved ${key}.`;
  },
});

/** @type {(page: Page, key: string) => Promise<void>} */
async function details(page, key) {
  const { info, body = "" } = await page.call("blob/get", { key, length: previewBytes });
  if (!info) throw new Error("The blob no longer exists.");
  const whole = info.size <= previewBytes;
  show(key, [
    whole ? await preview(body) : h("p", `Download it to see it: it is larger than ${size(previewBytes)}.`),
    facts([["Size", size(info.size)], ["Content type", info.content_type], ["Modified", date(info.modified_at)], ["Cache control", info.cache_control],
      ["SHA-256", info.sha256 && h("code", info.sha256)], ...Object.entries(info.metadata ?? {})]),
  ], [page.can("data") && whole && typeof body === "string" && button("Edit", () => edit(page, info, body)), button("Download", () => download(page, key))]);
}

/** @param {Page} page */
const upload = (page) => ask({
  title: "Upload a blob",
  fields: [
    { name: "file", label: "File", type: "file", required: true },
    { name: "key", label: "Key", placeholder: `${page.params.prefix ?? ""}the file's name` },
    { name: "replace", label: "Replace a blob that has this key", type: "checkbox" },
  ],
  confirm: "Upload",
  async submit(values, data) {
    const file = /** @type {File} */ (data.get("file"));
    const key = values.key || (page.params.prefix ?? "") + file.name;
    await request("PUT", `${page.path}/blob/upload${query({ key, content_type: file.type, if_absent: values.replace ? "" : "true" })}`, file);
    return `Uploaded ${key}.`;
  },
});

/** @param {Page} page */
export default function blobs(page) {
  const { prefix } = page.params;
  /** @type {(cursor?: string) => Promise<[Api.Blob[] | null, string | undefined]>} */
  const load = (cursor) => page.call("blob/list", { prefix, cursor, limit }).then((found) => [found.objects, found.cursor]);
  /** @param {Api.Blob} blob */
  const tools = ({ key }) => [
    button("Download", () => download(page, key), "small"),
    page.can("data") && button("Delete", () => confirmed("Delete", key, "Its content cannot be brought back.",
      async () => (await page.call("blob/delete", { key }), `Deleted ${key}.`)), "small.danger"),
  ];
  return [
    heading({ title: "Blobs", about: "Files of any size.", actions: page.can("data") && button("Upload a blob", () => upload(page), "primary") }),
    filters(page, [{ name: "prefix", label: "Keys that begin with…" }]),
    card("", paged(page, {
      load,
      key: (blob) => blob.key,
      columns: [
        ["Key", ({ key }) => button(key, () => details(page, key), "link")],
        ["Size", (blob) => size(blob.size), "number"],
        ["Modified", (blob) => moment(blob.modified_at)],
        ["Actions", tools, "tools"],
      ],
      empty: () => empty(prefix ? "No key begins with that" : "No blobs yet"),
    })),
  ];
}
