import { env, KilnError, RetryAfter, Snooze, type Handlers, type Job, type RequestContext } from "kiln";
import { faults } from "./faults";
// @ts-expect-error Node runs it too, so it has no types.
import { observe } from "./platform.mjs";
import { tour } from "./tour";

const atStart = await new Promise<number>((resolve) => setTimeout(() => resolve(Math.random()), 1));
let calls = 0;

const outcome = (work: Promise<unknown>) => work.catch((error) => (error instanceof KilnError ? error.code : error.name));
const text = async (url: string, init?: RequestInit) => (await fetch(url, init)).text();

const routes: Record<string, (request: Request, context: RequestContext) => unknown> = {
  tour,
  platform: observe,
  random: () => [Math.random(), crypto.randomUUID(), crypto.getRandomValues(new BigUint64Array(1)).join(), atStart, ++calls].join(" "),
  echo: (request) => new Response(request.body, { status: 201, headers: [["x-url", request.url], ["set-cookie", "a=1"], ["set-cookie", "b=2"]] }),
  log: () => console.warn("%s is", "it", { deep: [1n, new Map([["k", null]])] }),
  nothing: () => null,

  /** Answers at once, and goes on only when the test has seen the answer. */
  linger(_, context) {
    context.waitUntil((async () => {
      while (!await env.kv.exists("go")) await new Promise((resolve) => setTimeout(resolve, 5));
      console.log("lingered");
    })());
  },

  async blob(request) {
    const { size } = await env.blob.put("big", request.body!, { contentType: "text/plain" });
    const part = await env.blob.get("big", { offset: size - 70_000, length: 69_999 }), whole = await env.blob.get("big");
    return new Response(whole!.body, { headers: { "x-part": String((await part!.bytes()).length), "content-type": whole!.contentType } });
  },

  async values() {
    await env.kv.set("big", String(2n ** 62n));
    await env.kv.set("json", { a: ["é", "\ud800"] }, { ttl: 60_000 });
    const { expiresAt } = (await env.kv.entry("json"))!;
    await env.sql.execute("CREATE TABLE t (n BIGINT)");
    await outcome(env.sql.transaction(async (tx) => {
      await tx.execute("INSERT INTO t VALUES ($1)", 1);
      throw new Error("roll back");
    }));
    await env.sql.transaction((tx) => tx.execute("WITH RECURSIVE s(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM s WHERE n < $1) INSERT INTO t SELECT n FROM s", 5000));
    return [
      (await env.blob.put("empty", null)).size, typeof await env.kv.increment("big"), await env.kv.get("big"), await env.kv.get("json", "json"), await env.kv.get("absent"),
      Math.round((expiresAt!.getTime() - Date.now()) / 60_000), await outcome(env.queue.status("q", "absent")),
      (await env.sql.query("SELECT n FROM t")).length, await env.sql.first("SELECT $1 AS a, $2 AS b, $3 AS c", -1.5, null, "x"),
    ];
  },

  async outbound(request) {
    const world = await request.text(), large = "x".repeat(3 << 20), abort = new AbortController();
    const streamed = new Blob(["in ", "pieces"]).stream(), hanging = outcome(fetch(`${world}/hang`, { signal: abort.signal }));
    const met = await Promise.all(["a", "b", "c"].map((body) => text(`${world}/meet`, { method: "POST", body })));
    abort.abort();
    return [
      met, await hanging,
      await text(`${world}/redirect?to=/there`, { method: "POST", body: "dropped" }),
      (await fetch(`${world}/redirect?to=/there`, { redirect: "manual" })).status,
      await text(`${world}/`, { method: "PUT", body: streamed }),
      await text(`${world}/copy`, { method: "POST", body: large }) === large,
      await outcome(text(`${world}/half`)),
      await outcome(fetch(`${world}/hang`, { signal: AbortSignal.timeout(1) })),
    ];
  },
};

async function work(job: Job) {
  switch (job.kind) {
    case "":
      return job.payload.length;
    case "retry":
      await job.save({ checkpoint: "half" });
      if (job.attempt === 1) throw new RetryAfter(1, "not yet");
      if (await env.kv.increment("snoozes") === 1) throw new Snooze(1);
      return { attempt: job.attempt, checkpoint: new TextDecoder().decode(job.checkpoint) };
    default:
      await faults[job.kind]();
  }
}

export default {
  job: work,
  async fetch(request, _, context) {
    const answer = await routes[new URL(request.url).pathname.split("/")[1]](request, context);
    return answer instanceof Response || answer === null ? answer! : Response.json(answer ?? "done");
  },
} satisfies Handlers;
