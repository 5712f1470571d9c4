import { query, request } from "../api.js";
import { button } from "../ui/action.js";
import { badge, card, empty, heading, link } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { refresh } from "../ui/live.js";
import { paged } from "../ui/table.js";
import { advice, placeOf, toneOf } from "./findings.js";

/** @param {import("../page.js").Page} page */
export default function doctor(page) {
  /** @type {(cursor?: string) => Promise<[Api.Finding[] | null, string | undefined]>} */
  const load = (cursor) => request("GET", `doctor${query({ cursor })}`).then((found) => [found.findings, found.cursor]);
  return [
    heading({ title: "Doctor", about: "The store, the other backends and every tenant.", actions: button("Check again", refresh) }),
    card("", paged(page, {
      load,
      key: (finding) => `${finding.tenant} ${finding.check} ${finding.subject}`,
      columns: [
        ["Status", (finding) => badge(toneOf(finding), finding.severity)],
        ["Check", (finding) => [finding.check, finding.tenant && h("small", `of ${finding.tenant}`)]],
        ["Finding", (finding) => {
          const place = placeOf(finding);
          return [place ? link(place, finding.message) : finding.message, finding.fix && h("small", advice(finding.fix))];
        }, "widest"],
      ],
      empty: () => empty("Nothing is wrong with these tenants"),
    })),
  ];
}
