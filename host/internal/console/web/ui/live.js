// Regions that load their own data, and keep it fresh.

import { notice } from "./blocks.js";
import { h, messageOf, morph } from "./dom.js";

/** Makes every region load again. */
export function refresh() {
  dispatchEvent(new Event("kiln:changed"));
}

/**
 * Returns a region that shows what render makes of load's result. After a failure it keeps what it
 * had, under the error. It loads again after each change, and periodically while the tab is in view.
 * @template Data
 * @param {import("../page.js").Page} page
 * @param {number} seconds The pause between loads, or 0 for none.
 * @param {() => Promise<Data>} load
 * @param {(data: Data) => import("./dom.js").Child} render
 */
export function live(page, seconds, load, render) {
  const { signal } = page;
  const failure = h("div.failure");
  const body = h("div.loaded", h("div.loading", { role: "progressbar", "aria-label": "Loading" }, h("i"), h("i"), h("i")));
  const region = h("div.live", { "aria-busy": "true" }, failure, body);
  let loads = 0, timer = 0, loaded = false;

  async function update() {
    clearTimeout(timer);
    const number = ++loads;
    const stale = () => number !== loads || signal.aborted;
    try {
      const data = await load();
      if (stale()) return;
      const hadFocus = region.contains(document.activeElement);
      morph(body, render(data));
      failure.replaceChildren();
      loaded = true;
      if (hadFocus && !region.contains(document.activeElement)) document.getElementById("main")?.focus({ preventScroll: true });
    } catch (error) {
      if (stale()) return;
      morph(failure, notice("bad", messageOf(error), " ", h("button.link", { onclick: update }, "Try again")));
      if (!loaded) body.replaceChildren();
    }
    region.removeAttribute("aria-busy");
    if (seconds) timer = setTimeout(() => document.hidden || update(), seconds * 1000);
  }

  addEventListener("kiln:changed", update, { signal });
  document.addEventListener("visibilitychange", () => document.hidden || update(), { signal });
  signal.addEventListener("abort", () => clearTimeout(timer));
  update();
  return region;
}
