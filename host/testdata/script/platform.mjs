// Uses the web's APIs and reports what they did. Node runs it too, and must see the same.

const bytes = (buffer) => Array.from(new Uint8Array(buffer)).join();
const encode = (text) => new TextEncoder().encode(text);
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const parts = (url) => ["href", "origin", "username", "password", "host", "port", "pathname", "search", "hash"].map((part) => url[part]).join(" ");
const collect = (stream) => new Response(stream).text();
const of = (...chunks) => new ReadableStream({ start(controller) { chunks.forEach((chunk) => controller.enqueue(chunk)); controller.close(); } });

const cases = {};

for (const input of [
  "HTTP://Us%er:p@ss@EXAMPLE.com:80/a/./b/../c d?q='é'#f`", " https://example.com\t/%2e%2E/x/.. ", "https:example.com", "http:rel", "//other:8443", "/abs",
  "../../up", "?only", "#only", "", "\\\\back\\slash", "http://0x7f.1/", "http://2130706433", "http://1.2.3.256", "http://[0:0:1:0:0:0:0:1]:81/",
  "http://[::ffff:1.2.3.4]", "http://[1::]", "http://[::]", "http://[1:2]", "http://Bücher.example/ü", "http://例え.テスト", "http://a b/", "http://a:65536", "http://", "mailto:a@b?x#y",
  "postgres://u:p@Host:5432/db", "file:///a/../b", "web+x:/.//p", "http://trusted@evil\\@other/", "http://ex%41mple.com", "http://h//double//",
]) cases[`URL ${input}`] = () => parts(new URL(input, "http://base.example/dir/file?old#old"));

for (const hash of ["SHA-1", "SHA-256", "SHA-384", "SHA-512"]) {
  for (const length of [0, 55, 56, 64, 111, 112, 128, 1000]) {
    const data = Uint8Array.from({ length }, (_, i) => i * 7);
    cases[`${hash} of ${length}`] = async () => {
      const key = await crypto.subtle.importKey("raw", encode("k".repeat(length + 1)), { name: "HMAC", hash }, true, ["sign", "verify"]);
      const signature = await crypto.subtle.sign("HMAC", key, data);
      return [bytes(await crypto.subtle.digest(hash, data)), bytes(signature), (await crypto.subtle.exportKey("jwk", key)).k,
        await crypto.subtle.verify("HMAC", key, signature, data), await crypto.subtle.verify("HMAC", key, signature, encode("other"))];
    };
  }
}

