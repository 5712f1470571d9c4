// A notebook: requests take notes, and jobs count their words and store them.

import { Hono } from "hono";
import { etag } from "hono/etag";
import { HTTPException } from "hono/http-exception";
import { validator } from "hono/validator";
import { Permanent, type Env, type Handlers } from "kiln";
import { z } from "zod";

const Draft = z.object({
  title: z.string().trim().min(1).max(200),
  text: z.string().max(100_000),
  author: z.email(),
});

const Note = Draft.extend({ id: z.uuid(), words: z.number().nullable() });

const app = new Hono<{ Bindings: Env }>();

app.post(
  "/notes",
  validator("json", (body, c) => {
    const draft = Draft.safeParse(body);
    return draft.success ? draft.data : c.json({ errors: z.flattenError(draft.error) }, 422);
  }),
  async (c) => {
    const note = { ...c.req.valid("json"), id: crypto.randomUUID(), words: null };
    await c.env.queue.enqueue("notes", note, { id: note.id });
    return c.json(note, 202);
  },
);

app.get("/notes/:id", etag(), async (c) => {
  const note = await c.env.kv.get(`note:${c.req.param("id")}`, "json");
  if (!note) throw new HTTPException(404, { message: "there is no such note" });
  return c.json(note);
});

app.get("/words", async (c) => c.json({ words: Number(await c.env.kv.get("words")) }));

export default {
  fetch: (request, env) => app.fetch(request, env),

  // The trigger is atomic, so the total counts each note once, however often this runs.
  async job(job, env) {
    const parsed = Note.safeParse(job.json());
    if (!parsed.success) throw new Permanent(z.prettifyError(parsed.error));
    const words = parsed.data.text.match(/\S+/g)?.length ?? 0;
    await env.kv.set(`note:${parsed.data.id}`, { ...parsed.data, words });
    await env.kv.add("words", words);
    return { words };
  },
} satisfies Handlers;
