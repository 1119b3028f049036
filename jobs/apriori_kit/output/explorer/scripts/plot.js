// The scatter plot of the matching rows. Its axes and colours span those rows.
import { data, isRules, valuesOf } from "./data.js";
import { select, view } from "./state.js";
import { $, inBrief, oneRow, spell, whole } from "./wording.js";

const MARGIN = { left: 46, right: 14, top: 12, bottom: 36 };
const CELL = 3; // Of the points in a square of this many pixels, only the top one is painted.
const ZOOM_STEP = 4, MOST_ZOOM = 4 ** 6;
const HEIGHT_BY = isRules ? "confidence" : "length", COLOUR_BY = isRules ? "lift" : "count";
const PLOT_HELP = `Click a point to read its ${oneRow}, or step through the list with the arrow keys.`;

export const darkMode = matchMedia("(prefers-color-scheme: dark)");
const canvas = $("canvas");
const axisNumber = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 7 }).format;

/** `near` holds the rows that were under the last click. */
export const plot = { zoom: 1, centre: null, near: [] };

function extent(name) {
  const values = valuesOf(name);
  let low = Infinity, high = -Infinity;
  for (const row of view.rows) {
    low = Math.min(low, values[row]);
    high = Math.max(high, values[row]);
  }
  return [low, high];
}

/** Maps a measure to pixels. A logarithmic axis has `Math.log` and `Math.exp` as its two functions. */
function axis(name, [start, end], forward = Number, backward = Number) {
  let [low, high] = extent(name).map((value) => forward(value));
  const reach = ((high - low) * 0.53 || 0.05) / plot.zoom;
  const middle = plot.zoom > 1 ? forward(valuesOf(name)[plot.centre]) : (low + high) / 2;
  [low, high] = [middle - reach, middle + reach];
  return { low: backward(low), high: backward(high), at: (value) => start + ((forward(value) - low) / (high - low)) * (end - start) };
}

/** Round values on an axis that are at least `gap` pixels apart. */
function ticks({ low, high, at }, gap, isLogarithmic) {
  const round = [];
  if (isLogarithmic && high / low > 6) {
    for (let power = 10 ** Math.floor(Math.log10(low)); power <= high; power *= 10) round.push(power, 2 * power, 5 * power);
  } else {
    const power = 10 ** Math.floor(Math.log10((high - low) / 6));
    const step = [1, 2, 5, 10].map((each) => each * power).find((each) => (high - low) / each <= 7);
    for (let index = Math.ceil(low / step); index * step <= high; index++) round.push(Number((index * step).toPrecision(12)));
  }
  const kept = [];
  for (const value of round.filter((each) => each >= low && each <= high)) {
    if (!kept.length || Math.abs(at(value) - at(kept.at(-1))) >= gap) kept.push(value);
  }
  return kept;
}

// Lightness changes with the hue, so that the scale can be read without seeing colour.
function shade(share) {
  return darkMode.matches
    ? `oklch(${0.5 + 0.4 * share} ${0.1 + 0.06 * share} ${255 + 195 * share})`
    : `oklch(${0.8 - 0.36 * share} ${0.08 + 0.11 * share} ${225 + 150 * share})`;
}

export function colourOf(row) {
  const [low, high] = plot.colours;
  return shade(isRules && high > low ? Math.log(valuesOf(COLOUR_BY)[row] / low) / Math.log(high / low) : 0.5);
}

const ink = (name) => getComputedStyle(canvas).getPropertyValue(name);
const isInside = (x, y) => x >= MARGIN.left && x <= plot.width - MARGIN.right && y >= MARGIN.top && y <= plot.height - MARGIN.bottom;

function paintAxes(pen, across, up) {
  const bottom = plot.height - MARGIN.bottom, right = plot.width - MARGIN.right;
  const line = (...box) => { pen.fillStyle = ink("--line"); pen.fillRect(...box); };
  const label = (text, x, y, textAlign) => {
    Object.assign(pen, { fillStyle: ink("--quiet"), font: "12px system-ui, sans-serif", textAlign, textBaseline: "middle" });
    pen.fillText(text, x, y);
  };
  for (const value of ticks(across, plot.zoom > 1 ? 64 : 44, true)) {
    line(across.at(value), MARGIN.top, 1, bottom - MARGIN.top);
    label(axisNumber(value), across.at(value), bottom + 12, "center");
  }
  for (const value of ticks(up, 20).filter((each) => (isRules ? each <= 1 : Number.isInteger(each)))) {
    line(MARGIN.left, up.at(value), right - MARGIN.left, 1);
    label(isRules ? axisNumber(value) : whole(value), MARGIN.left - 5, up.at(value), "right");
  }
  label("Support, on a logarithmic scale", (MARGIN.left + right) / 2, plot.height - 7, "center");
}

