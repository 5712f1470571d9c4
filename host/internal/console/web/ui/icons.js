import { h } from "./dom.js";

/** @type {(x: number, y: number, r: number) => string} */
const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

/** @type {Record<string, string>} */
const paths = {
  overview: "M2 10h3.5l2.5-6 4 12 2.5-6H18",
  logs: "M3 5h2m3 0h9M3 10h2m3 0h9M3 15h2m3 0h6",
  plugins: "M10 2.5l6.5 3.7v7.6L10 17.5l-6.5-3.7V6.2zM3.5 6.2L10 10l6.5-3.8M10 10v7.5",
  queues: "M10 3l7.5 3.5L10 10 2.5 6.5zM2.5 10.2L10 13.7l7.5-3.5M2.5 13.8L10 17.3l7.5-3.5",
  schedules: `${circle(10, 10, 7.5)}M10 5.5V10l3 2`,
  streams: "M2.5 5.5q3.75-3 7.5 0t7.5 0M2.5 10q3.75-3 7.5 0t7.5 0M2.5 14.5q3.75-3 7.5 0t7.5 0",
  kv: "M3.5 5a6.5 2.5 0 1 0 13 0a6.5 2.5 0 1 0-13 0v10a6.5 2.5 0 0 0 13 0V5M3.5 10a6.5 2.5 0 0 0 13 0",
  blobs: "M4.5 2.5h7l4 4v11h-11zM11.5 2.5v4h4",
  config: `M3 6h6m4 0h4M3 14h2m4 0h8${circle(11, 6, 2)}${circle(7, 14, 2)}`,
  flags: "M4.5 17.5V3h11L13 7l2.5 4h-11",
  secrets: "M4.5 9h11v8h-11zM7 9V6a3 3 0 0 1 6 0v3",
  usage: "M4 17v-6m6 6V3m6 14V7",
  tokens: `${circle(6.5, 13.5, 3.5)}M9 11l7.5-7.5M14 6l2.5 2.5`,
  audit: "M4.5 2.5h11v15h-11zM7.5 6.5h5m-5 3.5h5m-5 3.5h3",
  tenants: `${circle(7.5, 6.5, 3)}M2 16.5c0-5.5 11-5.5 11 0M13 3.7a3 3 0 0 1 0 5.6M15 12.5q3 1 3 4`,
  doctor: "M7.5 3h5v4.5H17v5h-4.5V17h-5v-4.5H3v-5h4.5z",
  capabilities: "M3 3.5h14v5.5H3zM3 11h14v5.5H3zM6 6.25h.5M6 13.75h.5",
  switch: "M6.5 7.5L10 4l3.5 3.5M6.5 12.5L10 16l3.5-3.5",
  menu: "M3 5h14M3 10h14M3 15h14",
  leave: "M8 3.5H3.5v13H8M13 6.5l3.5 3.5-3.5 3.5M16.5 10H8",
  system: "M2.5 4h15v9.5h-15zM7 17h6m-3-3.5V17",
  light: `${circle(10, 10, 3)}M10 2v2m0 12v2M2 10h2m12 0h2M4.3 4.3l1.4 1.4m8.6 8.6l1.4 1.4m0-11.4l-1.4 1.4m-8.6 8.6l-1.4 1.4`,
  dark: "M16.5 12A7 7 0 0 1 8 3.5a7 7 0 1 0 8.5 8.5z",
  good: `${circle(10, 10, 7.5)}M6.5 10.2l2.5 2.5 4.5-5`,
  warn: "M10 3l8 13.5H2zM10 8.5v3.5m0 2.2v.1",
  bad: `${circle(10, 10, 7.5)}M10 6v4.5m0 3v.1`,
  info: `${circle(10, 10, 7.5)}M10 14V9.5m0-3v-.1`,
  next: "M8 5l5 5-5 5",
};

/** @param {string} name */
export const icon = (name) => h("svg.icon", { viewBox: "0 0 20 20", "aria-hidden": "true" }, h("path", { d: paths[name] }));
