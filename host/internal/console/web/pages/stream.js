import { button } from "../ui/action.js";
import { amount, badge, card, clipped, content, empty, heading, link, moment, none, tiles } from "../ui/blocks.js";
import { ask, confirmed, show } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { excerpt, millis, span } from "../ui/format.js";
import { live } from "../ui/live.js";
import { limit, paged, table } from "../ui/table.js";

/** @import { Page } from "../page.js" */

/**
 * @param {Page} page
 * @param {Api.Stream} info
 * @param {Api.Group} lag
 */
function groupCard(page, { name: stream, model }, { group, lag, partitions }) {
  const admin = page.can("admin");
  const reset = () => ask({
    title: `Move ${group}`,
    text: "Moving back delivers records again. Moving forward skips them.",
    fields: [{ name: "to", label: "To", required: true, suggestions: ["earliest", "latest"], hint: "earliest, latest, an RFC 3339 time, an offset or an entry's id." }],
    confirm: "Move the group",
    danger: true,
    submit: async ({ to }) => (await page.call("stream/reset", { stream, group, to }), `Moved ${group}.`),
  });
  /** @param {Api.Partition} row */
  const toggle = ({ partition, paused }) => admin && button(paused ? "Resume" : "Pause", async () => {
    await page.call(paused ? "stream/resume" : "stream/pause", { stream, group, partition });
    return `${paused ? "Resumed" : "Paused"} partition ${partition}.`;
  }, "small");
  return h("div", { "data-key": `#${group}` }, card(`Group ${group}`,
    table(partitions, (row) => row.partition, [
      ["Partition", (row) => row.partition],
      ["Status", (row) => (row.paused ? badge("warn", "paused") : badge("good", "active"))],
      ["Lag", (row) => amount(row.lag), "number"],
      model === "ack"
        ? ["Pending", (row) => (row.pending ? link(page.href("stream", { name: stream, group }), amount(row.pending, "warn")) : amount(0)), "number"]
        : ["Next offset", (row) => amount(row.next), "number"],
      ["Lost", (row) => amount(row.lost ?? 0, "bad"), "number"],
      ["Member, or why it is paused", (row) => (row.paused ? h("code", row.paused) : row.member ? clipped(row.member) : none()), "wide"],
      ["Actions", toggle, "tools"],
    ]),
    [
      h("span.faint", "Lag ", amount(lag)),
      model === "ack" && h("a.button.small", { href: page.href("stream", { name: stream, group }) }, "Pending entries"),
      admin && button("Move", reset, "small"),
    ]));
}

/** @type {(page: Page, stream: string, group: string) => Node} */
function pending(page, stream, group) {
  /** @type {(cursor?: string) => Promise<[Api.Results["stream/pending"]["entries"], string | undefined]>} */
  const load = (cursor) => page.call("stream/pending", { stream, group, cursor, limit }).then((found) => [found.entries, found.cursor]);
  return card(`Pending entries of ${group}`, paged(page, {
    load,
    seconds: 5,
    key: (entry) => entry.id,
    columns: [
      ["Entry", (entry) => h("code", entry.id)],
      ["Consumer", (entry) => entry.consumer],
      ["Idle", (entry) => span(millis(entry.idle)), "number"],
      ["Deliveries", (entry) => entry.deliveries, "number"],
    ],
    empty: () => empty("Nothing is pending", "Every entry that was delivered has been acknowledged."),
  }));
}

/** @type {(page: Page, stream: string) => Node} */
function records(page, stream) {
  /** @type {(cursor?: string) => Promise<[Api.StreamRecord[] | null, string | undefined]>} */
  const load = async (cursor) => {
    const found = await page.call("stream/read", { stream, cursor, max: limit });
    // A read has a cursor even at the end.
    const more = (await page.call("stream/read", { stream, cursor: found.cursor, max: 1 })).records?.length;
    return [found.records, more ? found.cursor : undefined];
  };
  /** @param {Api.StreamRecord} record */
  const place = (record) => record.id ?? `${record.partition}:${record.offset}`;
  return card("Records, oldest first", paged(page, {
    load,
    key: place,
    columns: [
      ["Place", (record) => button(place(record), () => show(`Record ${place(record)}`, content(record.payload ?? "")), "link")],
      ["Appended", (record) => moment(record.time)],
      ["Key", (record) => (record.key ? h("code", excerpt(record.key)) : none())],
      ["Payload", (record) => clipped(record.damage ?? excerpt(record.payload)), "wide"],
    ],
    empty: () => empty("No records"),
  }));
}

/** @param {Page} page */
export default function stream(page) {
  const { name: stream = "", group } = page.params;
  const remove = () => confirmed("Delete", stream, "Its groups and records go with it.", async () => {
    await page.call("stream/delete", { stream });
    page.go("streams");
    return `Deleted ${stream}.`;
  });
  return [
    heading({ title: stream, trail: [[page.href("streams"), "Streams"]], actions: page.can("admin") && button("Delete", remove, "danger") }),
    live(page, 3, () => Promise.all([page.call("stream/depth", { stream }), page.call("stream/lag", { stream })]), ([depth, { groups }]) => [
      tiles([["Records", amount(depth.records)], ["Model", depth.model], ["Partitions", depth.partitions], ["Backend", depth.backend],
        ["Kept for", depth.max_age ? span(millis(depth.max_age)) : none()]]),
      groups?.length ? groups.map((lag) => groupCard(page, depth, lag)) : card("", empty("No groups", "Nothing consumes this stream.")),
    ]),
    group && pending(page, stream, group),
    records(page, stream),
  ];
}
