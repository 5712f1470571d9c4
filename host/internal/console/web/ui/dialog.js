// Native modal dialogs, which hold the focus, close on Escape and give the focus back.

import { toast } from "./action.js";
import { notice } from "./blocks.js";
import { h, messageOf, textsOf } from "./dom.js";
import { bytesOf } from "./format.js";
import { refresh } from "./live.js";

/** @import { Child } from "./dom.js" */

/**
 * @typedef {object} Field
 * @property {string} name
 * @property {string} label
 * @property {"text" | "lines" | "number" | "checkbox" | "file" | "files" | "folder" | "datetime-local"} [type]
 * @property {string | number | boolean} [value]
 * @property {string[]} [options] The only values.
 * @property {string[]} [suggestions]
 * @property {string} [hint]
 * @property {string} [placeholder]
 * @property {boolean} [required]
 * @property {boolean} [half] Whether it shares a row.
 */

/** @param {Field} field */
function control({ name, type = "text", value, options, suggestions, placeholder, required }) {
  const common = { name, placeholder, required, autocomplete: "off", spellcheck: "false" };
  if (options) return h("select", { name }, options.map((option) => h("option", { selected: option === value }, option)));
  if (type === "lines") return h("textarea", { ...common, rows: 7 }, String(value ?? ""));
  if (type === "checkbox") return h("input", { name, type, checked: value });
  if (["file", "files", "folder"].includes(type)) return h("input", { name, required, type: "file", multiple: type === "files", webkitdirectory: type === "folder" });
  return [
    h("input", { ...common, type, value, step: type === "number" && "any", list: suggestions && `${name}-suggestions` }),
    suggestions && h("datalist", { id: `${name}-suggestions` }, suggestions.map((value) => h("option", { value }))),
  ];
}

/** @type {(title: string, body: HTMLElement) => HTMLDialogElement} */
function open(title, body) {
  document.querySelector("dialog")?.close(); // One that led to this one would be out of date afterwards.
  const dialog = /** @type {HTMLDialogElement} */ (h("dialog", { "aria-label": title }, h("h2", title), body));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @type {(title: string, body: Child, actions?: Child) => void} */
export function show(title, body, actions) {
  const dialog = open(title, h("div.body", body, h("footer", actions, h("button.button", { autofocus: true, onclick: () => dialog.close() }, "Close"))));
}

/**
 * Opens a form. If submit fails, the form stays with its error and all that was typed.
 * @param {object} form
 * @param {string} form.title
 * @param {Child} [form.text]
 * @param {(Field | false)[]} [form.fields]
 * @param {string} form.confirm The label of the button.
 * @param {boolean} [form.danger]
 * @param {(values: Record<string, string>, data: FormData) => Promise<string | void | (() => void)>} form.submit
 *   Returns what to announce, or what to do once the form has closed.
 */
export function ask({ title, text, fields = [], confirm, danger, submit }) {
  const failure = h("div.failure");
  const accept = h(`button.button.${danger ? "destroy" : "primary"}`, confirm);
  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (accept.ariaBusy) return;
    accept.ariaBusy = "true";
    const data = new FormData(/** @type {HTMLFormElement} */ (event.currentTarget));
    try {
      const outcome = await submit(textsOf(data), data);
      dialog.close();
      if (typeof outcome === "function") outcome();
      else if (outcome) toast("good", outcome);
      refresh();
    } catch (error) {
      if (dialog.open) failure.replaceChildren(notice("bad", messageOf(error)));
      else toast("bad", messageOf(error));
    }
    accept.ariaBusy = null;
  }
  const dialog = open(title, h("form.body", { onsubmit },
    text && h("p", text),
    fields.map((field) => field && h(`label.field.${field.half ? "half" : ""}.${field.type === "checkbox" ? "check" : ""}`,
      h("span", field.label), control(field), field.hint && h("small.hint", field.hint))),
    failure,
    h("footer", h("button.button", { type: "button", onclick: () => dialog.close() }, "Cancel"), accept)));
}

/**
 * Asks before something that cannot be undone.
 * @param {string} verb
 * @param {string} name
 * @param {string} text
 * @param {() => Promise<string>} submit
 */
export const confirmed = (verb, name, text, submit) => ask({ title: `${verb} ${name}?`, text, confirm: verb, danger: true, submit });

/**
 * Returns the fields that edit a value. Text with a carriage return is shown in base64, since a
 * textarea would drop that.
 * @param {string} label
 * @param {Api.Bytes} [value]
 * @returns {Field[]}
 */
export function valueFields(label, value = "") {
  const plain = typeof value === "string" && !value.includes("\r");
  const shown = plain ? value : btoa(Array.from(bytesOf(value), (byte) => String.fromCharCode(byte)).join(""));
  return [
    { name: "value", label, type: "lines", value: shown },
    { name: "encoding", label: "Written as", options: ["text", "base64"], value: plain ? "text" : "base64", half: true },
  ];
}

/**
 * Reads what valueFields made.
 * @param {Record<string, string>} values
 * @returns {Api.Bytes}
 */
export const valueOf = ({ value, encoding }) => (encoding === "base64" ? { base64: value.replace(/\s/g, "") } : value);

/** @param {string} text The value of a field of the type number. */
export const numberOf = (text) => (text === "" ? undefined : Number(text));
