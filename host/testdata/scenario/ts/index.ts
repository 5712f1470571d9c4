// The scenario's guest in TypeScript. host/languages_test.go says what it must do.

import { env, Permanent, type Handlers } from "kiln";

async function* all() {
  await env.kv.set("k", "värde");
  yield `kv ${await env.kv.get("k")} ${await env.kv.increment("n", 5)}`;
  yield `queue ${(await env.queue.enqueue("work", "job", { id: "j1" })).id}`;
  yield `blob ${(await env.blob.put("b", "bytes")).size} ${await (await env.blob.get("b"))?.text()}`;
  const { secret } = await env.auth.createToken("reset", "ann", { ttl: 60_000 });
  yield `auth ${await env.auth.consumeToken("reset", secret)}`;
  yield `ratelimit ${(await env.ratelimit.check({ name: "p", limit: 3, period: 3_600_000 }, "ann")).remaining}`;
  yield `schedule ${(await env.schedule.set("s", { cron: "0 0 1 1 *", queue: "later" })).definition.cron}`;
  await env.pubsub.publish("news", "message");
  yield "pubsub sent";
  yield `config ${await env.config.get("colour")}`;
  yield `flags ${await env.flags.enabled("beta", "ann")}`;
  yield `secrets ${await env.secrets.get("token")}`;
  yield `streams ${(await env.streams.append("events", { payload: "record" })).length}`;
  const [{ number, text }] = await env.sql.query("SELECT $1 + 1 AS number, $2 AS text", 41, "text");
  yield `sql ${number} ${text}`;
  yield `error ${await env.kv.get("").catch((error) => error.code)}`;
}

const descend = (depth: number): number => descend(depth + 1) + 1;

export default {
  async fetch(request) {
    switch (new URL(request.url).pathname) {
      case "/all": {
        let lines = "";
        for await (const line of all()) lines += `${line}\n`;
        return new Response(lines);
      }
      case "/inbox":
        return new Response(`inbox ${await env.inbox.first("scenario", "m1")}\n`);
      case "/echo":
        return new Response(await request.bytes(), { status: 201, headers: { "X-Echo": request.headers.get("X-Say")! } });
      case "/random":
        return new Response(`${Math.random()}`);
      case "/measure":
        await env.telemetry.span("outer", async (outer) => {
          outer.set({ plan: "pro" });
          await outer.span("inner", async () => {
            await env.kv.exists("k");
            throw new Error("no luck");
          }).catch(() => {});
        });
        env.telemetry.count("orders", 2, { plan: "pro" });
        env.telemetry.gauge("stock", -1.5);
        env.telemetry.observe("price", 7);
        return new Response();
      case "/overflow":
        return new Response(`${descend(0)}`);
      default:
        throw new Error("boom");
    }
  },
  async job(job) {
    if (job.text() === "bad") throw new Permanent("bad job");
    await env.kv.set("job", job.payload);
  },
  async stream(records) {
    for (const record of records) await env.kv.set("record", record.payload);
  },
  async message(message) {
    if (message.type === "message") await env.kv.set("message", message.payload);
  },
} satisfies Handlers;
