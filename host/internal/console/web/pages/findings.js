// The doctor's findings, each with a link to the page where it can be dealt with.

import { address } from "../page.js";
import { h } from "../ui/dom.js";

/** @param {Api.Finding} finding */
export function placeOf({ tenant, check, subject }) {
  if (!tenant) return undefined;
  const named = { queues: "queue", streams: "stream", plugins: "plugin" }[check];
  if (named && subject) return address(tenant, named, { name: subject });
  return named || ["schedules", "blobs"].includes(check) ? address(tenant, check) : undefined;
}

/** @param {Api.Finding} finding */
export const toneOf = ({ severity }) => (severity === "ok" ? "good" : severity === "warning" ? "warn" : "bad");

/** @param {string} fix Has its commands between backticks. */
export const advice = (fix) => fix.split("`").map((part, i) => (i % 2 ? h("code", part) : part));
