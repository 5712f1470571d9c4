import { h } from "./dom.js";

/**
 * @typedef {object} Series
 * @property {string} name
 * @property {"accent" | "bad" | "info" | "violet" | "good"} colour
 * @property {(number | undefined)[]} values A line breaks at those that are absent, and an area goes straight across.
 * @property {"area" | "line" | "bars"} shape
 */

/**
 * Returns the least round number whose half is round too, and that is no less than most.
 * @param {number} most
 */
function ceiling(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([1, 2, 4, 6, 8].find((n) => n * power >= most) ?? 10);
}

/** @type {(series: Series, top: number) => HTMLElement[]} */
function draw({ values, colour, shape }, top) {
  const width = 100 / values.length;
  const points = values.flatMap((value, i) => (value === undefined ? [] : [[(i + 0.5) * width, 100 - (100 * value) / top, i]]));
  if (points.length === 0) return [];
  if (shape === "bars") return [h(`path.bars.${colour}`, { d: points.map(([x, y]) => `M${x - width * 0.35} 100V${y}h${width * 0.7}V100z`).join("") })];
  const line = points.map(([x, y, i], n) => `${n === 0 || (shape === "line" && values[i - 1] === undefined) ? "M" : "L"}${x} ${y}h0`).join("");
  return [h(`path.line.${colour}`, { d: line }), ...(shape === "area" ? [h(`path.area.${colour}`, { d: `${line}V100H${points[0][0]}z` })] : [])];
}

/**
 * Returns a chart over time, which shows the values under the pointer.
 * @param {object} chart
 * @param {string} chart.title
 * @param {string} chart.figure The headline.
 * @param {string} chart.unit What the headline counts.
 * @param {string[]} chart.labels One for each value.
 * @param {Series[]} chart.series
 * @param {(value: number) => string} chart.format
 * @param {number} [chart.least] The lowest top of the scale.
 */
export function chart({ title, figure, unit, labels, series, format, least = 2 }) {
  const most = Math.max(0, ...series.flatMap(({ values }) => values.map((value) => value ?? 0)));
  const top = ceiling(Math.max(most, least));
  /** @param {PointerEvent} event */
  function onpointermove(event) {
    const plot = /** @type {HTMLElement} */ (event.currentTarget);
    const box = plot.getBoundingClientRect();
    const i = Math.max(0, Math.min(Math.floor(((event.clientX - box.left) / box.width) * labels.length), labels.length - 1));
    plot.lastElementChild?.replaceWith(h(`div.cursor.${i > labels.length / 2 ? "late" : ""}`, { style: `left: ${((i + 0.5) * 100) / labels.length}%` },
      h("div", h("small", labels[i]), series.map(({ name, colour, values: { [i]: value } }) =>
        h("p", h(`i.${colour}`), name, h("strong", value === undefined ? "—" : format(value)))))));
  }
  return h("section.card.chart",
    h("div.top", h("h2", title), series.length > 1 && h("div.legend", series.map(({ name, colour }) => h("span", h(`i.${colour}`), name)))),
    h("p.figure", h("strong", figure), " ", unit),
    h("div.graph", { role: "img", "aria-label": `${title} from ${labels[0]} to ${labels.at(-1)}, at most ${format(most)}` },
      h("div.scale", [top, top / 2, 0].map((value) => h("span", value ? format(value) : "0"))),
      h("div.plot", { onpointermove }, h("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" }, series.map((one) => draw(one, top))), h("div")),
      h("div.axis", [0, labels.length >> 1, labels.length - 1].map((i) => h("span", labels[i])))));
}
