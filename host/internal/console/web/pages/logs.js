import { card, filters, heading } from "../ui/blocks.js";
import { log } from "../ui/log.js";

/** @param {import("../page.js").Page} page */
export default function logs(page) {
  const { plugin, level, job, request, call } = page.params;
  return [
    heading({ title: "Logs", about: "What plugins log on every host, newest first." }),
    filters(page, [
      { name: "level", label: "Level", options: [["", "Every level"], ["info", "Info and above"], ["warn", "Warnings and errors"], ["error", "Errors"]] },
      { name: "plugin", label: "Plugin" },
      { name: "job", label: "Job id" },
      { name: "request", label: "Request id" },
      { name: "call", label: "Call id" },
    ]),
    card("", log(page, { plugin, level, job, request, call })),
  ];
}
