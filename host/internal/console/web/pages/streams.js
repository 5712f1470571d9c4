import { button } from "../ui/action.js";
import { amount, badge, card, empty, heading, link, none } from "../ui/blocks.js";
import { ask, numberOf } from "../ui/dialog.js";
import { plural } from "../ui/format.js";
import { limit, paged } from "../ui/table.js";

/** @import { Page } from "../page.js" */
/** @typedef {Api.Stream & { records?: number, groups?: Api.Group[] }} Row */

/** @param {Page} page */
const create = (page) => ask({
  title: "New stream",
  fields: [
    { name: "stream", label: "Name", required: true },
    { name: "model", label: "Model", options: ["commit", "ack"], half: true },
    { name: "partitions", label: "Partitions", type: "number", placeholder: "4, for a commit-stream", half: true },
    { name: "age", label: "Keep records for", placeholder: "168h" },
  ],
  confirm: "Create",
  async submit({ stream, model, partitions, age }) {
    await page.call("stream/create", { stream, model, partitions: numberOf(partitions), max_age: age || undefined });
    page.go("stream", { name: stream });
  },
});

/** @param {Row} row */
function health({ groups }) {
  const paused = groups?.flatMap((group) => group.partitions).filter((partition) => partition.paused).length;
  if (!groups) return badge("bad", "does not answer");
  return paused ? badge("warn", `${plural(paused, "partition")} paused`) : groups.length ? badge("good", "active") : badge("plain", "no groups");
}

/** @param {Page} page */
export default function streams(page) {
  /** @type {(stream: Api.Stream) => Promise<Row>} One stream's Redis or Kafka may be away. */
  const describe = (stream) => Promise.all([page.call("stream/depth", { stream: stream.name }), page.call("stream/lag", { stream: stream.name })])
    .then(([depth, { groups }]) => ({ ...depth, groups: groups ?? [] }), () => stream);
  /** @type {(cursor?: string) => Promise<[Row[], string | undefined]>} */
  const load = async (cursor) => {
    const found = await page.call("stream/list", { cursor, limit });
    return [await Promise.all((found.streams ?? []).map(describe)), found.cursor];
  };
  return [
    heading({ title: "Streams", about: "Ordered records, and how far their groups are behind.", actions: page.can("admin") && button("New stream", () => create(page), "primary") }),
    card("", paged(page, {
      load,
      seconds: 10,
      key: (row) => row.name,
      columns: [
        ["Stream", ({ name }) => link(page.href("stream", { name }), name)],
        ["Status", health],
        ["Model", (row) => `${row.model}, in ${row.backend}`],
        ["Partitions", (row) => row.partitions, "number"],
        ["Records", ({ records }) => (records === undefined ? none() : amount(records)), "number"],
        ["Groups", ({ groups }) => (groups ? amount(groups.length) : none()), "number"],
        ["Most lag", ({ groups }) => (groups?.length ? amount(Math.max(...groups.map((group) => group.lag))) : none()), "number"],
      ],
      empty: () => empty("No streams", "Make one here, or add a [[stream]] to a plugin's manifest."),
    })),
  ];
}
