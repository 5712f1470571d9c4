// Every page, in the order of the navigation. Each is the file of its name in pages/.

/**
 * @typedef {object} Route
 * @property {string} title
 * @property {string} [group] The heading that it is listed under.
 * @property {string} [parent] The page that stands for it in the navigation, if it is not listed.
 * @property {Api.Role} [role] The least role that may see it.
 */

/** @type {Map<string, Route>} */
export const routes = new Map(Object.entries({
  overview: { title: "Overview", group: "" },
  logs: { title: "Logs", group: "" },
  plugins: { title: "Plugins", group: "Run" },
  plugin: { title: "Plugin", parent: "plugins" },
  queues: { title: "Queues", group: "Run" },
  queue: { title: "Queue", parent: "queues" },
  job: { title: "Job", parent: "queues" },
  schedules: { title: "Schedules", group: "Run" },
  streams: { title: "Streams", group: "Run" },
  stream: { title: "Stream", parent: "streams" },
  kv: { title: "KV", group: "Data" },
  blobs: { title: "Blobs", group: "Data" },
  config: { title: "Config", group: "Data" },
  flags: { title: "Flags", group: "Data" },
  secrets: { title: "Secrets", group: "Data" },
  usage: { title: "Usage", group: "Manage" },
  tokens: { title: "Tokens", group: "Manage", role: "admin" },
  audit: { title: "Audit log", group: "Manage", role: "admin" },
  tenants: { title: "Tenants", group: "Host", role: "operator" },
  doctor: { title: "Doctor", group: "Host", role: "operator" },
  capabilities: { title: "Capabilities", group: "Host" },
}));