function paintPoints(pen) {
  const strength = valuesOf(COLOUR_BY), tops = new Map();
  for (const row of view.rows) {
    const x = plot.x(row), y = plot.y(row), cell = Math.round(x / CELL) * 4096 + Math.round(y / CELL);
    if (isInside(x, y) && !(strength[tops.get(cell)] >= strength[row])) tops.set(cell, row);
  }
  const radius = tops.size > 2000 ? 2.2 : tops.size > 300 ? 3 : 4.5;
  for (const row of [...tops.values()].sort((one, other) => strength[one] - strength[other])) {
    pen.fillStyle = colourOf(row);
    pen.beginPath();
    pen.arc(plot.x(row), plot.y(row), radius, 0, 2 * Math.PI);
    pen.fill();
  }
}

export function drawPlot() {
  Object.assign(plot, { width: canvas.clientWidth, height: canvas.clientHeight, colours: extent(COLOUR_BY) });
  const across = axis("support", [MARGIN.left, plot.width - MARGIN.right], Math.log, Math.exp);
  const up = axis(HEIGHT_BY, [plot.height - MARGIN.bottom, MARGIN.top]);
  const supports = valuesOf("support"), heights = valuesOf(HEIGHT_BY);
  Object.assign(plot, { x: (row) => across.at(supports[row]), y: (row) => up.at(heights[row]) });

  // The points are painted once, so that marking another selection is quick.
  const size = { width: Math.ceil(plot.width * devicePixelRatio), height: Math.ceil(plot.height * devicePixelRatio) };
  plot.picture = Object.assign(document.createElement("canvas"), size);
  Object.assign(canvas, size);
  const pen = plot.picture.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  paintAxes(pen, across, up);
  paintPoints(pen);

  const [lowest, scale, highest] = $("#legend").children;
  [lowest.textContent, highest.textContent] = plot.colours.map((value) => spell(COLOUR_BY, value));
  scale.style.background = `linear-gradient(to right, ${[0, 0.25, 0.5, 0.75, 1].map(shade)})`;
  $("#unzoom").hidden = plot.zoom === 1;
  markPlot();
}

export function markPlot() {
  const pen = canvas.getContext("2d"), row = view.selected;
  pen.reset();
  pen.drawImage(plot.picture, 0, 0);
  if (row === null || !isInside(plot.x(row), plot.y(row))) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.arc(plot.x(row), plot.y(row), 8, 0, 2 * Math.PI);
  for (const [colour, lineWidth] of [["--paper", 6], ["--ink", 2]]) {
    Object.assign(pen, { strokeStyle: ink(colour), lineWidth }).stroke();
  }
}

/** The rows whose points are within reach of a place, from the nearest. */
export function rowsNear(x, y, reach) {
  const distance = (row) => Math.sqrt((plot.x(row) - x) ** 2 + (plot.y(row) - y) ** 2), strength = valuesOf(COLOUR_BY);
  return [...view.rows.filter((row) => distance(row) <= reach && isInside(plot.x(row), plot.y(row)))]
    .sort((one, other) => distance(one) - distance(other) || strength[other] - strength[one]);
}

export function zoomTo(zoom) {
  Object.assign(plot, { zoom: Math.min(zoom, MOST_ZOOM), centre: view.selected });
  drawPlot();
}

export function zoomIn() {
  zoomTo(plot.zoom * ZOOM_STEP);
  canvas.scrollIntoView({ block: "nearest" });
}

const rowsUnder = (event) => rowsNear(event.offsetX, event.offsetY, event.pointerType === "touch" ? 16 : 7);

canvas.onclick = (event) => {
  plot.near = rowsUnder(event);
  select(plot.near[0]);
  dispatchEvent(new Event("viewchange")); // The same row may now have other rows near it.
};
canvas.onpointermove = (event) => {
  const [nearest, ...others] = rowsUnder(event);
  $("#pointed").textContent = nearest === undefined ? PLOT_HELP : inBrief(nearest) + (others.length ? ` (and ${whole(others.length)} more here)` : "");
};
canvas.onpointerleave = () => { $("#pointed").textContent = PLOT_HELP; };
canvas.onkeydown = (event) => {
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  select(view.rows[view.rows.indexOf(view.selected) + step] ?? view.selected);
};
$("#unzoom").onclick = () => {
  zoomTo(1);
  canvas.focus();
};
$("#pointed").textContent = PLOT_HELP;
$("#plot-title").textContent = `${isRules ? data.columns.confidence.title : "Number of items"} against support`;
