// The upload of a version, from a plugin's folder or from loose files.

import { request } from "../api.js";
import { button } from "../ui/action.js";
import { ask } from "../ui/dialog.js";

const script = /\.(m?js|jsx|m?ts|tsx|json)$/;

/**
 * Names each file by its path in the plugin, and leaves out what a host has no use for, such as .env.
 * @param {File[]} chosen
 */
async function formOf(chosen) {
  const files = new Map(chosen.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name, file]));
  const manifest = files.get("kiln.toml");
  if (!manifest) throw new Error("There is no kiln.toml among the files. Choose it with its module, or the folder that it is in.");
  const module = /^\s*module\s*=\s*["'](.*?)["']/m.exec(await manifest.text())?.[1] ?? "";
  const form = new FormData();
  for (const [path, file] of files) {
    const loose = !file.webkitRelativePath;
    const isSource = script.test(module) && script.test(path) && !/(^|\/)(\.|node_modules\/|kiln-sdk\/)/.test(path);
    if (loose && path.endsWith(".sql")) form.append(`migrations/${path}`, file);
    else if (file === manifest || path === module || /^migrations\/[^/]+\.sql$/.test(path)) form.append(path, file);
    else if (loose && (isSource || module.endsWith(`/${path}`))) form.append(module.replace(/[^/]*$/, "") + path, file);
    else if (isSource) form.append(path, file);
  }
  return form;
}

/** @param {import("../page.js").Page} page */
export const uploadButton = (page) =>
  page.can("deploy") && button("Upload a version", () => ask({
    title: "Upload a version",
    text: "The host compiles it first. If it is refused, the version before it goes on serving.",
    fields: [
      { name: "file", label: "Files", type: "files", hint: "kiln.toml, its built module or its scripts, and any migrations." },
      { name: "file", label: "Or the plugin's folder", type: "folder", hint: "Nothing is built. A script that imports npm packages needs kiln deploy." },
      { name: "activate", label: "Switch to it at once", type: "checkbox", value: true },
    ],
    confirm: "Upload",
    async submit({ activate }, data) {
      const form = await formOf(/** @type {File[]} */ (data.getAll("file")));
      /** @type {Api.Version} */
      const version = await request("POST", `${page.path}/plugins?activate=${Boolean(activate)}`, form);
      page.go("plugin", { name: version.plugin });
      return `Version ${version.number} of ${version.plugin} ${version.active ? "serves" : "is stored"}.`;
    },
  }), "primary");
