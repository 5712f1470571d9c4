import { notice } from "./ui/blocks.js";
import { h } from "./ui/dom.js";

/**
 * @param {string | undefined} why What went wrong with the last token.
 * @param {(token: string) => void} submit
 */
export function signIn(why, submit) {
  const input = /** @type {HTMLInputElement} */ (
    h("input", { type: "password", name: "token", required: true, autocomplete: "off", pattern: "[ -~]+", placeholder: "kiln_…" })
  );
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    submit(input.value.trim());
  };
  return h("main.sign-in",
    h("form.card", { onsubmit },
      h("img", { src: "icon.svg", alt: "", width: 44, height: 44 }),
      h("h1", "Sign in to Kiln"),
      why && notice("bad", why),
      h("label.field", h("span", "Token"), input),
      h("button.button.primary", "Sign in"),
      h("p.hint", "The operator's token is in ", h("code", ".kiln/admin-token"), ". A tenant's comes from ", h("code", "kiln token create"),
        ". It stays in this tab until you close it or sign out.")));
}
