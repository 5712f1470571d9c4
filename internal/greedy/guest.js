// A plugin that takes as much of a host as it can. A request's path, or a job's kind, names the way.
import { raw } from "kiln";

const MiB = 1 << 20;
const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

function recurse() {
  return recurse() + 1;
}

const ways = {
  async hello() {},
  async sleep() {},

  async overflow() {
    try {
      recurse();
    } catch {
      // The native stack that it grew stays with the call.
    }
  },

  async grow() {
    const hoard = [];
    while (hoard.length < 100) hoard.push(new Uint8Array(MiB).fill(1));
    return hoard;
  },

  async "open-blobs"() {
    for (let i = 0; i < 64; i++) raw.blob.read(raw.blob.open("large"), 0, 1);
  },

  async "write-blobs"() {
    const piece = new Uint8Array(500 << 10).fill(1);
    for (let i = 0; i < 64; i++) raw.blob.write(raw.blob.create({ key: `draft${i}` }), piece);
  },

  async scan(env) {
    await env.kv.scan({ prefix: "large", values: true });
  },

  async rows(env) {
    const series = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 30)";
    await env.sql.query(`${series} SELECT $1 || i AS text FROM n`, "x".repeat(900_000));
  },

  async "atomic-read"(env) {
    for (let i = 0; i < 31; i++) await env.kv.get(`large${i}`, "bytes");
  },

  async contend(env) {
    await env.kv.get("hot");
    await sleep(500);
    await env.kv.set("hot", "atomic");
  },
};

// act keeps what it has taken for so many milliseconds.
async function act(way, env, milliseconds) {
  const taken = await ways[way](env);
  if (milliseconds > 0) await sleep(milliseconds);
  return taken === undefined ? "hello" : `hello ${taken.length}`;
}

export default {
  async fetch(request, env) {
    const url = new URL(request.url);
    return new Response(await act(url.pathname.slice(1), env, Number(url.search.slice(1))));
  },
  async job(job, env) {
    await act(job.kind || "hello", env, Number(job.text()));
    return String(Date.now());
  },
};
