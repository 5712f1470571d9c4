// Uses the parts of the SDK that the shared scenario does not, and throws at the first surprise.

import { env } from "kiln";

const { auth, blob, config, extensions, flags, kv, pubsub, queue, ratelimit, schedule, sql, streams } = env;

function same(got: unknown, want: unknown) {
  if (JSON.stringify(got) !== JSON.stringify(want)) throw new Error(`got ${JSON.stringify(got)}, want ${JSON.stringify(want)}`);
}

export async function tour() {
  const { version } = await kv.set("t/a", 1, { condition: "if-absent" });
  same([(await kv.compareAndSwap("t/a", version, [2])).written, (await kv.compareAndSwap("t/a", version, 3)).written], [true, false]);
  same([await kv.getMany(["t/a", "t/b"], "json"), (await kv.scan({ prefix: "t/" })).entries[0].text()], [[[2], null], "[2]"]);

  const added = await queue.enqueueMany([{ queue: "t", payload: { n: 1 }, metadata: { é: "ü" }, priority: "high" }, { queue: "" }]);
  same(added.map(({ error }) => error?.code), [undefined, "invalid"]);
  const [first] = await queue.dequeue("t");
  same([first.json(), first.metadata, first.priority], [{ n: 1 }, { é: "ü" }, "high"]);
  await queue.heartbeat(first.receipt, { progress: "half" });
  await queue.nack(first.receipt, "again", { delay: 0 });
  await queue.ack((await queue.dequeue("t", { wait: 20_000 }))[0].receipt, "fine");
  const status = await queue.wait("t", first.id);
  same([status.state, status.errors[0].error, (await queue.list("t", { state: "succeeded" })).jobs.length], ["succeeded", "again", 1]);

  const at = new Date(Date.now() + 1e9);
  await schedule.set("once", { at, queue: "t" });
  same([(await schedule.list()).schedules[0].nextAt, (await schedule.pause("once")).paused], [at, true]);

  await blob.put("t/a", new Blob(["0123"], { type: "text/csv" }), { metadata: { k: "v" } });
  const copy = await blob.copy("t/a", "t/b", { ifAbsent: true });
  same([copy.contentType, copy.metadata, await (await blob.get("t/b", { offset: 1, length: 2 }))!.text()], ["text/csv", { k: "v" }, "12"]);
  same([await blob.put("t/a", "", { ifAbsent: true }).catch(({ code }) => code), (await blob.list({ prefix: "t/" })).objects.length], ["precondition", 2]);
  same([await blob.get("t/c"), await blob.head("t/c")], [null, null]);
  for (const { url } of [await blob.presignDownload("t/a"), await blob.presignUpload("t/c"), await pubsub.presign(["news"])]) same(URL.canParse(url), true);

  const session = await auth.createSession("ann", { data: { admin: true } }), key = await auth.createKey("ann", { scopes: ["read"] });
  same([(await auth.validateSession(session.secret))!.json(), (await auth.verifyKey(key.secret))!.scopes], [{ admin: true }, ["read"]]);
  same([await auth.revokeKey(key.key.id), (await auth.listKeys({ subject: "ann" })).keys], [true, []]);

  same((await ratelimit.take({ name: "t", limit: 3, period: 3_600_000, algorithm: "sliding-window" }, "ann", { cost: 5 })).granted, 3);
  await config.set("t/a", { on: true });
  same([(await config.list({ prefix: "t/" })).entries[0].json(), (await flags.evaluate("absent")).reason], [{ on: true }, "missing"]);

  await streams.create("acked", { model: "ack" });
  await streams.createGroup("acked", "g");
  await streams.append("acked", [{ payload: 1 }, { payload: 2 }, { payload: 3 }]);
  const [entry] = await streams.readGroup("acked", "g", "me", { max: 1 });
  same([entry.json(), (await streams.pending("acked", "g")).entries.length, await streams.ack("acked", "g", [entry.id])], [1, 1, 1]);
  same([await streams.trim("acked", "acked"), await streams.trim("acked", { keep: 1 }), (await streams.read("acked")).records[0].text()], [1, 1, "3"]);
  await streams.create("committed", { partitions: 1 });
  await streams.createGroup("committed", "g");
  await streams.append("committed", { key: "k", payload: "x" });
  await streams.commit("committed", "g", (await streams.poll("committed", "g", "me", { wait: 20_000 })).map(({ receipt }) => receipt));
  same(await streams.lag("committed", "g"), 0);

  same(await sql.transaction(async (tx) => [await tx.recordMessage("me", "m"), await tx.recordMessage("me", "m"), await tx.enqueue("t", { id: "out" })]), [true, false, "out"]);
  for await (const { data } of sql.rows("SELECT $1 AS data", Uint8Array.of(0, 255))) same([...data], [0, 255]);
  same(await extensions.call("absent", "send").catch(({ name }) => name), "KilnError");
}
