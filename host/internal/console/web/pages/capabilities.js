import { request } from "../api.js";
import { badge, card, facts, heading, none } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { millis, span } from "../ui/format.js";
import { live } from "../ui/live.js";
import { table } from "../ui/table.js";

/** @param {boolean} has */
const mark = (has) => (has ? badge("good", "yes") : h("span.faint", "no"));

/** @param {import("../page.js").Page} page */
export default function capabilities(page) {
  const { version, gateway_url: gateway } = page.session.host;
  return [
    heading({ title: "Capabilities", about: "What each primitive can do, as this host is configured." }),
    live(page, 0, () => /** @type {Promise<Api.Capabilities>} */ (request("GET", "capabilities")), ({ primitives, clock }) => [
      card("", table(primitives, (report) => `${report.primitive} ${report.backend}`, [
        ["Primitive", (report) => [h("strong", report.primitive), h("small", report.backend)]],
        ["Durable", (report) => mark(report.durable)],
        ["Shared", (report) => mark(report.shared)],
        ["Notifies", (report) => mark(report.notifications)],
        ["Streams", (report) => mark(report.streaming)],
        ["Ranges", (report) => mark(report.ranges)],
        ["Signs URLs", (report) => mark(report.native_presign)],
        ["Limitations", (report) => report.limitations?.map((text) => h("small", text)) ?? none(), "wide"],
      ])),
      card("This host", facts([
        ["Version", version],
        ["Plugins answer at", gateway],
        ["Clock", clock ? `${span(millis(clock.skew))} ahead of the store's, to within ${span(millis(clock.uncertainty))}` : "The store does not answer"],
      ])),
    ]),
  ];
}