Object.assign(cases, {
  "URL without a base": () => new URL("/x"),
  "URL setters"() {
    const url = new URL("http://a:443/?x=1"), params = url.searchParams;
    Object.assign(url, { protocol: "https", username: "u@", hostname: "B", pathname: "p?#", search: "y=2", hash: "h" });
    params.append("z z", "&+é~");
    return [parts(url), [...params]];
  },
  "URLSearchParams"() {
    const params = new URLSearchParams("?b=1&a=%zz+%FF&&c&b=2=3&d=%C3%A9");
    params.set("c", 5);
    params.delete("b", "1");
    params.sort();
    return [`${params}`, params.size, params.getAll("b"), params.get("none"), `${new URLSearchParams({ k: 1 })}`];
  },
  "Headers": () => [...new Headers([["B", " 1 "], ["a", "2"], ["b", "3"], ["Set-Cookie", "x"], ["set-cookie", "y"]])],
  "a header with a line break": () => new Headers({ a: "1\r\nb: 2" }),
  "a header with a bad name": () => new Headers({ "a b": "1" }),
  "encode": () => bytes(encode("aé€😀\ud800z")),
  "encodeInto": () => [3, 6, 9, 10].map((room) => new TextEncoder().encodeInto("aé€😀", new Uint8Array(room))).map(({ read, written }) => [read, written]),
  "decode": () => new TextDecoder().decode(Uint8Array.of(0xef, 0xbb, 0xbf, 0x61, 0, 0xe2, 0x82, 0x62, 0xed, 0xa0, 0x80, 0xc0, 0xf0, 0x9f)),
  "decode strictly": () => new TextDecoder("utf-8", { fatal: true }).decode(Uint8Array.of(0xff)),
  "decode by the byte"() {
    const decoder = new TextDecoder();
    return Array.from(encode("\ufeffé😀"), (byte) => decoder.decode(Uint8Array.of(byte), { stream: true }));
  },
  "base64": () => ["", "a", "ab", "abc", "\xff\0\xfe\x80"].map((text) => [btoa(text), atob(btoa(text))]),
  "bad base64": () => atob("a"),
  "a body read twice": async () => { const response = new Response("x"); await response.text(); await response.text(); },
  "a body on GET": () => new Request("http://a/", { body: "x" }),
  "a bad status": () => new Response("", { status: 99 }),
  "JSON with a BOM": () => new Response(encode('\ufeff{"a":1}\r\n')).json(),
  async "clones"() {
    const request = new Request("http://a/", { method: "post", body: of(encode("a"), encode("b")), duplex: "half" }), copy = request.clone();
    const moved = new Request(copy, { headers: { a: "1" } }), json = Response.json([1], { status: 202 });
    return [request.method, await request.text(), request.bodyUsed, await moved.text(), [...moved.headers], await json.clone().json(), [...json.headers], json.status];
  },
  async "forms"() {
    const form = new FormData();
    form.append("text", "é\r\n--x");
    form.append("empty", "");
    form.append("file", new Blob([Uint8Array.of(0, 255)], { type: "image/png" }), "ä.png");
    const back = await new Response(form).formData(), file = back.get("file");
    return [back.get("text"), back.get("empty"), file.name, file.type, bytes(await file.arrayBuffer()), [...await new Response(new URLSearchParams("a=b+c")).formData()]];
  },
  "a form cut short": () => new Response("--b\r\nContent-Disposition: form-data; name=\"a\"\r\n\r\n1", { headers: { "content-type": "multipart/form-data; boundary=b" } }).formData(),
  "pipes": () => collect(of(Uint8Array.of(0x61, 0xc3), Uint8Array.of(0xa9)).pipeThrough(new TextDecoderStream())
    .pipeThrough(new TransformStream({ transform: (text, out) => out.enqueue(text.toUpperCase()), flush: (out) => out.enqueue("!") })).pipeThrough(new TextEncoderStream())),
  "a transform that fails": () => collect(of(1).pipeThrough(new TransformStream({ transform() { throw new RangeError(); } }))),
  async "a writer waits for its reader"() {
    const { readable, writable } = new TransformStream(), writer = writable.getWriter(), order = [];
    writer.write(encode("a")).then(() => order.push("written")).then(() => writer.close());
    await pause(1);
    order.push("reading");
    return [await collect(readable), order];
  },
  async "timers"() {
    const order = [];
    clearTimeout(setTimeout(() => order.push("cleared")));
    setTimeout((name) => { order.push(name); queueMicrotask(() => order.push("between")); }, 1, "first");
    setTimeout(() => order.push("second"), 1);
    queueMicrotask(() => order.push("micro"));
    await new Promise((resolve) => { let left = 3; const id = setInterval(() => --left || resolve(clearInterval(id)), 2); });
    return order;
  },
  "structuredClone"() {
    const value = { when: new Date(5), map: new Map([[1, new Set([2])]]), data: Uint16Array.of(1, 2) };
    const copy = structuredClone(Object.assign(value, { value }));
    return [copy !== value, copy.value === copy, copy.when, [...copy.map.get(1)], [...copy.data]];
  },
  "recursion": () => (function depth(n) { return n && depth(n - 1) + 1; })(1000),
});

export async function observe() {
  const seen = {};
  for (const [name, run] of Object.entries(cases)) {
    try {
      seen[name] = await run();
    } catch (error) {
      seen[name] = `threw ${error.name}`;
    }
  }
  return seen;
}
