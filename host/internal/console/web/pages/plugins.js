import { query, request } from "../api.js";
import { badge, card, empty, heading, link, moment } from "../ui/blocks.js";
import { h } from "../ui/dom.js";
import { paged } from "../ui/table.js";
import { uploadButton } from "./plugin-upload.js";

/** @param {import("../page.js").Page} page */
export default function plugins(page) {
  /** @type {(cursor?: string) => Promise<[Api.Plugin[] | null, string | undefined]>} */
  const load = (cursor) => request("GET", `${page.path}/plugins${query({ cursor })}`).then((found) => [found.plugins, found.cursor]);
  return [
    heading({ title: "Plugins", about: "The tenant's code, and the version of each that serves.", actions: uploadButton(page) }),
    card("", paged(page, {
      load,
      seconds: 5,
      key: (plugin) => plugin.name,
      columns: [
        ["Plugin", ({ name }) => link(page.href("plugin", { name }), name)],
        ["Serving", (plugin) => [
          plugin.active_version ? badge("good", `v${plugin.active_version}`) : badge("plain", "inactive"),
          plugin.canary_version !== undefined && badge("warn", `v${plugin.canary_version} canary, ${plugin.canary_percent}%`),
        ]],
        ["Latest", (plugin) => `v${plugin.latest_version}`],
        ["Changed", (plugin) => moment(plugin.updated_at)],
        ["Logs", (plugin) => h("a.button.small", { href: page.href("logs", { plugin: plugin.name }) }, "Logs"), "tools"],
      ],
      empty: () => empty("No plugins yet", "Upload one here, or make one with kiln new and kiln deploy."),
    })),
  ];
}
