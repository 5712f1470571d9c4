// Signs in, and shows the page of the window's address.

import { credential, request } from "./api.js";
import { Page } from "./page.js";
import { routes } from "./routes.js";
import { applyTheme, Shell } from "./shell.js";
import { signIn } from "./sign-in.js";
import { heading, link, notice } from "./ui/blocks.js";
import { h, messageOf } from "./ui/dom.js";

const root = /** @type {HTMLElement} */ (document.getElementById("app"));
let leave = new AbortController();
/** @type {Shell | undefined} */
let shell;

function leavePage() {
  leave.abort();
  leave = new AbortController();
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

/** @param {string} [why] */
function signOut(why) {
  credential.forget();
  leavePage();
  shell = undefined;
  document.title = "Sign in · Kiln";
  root.replaceChildren(signIn(why, (token) => (credential.set(token), start())));
  root.querySelector("input")?.focus();
}

async function start() {
  try {
    const token = await request("GET", "token");
    shell = new Shell({ token, host: await request("GET", "host") }, () => signOut());
  } catch (error) {
    if (credential.get()) signOut(messageOf(error));
    return;
  }
  root.replaceChildren(shell.element);
  await show();
}

/** @param {Page} page */
async function content(page) {
  const route = routes.get(page.name);
  const own = page.session.token.tenant;
  /** @type {(title: string, text: string) => Node[]} */
  const refuse = (title, text) => [heading({ title }), notice("warn", text, " ", link("#", "Go to the overview"))];
  if (!route) return refuse("No such page", "The console has no page at this address.");
  if (own && own !== page.tenant) return refuse("Not allowed", `This token is for the tenant ${own}, and no other.`);
  if (route.role && !page.can(route.role)) return refuse("Not allowed", `This page needs a token with the role ${route.role}.`);
  try {
    /** @type {{ default: (page: Page) => import("./ui/dom.js").Child }} */
    const module = await import(`./pages/${page.name}.js`);
    return module.default(page);
  } catch (error) {
    return refuse("The page cannot be shown", messageOf(error));
  }
}

async function show() {
  if (!shell) return;
  leavePage();
  const page = new Page(shell.session, leave.signal);
  const children = await content(page);
  if (!page.signal.aborted) shell.show(page, h("div.page", { "data-address": location.hash }, children));
}

addEventListener("hashchange", show);
addEventListener("kiln:refused", () => signOut("The token is wrong, expired or revoked."));
applyTheme();
if (credential.get()) start();
else signOut();
