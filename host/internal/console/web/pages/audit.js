import { query, request } from "../api.js";
import { card, clipped, empty, heading, state } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { date } from "../ui/format.js";
import { paged } from "../ui/table.js";

/** @param {import("../page.js").Page} page */
export default function audit(page) {
  /** @type {(cursor?: string) => Promise<[Api.AuditEntry[], string | undefined]>} */
  const load = (cursor) => request("GET", `${page.path}/audit${query({ cursor })}`).then((found) => [found.entries, found.cursor]);
  return [
    heading({ title: "Audit log", about: "Who changed what, newest first." }),
    card("", paged(page, {
      load,
      seconds: 10,
      key: (entry) => `${entry.at} ${entry.operation}`,
      columns: [
        ["Time", (entry) => date(entry.at)],
        ["Token", (entry) => [entry.token_name, h("small", entry.role)]],
        ["Operation", (entry) => h("code", entry.operation)],
        ["Target", (entry) => clipped(Object.entries(entry.target ?? {}).map((pair) => pair.join("=")).join(" ")), "wide"],
        ["Outcome", (entry) => state(entry.outcome)],
      ],
      empty: () => empty("No changes yet"),
    })),
  ];
}
