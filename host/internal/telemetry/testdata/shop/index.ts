import type { Handlers } from "kiln";
import { raw } from "kiln";

export default {
  async fetch(request, env) {
    const url = new URL(request.url);
    switch (url.pathname) {
      case "/order":
        console.log("taking an order");
        await env.queue.enqueue("orders", await request.text());
        await env.streams.append("events", { payload: "ordered" });
        return new Response(request.headers.get("X-Request-Id"), { headers: { "X-Request-Id": "the plugin's own" } });
      case "/flood":
        raw.telemetry.startSpan("forgotten " + "é".repeat(200), 0, [{ key: "kiln.tenant", value: "x".repeat(5000) }]);
        for (let i = 0; i < 1200; i++) await env.kv.exists("k");
        return new Response();
      case "/bulk": {
        const large = (size: number) => Array.from({ length: 8 }, (_, i) => ({ key: `k${i}`.padEnd(64, "k"), value: "x".repeat(size) }));
        const attrs = [...large(1024), ...large(1024).map(({ key, value }) => ({ key: "a" + key, value }))], labels = large(128);
        for (let i = 0; i < 1000; i++) {
          raw.telemetry.endSpan(raw.telemetry.startSpan("bulk", 0, attrs), attrs, "x".repeat(2000));
          raw.telemetry.count(`m${i}`, 1, labels);
        }
        return new Response();
      }
      case "/count":
        env.telemetry.count("orders.milliseconds_total", 1, { le: 'a "quoted"\nline' });
        env.telemetry.observe("calls", 3);
        return new Response();
      case "/shout":
        for (let i = 0; i < 40; i++) console.log("x".repeat(10_000));
        return new Response();
      case "/fail":
        throw new Error("hush-hush");
      default:
        return new Response("hello");
    }
  },

  // The payload is where to send the order. The first attempt fails.
  async job(job, env) {
    console.log(`attempt ${job.attempt}`);
    await env.kv.increment("hush-key");
    if (job.attempt === 1) throw new Error("hush-hush");
    await env.telemetry.span("notify", () => fetch(job.text() + "/hush-path?hush=query", { method: "POST", body: "hush-body" }));
  },

  stream(records) {
    for (const record of records) {
      if (record.text() === "poison") throw new Error("poisoned");
      console.log("heard " + record.text());
    }
  },
} satisfies Handlers;
