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
