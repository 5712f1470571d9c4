// Buttons that change something, and what they say afterwards.

import { h, messageOf } from "./dom.js";
import { icon } from "./icons.js";
import { refresh } from "./live.js";

/**
 * @param {"good" | "bad"} tone
 * @param {string} text
 */
export function toast(tone, text) {
  const element = h(`div.toast.${tone}`, icon(tone), h("span", text));
  document.getElementById("toasts")?.replaceChildren(element);
  setTimeout(() => element.remove(), tone === "good" ? 4000 : 12_000);
}

/** The buttons whose actions are under way. Disabling one would take the focus from it. */
const busy = new WeakSet();

/**
 * Returns a button. If run resolves to text, it has changed something, and that is announced.
 * @param {string} label
 * @param {() => Promise<string | void> | void} run
 * @param {string} [look] Classes, such as "primary" or "small.danger", or "link" for plain text.
 */
export function button(label, run, look = "") {
  /** @param {MouseEvent} event */
  async function onclick(event) {
    const element = /** @type {HTMLElement} */ (event.currentTarget);
    if (busy.has(element)) return;
    busy.add(element);
    element.ariaBusy = "true";
    try {
      const said = await run();
      if (said) {
        toast("good", said);
        refresh();
      }
    } catch (error) {
      toast("bad", messageOf(error));
      refresh();
    }
    busy.delete(element);
    element.ariaBusy = null;
  }
  return h(look === "link" ? "button.link" : `button.button.${look}`, { type: "button", onclick }, label);
}
