// The pieces that pages are made of. None has state.

import { h, textsOf } from "./dom.js";
import { bytesOf, count, date, indented, relative, size } from "./format.js";
import { icon } from "./icons.js";

/** @import { Child, Children } from "./dom.js" */
/** @import { Page } from "../page.js" */
/** @typedef {"good" | "warn" | "bad" | "info" | "plain"} Tone */

/** @param {{ title: string, about?: Child, trail?: [href: string, text: string][], status?: Child, actions?: Child }} parts */
export const heading = ({ title, about, trail, status, actions }) =>
  h("div.heading",
    h("div",
      trail && h("nav.trail", { "aria-label": "Breadcrumbs" }, trail.map(([href, text]) => [link(href, text), icon("next")])),
      h("div.title", h("h1", title), status),
      about && h("p", about)),
    h("div.actions", actions));

/** @type {(title: string, body: Child, actions?: Child) => HTMLElement} */
export const card = (title, body, actions) => h("section.card", title && h("header", h("h2", title), h("div.actions", actions)), body);

/** @type {(href: string, ...text: Children) => HTMLElement} */
export const link = (href, ...text) => h("a", { href }, text);

/** @type {(tone: Tone, text: string) => HTMLElement} */
export const badge = (tone, text) => h(`span.badge.${tone}`, text);

/** @type {Record<string, Tone>} */
const tones = { succeeded: "good", active: "good", ok: "good", leased: "info", ready: "info", delayed: "warn", paused: "warn", suspended: "warn", cancelled: "plain", unknown: "plain" };

/** @param {string} name The state of a job or a tenant, or an outcome. */
export const state = (name) => badge(tones[name] ?? "bad", name);

/** @type {(tone: Tone, ...text: Children) => HTMLElement} */
export const notice = (tone, ...text) => h(`div.notice.${tone}`, { role: tone === "bad" && "alert" }, icon(tone), h("div", text));

/** @type {(title: string, advice?: Child) => HTMLElement} */
export const empty = (title, advice) => h("div.empty", h("strong", title), advice && h("p", advice));

export const none = () => h("span.faint", "—");

/** @param {Api.Time} [time] */
export const moment = (time) => (time ? h("time", { datetime: time, title: date(time) }, relative(time)) : none());

/** @type {(n: number, tone?: Tone) => HTMLElement} */
export const amount = (n, tone) => h(n === 0 ? "span.faint" : tone ? `strong.${tone}` : "span", count(n));

/** @param {string} text */
export const clipped = (text) => h("code.clipped", { title: text.slice(0, 1000) }, text);

/** @param {[term: string, value: Child][]} pairs Those without a value are left out. */
export const facts = (pairs) => h("dl.facts", pairs.map(([term, value]) => (value || value === 0) && h("div", h("dt", term), h("dd", value))));

/** @param {[label: string, value: Child][]} figures */
export const tiles = (figures) => h("dl.tiles", figures.map(([label, value]) => h("div", h("dt", label), h("dd", value))));

/**
 * Shows a value: JSON indented, and what is not text in hex.
 * @param {Api.Bytes} value
 */
export function content(value) {
  const mostText = 100_000, mostBytes = 512;
  if (value === "") return empty("Empty");
  if (typeof value === "string") {
    return h("pre.content", { tabindex: 0 }, value.length > mostText ? `${value.slice(0, mostText)}\n… ${size(bytesOf(value).length)} in all` : indented(value));
  }
  const bytes = bytesOf(value);
  const hex = Array.from(bytes.subarray(0, mostBytes), (byte, i) => byte.toString(16).padStart(2, "0") + (i % 16 === 15 ? "\n" : " "));
  return h("pre.content", { tabindex: 0 }, `${size(bytes.length)} of binary data\n\n${hex.join("")}${bytes.length > mostBytes ? "…" : ""}`);
}

/**
 * Links that set one parameter of the page.
 * @param {Page} page
 * @param {string} param
 * @param {string} current
 * @param {[value: string, label: Child][]} choices
 */
export const tabs = (page, param, current, choices) =>
  h("nav.tabs", { "aria-label": param }, choices.map(([value, label], i) =>
    h("a", { id: `${param}-${i}`, href: page.href(page.name, { ...page.params, [param]: value }), "aria-current": value === current && "true" }, label)));

/**
 * A form whose fields are parameters of the page.
 * @param {Page} page
 * @param {{ name: string, label: string, options?: [value: string, label: string][] }[]} fields
 * @param {(values: Record<string, string>) => void} [open] What to do with them instead.
 */
export function filters(page, fields, open) {
  /** @param {SubmitEvent} event */
  const onsubmit = (event) => {
    event.preventDefault();
    const values = textsOf(new FormData(/** @type {HTMLFormElement} */ (event.currentTarget)));
    if (open) open(values);
    else page.go(page.name, { ...page.params, ...values });
  };
  return h("form.filters", { role: "search", onsubmit },
    fields.map(({ name, label, options }) => {
      const common = { id: `filter-${name}`, name, "aria-label": label };
      return options
        ? h("select", { ...common, onchange: (event) => event.target.form.requestSubmit() },
          options.map(([value, text]) => h("option", { value, selected: value === page.params[name] }, text)))
        : h("input", { ...common, type: "search", required: Boolean(open), placeholder: label, value: page.params[name], autocomplete: "off", spellcheck: "false" });
    }),
    h("button.button", { id: "filter" }, open ? "Open" : "Filter"));
}
