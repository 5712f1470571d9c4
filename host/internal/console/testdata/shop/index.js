export default {
  // Answers with an empty page, and logs the headers that the browser sent.
  fetch(request) {
    console.log(`headers ${JSON.stringify([...request.headers])}`);
    return new Response('<!doctype html><link rel="icon" href="data:,"><h1>Shop</h1>', { headers: { "content-type": "text/html" } });
  },
  async job(job, env) {
    console.log(`handling ${job.text()}`);
    const rate = await env.config.get("tax-rate");
    if (!rate) throw new Error(`no tax rate for ${job.text()}`);
    return `taxed at ${rate}`;
  },
};
