// What surrounds every page: the navigation, the tenant switcher and the account.

import { gather, query, request } from "./api.js";
import { address } from "./page.js";
import { routes } from "./routes.js";
import { ask } from "./ui/dialog.js";
import { h, morph } from "./ui/dom.js";
import { icon } from "./ui/icons.js";

const themeKey = "kiln.theme";
const themes = ["system", "light", "dark"];
const theme = () => localStorage.getItem(themeKey) ?? "system";

export function applyTheme() {
  document.documentElement.dataset.theme = theme();
}

/** @param {import("./page.js").Page} page */
async function switchTenant(page) {
  const known = await gather(1000, async (cursor) => {
    /** @type {Api.Paged<"tenants", Api.Tenant>} */
    const some = await request("GET", `tenants${query({ cursor })}`);
    return [some.tenants, some.cursor];
  }).catch(() => ({ items: [] })); // A name can still be typed.
  ask({
    title: "Switch tenant",
    fields: [{ name: "tenant", label: "Tenant", required: true, placeholder: page.tenant, suggestions: known.items.map((tenant) => tenant.name) }],
    confirm: "Switch",
    async submit({ tenant }) {
      await request("GET", `tenants/${encodeURIComponent(tenant)}`);
      location.hash = address(tenant, routes.get(page.name)?.parent ?? page.name);
    },
  });
}

export class Shell {
  /**
   * @param {import("./page.js").Session} session
   * @param {() => void} signOut
   */
  constructor(session, signOut) {
    this.session = session;
    this.signOut = signOut;
    this.main = h("main", { id: "main", tabindex: -1 });
    this.sidebar = h("header.sidebar");
    /** @param {Event} event */
    const skip = (event) => {
      event.preventDefault(); // The fragment is the page's address.
      this.main.focus();
    };
    this.element = h("div.shell", h("a.skip", { href: "#main", onclick: skip }, "Skip to content"), this.sidebar, this.main);
    this.shown = "";
  }

  /**
   * Shows a page. A new one takes the focus; a filter or tab of the same page keeps it.
   * @param {import("./page.js").Page} page
   * @param {HTMLElement} content
   */
  show(page, content) {
    const focused = document.activeElement?.id;
    const previous = this.shown;
    this.shown = `${page.tenant}/${page.name}`;
    this.drawSidebar(page, false);
    this.main.replaceChildren(content);
    document.title = `${page.params.id ?? page.params.name ?? routes.get(page.name)?.title ?? "Not found"} · ${page.tenant} · Kiln`;
    const kept = previous === this.shown && focused && document.getElementById(focused);
    if (previous) (kept || this.main).focus({ preventScroll: true });
    if (previous !== this.shown) scrollTo(0, 0);
  }

  /**
   * @param {import("./page.js").Page} page
   * @param {boolean} open Whether the menu of a narrow window is open.
   */
  drawSidebar(page, open) {
    const { token, host } = this.session;
    const tenant = token.tenant ?? page.tenant;
    const current = routes.get(page.name)?.parent ?? page.name;
    const listed = [...routes].filter(([, route]) => !route.parent && page.can(route.role ?? "read"));
    const label = [h("span.avatar", { "aria-hidden": "true" }, tenant[0]), h("span.name", h("small", "Tenant"), " ", tenant)];
    const nextTheme = () => {
      localStorage.setItem(themeKey, themes[(themes.indexOf(theme()) + 1) % themes.length]);
      applyTheme();
      this.drawSidebar(page, open);
    };
    /** @type {(name: string, text: string, onclick: () => void) => Node} */
    const tool = (name, text, onclick) => h("button.tool", { title: text, "aria-label": text, onclick }, icon(name));
    morph(this.sidebar, [
      h("div.brand", h("img", { src: "icon.svg", alt: "", width: 26, height: 26 }), "Kiln", h("small", { title: host.version }, host.version),
        h("button.tool.menu", { "aria-label": "Menu", "aria-expanded": String(open), onclick: () => this.drawSidebar(page, !open) }, icon("menu"))),
      h(open ? "div.drawer.open" : "div.drawer",
        page.can("operator") ? h("button.tenant", { title: "Switch tenant", onclick: () => switchTenant(page) }, label, icon("switch")) : h("div.tenant", label),
        h("nav", { "aria-label": "Pages" }, [...Map.groupBy(listed, ([, route]) => route.group)].map(([group, members]) => [
          group && h("p", group),
          members.map(([name, route]) => h("a", { href: address(tenant, name), "aria-current": name === current && "page" }, icon(name), route.title)),
        ])),
        h("div.account", h("span.name", { title: token.name }, h("small", token.role), " ", token.name),
          tool(theme(), `Theme: ${theme()}`, nextTheme), tool("leave", "Sign out", this.signOut))),
    ]);
  }
}
