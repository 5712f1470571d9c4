// Builds the DOM. A string only ever becomes a text node or an attribute's value.

/** @typedef {Node | string | number | false | null | undefined | Children} Child */
/** @typedef {Child[]} Children */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} Attributes */

const shapes = new Set(["svg", "path"]);
const handlers = /** @type {const} */ (["onclick", "onsubmit", "onchange", "onpointermove"]);

/** @type {(child: Child) => Node[]} */
const nodes = (child) => {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [new Text(String(child))] : [];
};

/**
 * Makes an element, as in h("a.button", { href }, "Open"). A false or absent value is left out.
 * @param {string} selector A tag, and its classes after dots.
 * @param {Attributes | Child} [first]
 * @param {Children} children
 */
export function h(selector, first, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = /** @type {HTMLElement} */ (shapes.has(tag) ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag));
  for (const name of classes) if (name) element.classList.add(name);
  if (first && typeof first === "object" && !(first instanceof Node) && !Array.isArray(first)) {
    for (const [name, value] of Object.entries(first)) {
      if (typeof value === "function") Object.assign(element, { [name]: value });
      else if (value !== false && value !== undefined) setAttribute(element, name, value === true ? "" : String(value));
    }
  } else {
    children.unshift(first);
  }
  for (const node of nodes(children)) element.append(node);
  return element;
}

/** @type {(element: HTMLElement, name: string, value: string) => void} */
function setAttribute(element, name, value) {
  if (name === "style") element.style.cssText = value; // The policy forbids the attribute, and allows this.
  else element.setAttribute(name, value);
}

/**
 * Changes an element's children into others, and keeps the nodes that are alike, and with them the focus,
 * the selection and scroll positions. An element with a data-key only ever stays the one of that key.
 * @param {Element} parent
 * @param {Child} children
 */
export function morph(parent, children) {
  const wanted = nodes(children);
  const keys = new Set(wanted.map(keyOf));
  for (const old of [...parent.childNodes]) if (keyOf(old) && !keys.has(keyOf(old))) old.remove();
  wanted.forEach((node, i) => {
    const old = parent.childNodes[i];
    if (!old || keyOf(old) !== keyOf(node)) parent.insertBefore(node, old ?? null);
    else if (old.nodeName !== node.nodeName) old.replaceWith(node);
    else if (old instanceof Element) update(/** @type {HTMLElement} */ (old), /** @type {HTMLElement} */ (node));
    else if (old.nodeValue !== node.nodeValue) old.nodeValue = node.nodeValue;
  });
  while (parent.childNodes.length > wanted.length) parent.lastChild?.remove();
}

/** @param {Node} node */
const keyOf = (node) => (node instanceof Element ? node.getAttribute("data-key") : null);

/** @type {(old: HTMLElement, fresh: HTMLElement) => void} */
function update(old, fresh) {
  for (const name of old.getAttributeNames()) if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (old.getAttribute(name) !== value) setAttribute(old, name, value);
  for (const name of handlers) Object.assign(old, { [name]: fresh[name] });
  morph(old, [...fresh.childNodes]);
}

/** @param {FormData} data */
export const textsOf = (data) => Object.fromEntries([...data].map(([name, value]) => [name, String(value)]));

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
