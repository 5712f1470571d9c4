// A tenant's quotas in words, and the operator's form for them.

import { request } from "../api.js";
import { ask } from "../ui/dialog.js";
import { count, millis, size, span } from "../ui/format.js";

export const quotas = {
  requests_per_second: "Requests a second",
  jobs_per_second: "Jobs a second",
  concurrent_calls: "Calls at once on a host",
  cpu_per_call: "CPU for a call",
  cpu_per_hour: "CPU an hour",
  compile_per_hour: "Compiling an hour",
  timeout: "Longest timeout",
  memory_bytes: "Memory for a call",
  host_calls_per_call: "Host functions in a call",
  queue_depth: "Unfinished jobs",
  queues: "Queues in use",
  stream_partitions: "Stream partitions",
  stored_bytes: "Stored data",
  log_bytes_per_second: "Logs a second",
  plugins: "Plugins",
};

/** @type {(name: string, value: number | Api.Duration) => string} */
export function quotaText(name, value) {
  if (value === 0 || value === "0s") return "No limit";
  return typeof value === "string" ? span(millis(value)) : name.includes("bytes") ? size(value) : count(value);
}

/**
 * Sends only what was changed, so that it undoes nobody else's change.
 * @param {Api.Tenant} tenant
 */
export const editSettings = ({ name: tenant, weight, quota }) => ask({
  title: `The quotas of ${tenant}`,
  text: "0 is no limit. Every host follows a change within a second.",
  fields: [
    ...Object.entries(quotas).map(([name, label]) => ({
      name, label: name.includes("bytes") ? `${label}, in bytes` : label, value: quota[name], required: true, half: true,
      type: /** @type {"text" | "number"} */ (typeof quota[name] === "string" ? "text" : "number"),
    })),
    { name: "weight", label: "Weight", type: "number", value: weight, required: true, half: true },
  ],
  confirm: "Save",
  async submit(values) {
    const changed = Object.keys(quotas).filter((name) => values[name] !== String(quota[name]));
    await request("PATCH", `tenants/${tenant}`, {
      weight: values.weight === String(weight) ? undefined : Number(values.weight),
      quota: Object.fromEntries(changed.map((name) => [name, typeof quota[name] === "string" ? values[name] : Number(values[name])])),
    });
    return "Saved the quotas.";
  },
});
