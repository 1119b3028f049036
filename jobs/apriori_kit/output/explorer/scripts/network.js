// The strongest matching rows as a network. Products and rows stand in columns, so no labels overlap.
import { data, hasItem, isRules, itemsOf, orderedBy, valuesOf } from "./data.js";
import { colourOf } from "./plot.js";
import { isChosen, select, toggleProduct, view } from "./state.js";
import { $, counted, inBrief, oneRow, shape, titleOf } from "./wording.js";

const NETWORK_ROWS = 12;
const ROW_HEIGHT = 24, LABEL_HEIGHT = 32, HEADING_HEIGHT = 22;

/** The chosen products take turns at their strongest row, so that a best seller cannot take all. */
function strongestRows(measure) {
  const rows = orderedBy(measure).filter(view.passes);
  const queues = view.products.map(({ item, sides }) => rows.filter((row) => hasItem(row, item, sides)));
  const taken = new Set(), most = Math.max(NETWORK_ROWS, queues.length);
  for (let turn = 0; turn < most; turn++) {
    for (const queue of queues.length ? queues : [rows]) {
      if (turn < queue.length && taken.size < most) taken.add(queue[turn]);
    }
  }
  return [...taken];
}

/** Orders each column by the mean place of its neighbours, which leaves few lines crossing. */
function arrange(rows) {
  const mean = (numbers) => numbers.reduce((sum, each) => sum + each, 0) / numbers.length;
  const sortedBy = (nodes, place) => nodes.map((node) => [place(node), node]).sort((a, b) => a[0] - b[0]).map(([, node]) => node);
  const placeIn = (nodes, node) => (nodes.indexOf(node) + 0.5) / nodes.length;
  const columnsFor = (order) => data.sides.map((side) => sortedBy(
    [...new Set(order.flatMap((row) => [...itemsOf(row, side)]))],
    (item) => mean(order.filter((row) => hasItem(row, item, [side])).map((row) => placeIn(order, row))),
  ));
  for (let round = 0; round < 4; round++) {
    const columns = columnsFor(rows);
    rows = sortedBy(rows, (row) => mean(data.sides.map((side, at) => mean([...itemsOf(row, side)].map((item) => placeIn(columns[at], item))))));
  }
  return { rows, columns: columnsFor(rows) };
}

function asButton(label, act) {
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    act();
  };
  return { role: "button", tabindex: 0, "aria-label": label, onclick: act, onkeydown };
}

/** Shortens a line in its middle until it fits. The line must be in the page already. */
function shorten(line, room) {
  const letters = [...line.textContent];
  let kept = letters.length;
  for (let width; kept > 2 && (width = line.getComputedTextLength()) > room;) {
    kept = Math.max(2, Math.min(kept - 1, Math.floor((kept * room) / width)));
    line.textContent = `${letters.slice(0, Math.ceil(kept / 2)).join("")}…${letters.slice(-Math.floor(kept / 2)).join("")}`;
  }
}

/** A label that is too wide gets a second line, from the space that is nearest to its middle. */
function fitLabel(label, room) {
  if (label.getComputedTextLength() <= room) return;
  const name = label.lastChild.data, offCentre = (at) => Math.abs(at - name.length / 2);
  const [cut] = [...name.matchAll(" ")].map((space) => space.index).sort((one, other) => offCentre(one) - offCentre(other));
  const parts = cut ? [[name.slice(0, cut), -7], [name.slice(cut + 1), 14]] : [[name, 0]];
  const lines = parts.map(([text, dy]) => shape("tspan", { x: label.getAttribute("x"), dy }, text));
  label.lastChild.replaceWith(...lines);
  for (const line of lines) shorten(line, room);
}

export function drawNetwork() {
  const measure = data.kept.by.includes(view.sort) ? view.sort : data.order ?? data.rankedBy;
  const { rows, columns } = arrange(strongestRows(measure));
  const svg = $("#network"), width = svg.clientWidth;
  const height = Math.max(Math.max(NETWORK_ROWS, rows.length) * ROW_HEIGHT, ...columns.map((items) => items.length * LABEL_HEIGHT));
  const room = width * (isRules ? 0.33 : 0.45), edges = [room, width - room], middle = isRules ? width / 2 : width * 0.85;
  const yOf = (nodes, node) => HEADING_HEIGHT + ((nodes.indexOf(node) + 0.5) / nodes.length) * height;
  const curve = (x1, y1, x2, y2) => `M${x1} ${y1}C${(x1 + x2) / 2} ${y1} ${(x1 + x2) / 2} ${y2} ${x2} ${y2}`;
  const counts = valuesOf("count"), largest = Math.max(...rows.map((row) => counts[row]));

  const rowNode = (row) => {
    const y = yOf(rows, row);
    const links = data.sides.flatMap((side, at) => Array.from(itemsOf(row, side), (item) => shape("path", at
      ? { d: curve(middle, y, edges[1] - 11, yOf(columns[1], item)), "marker-end": "url(#arrow)" }
      : { d: curve(edges[0] + 5, yOf(columns[0], item), middle, y) })));
    return shape(
      "g", { class: "row", "data-row": row, ...asButton(inBrief(row), () => select(row)) },
      shape("title", {}, inBrief(row)), ...links,
      shape("circle", { class: "target", cx: middle, cy: y, r: ROW_HEIGHT / 2 }),
      shape("circle", { class: "dot", cx: middle, cy: y, r: 3 + 7 * Math.sqrt(counts[row] / largest), fill: colourOf(row) }),
    );
  };
  const anchored = (at) => ({ x: edges[at], "text-anchor": at ? "start" : "end" });
  const labels = columns.flatMap((items, at) => items.map((item) => {
    const name = data.items[item];
    const toggle = () => {
      toggleProduct(name);
      svg.querySelector(`[data-item="${item}"]`)?.focus({ preventScroll: true });
    };
    const state = { class: isChosen(name) ? "chosen" : "", "aria-pressed": isChosen(name), "data-item": item };
    return shape("text", { ...anchored(at), y: yOf(items, item), ...state, ...asButton(name, toggle) }, shape("title", {}, name), name);
  }));
  const headings = data.sides.map((side, at) => shape("text", { ...anchored(at), y: 12, class: "heading" }, titleOf(side)));
  const arrow = shape(
    "marker", { id: "arrow", markerUnits: "userSpaceOnUse", markerWidth: 7, markerHeight: 8, refY: 4 },
    shape("path", { d: "M0 0L7 4L0 8z" }),
  );

  svg.setAttribute("height", HEADING_HEIGHT + height);
  svg.replaceChildren(arrow, ...headings, ...rows.map(rowNode), ...labels);
  for (const label of labels) fitLabel(label, room - 2);
  const whose = view.products.length ? " of the chosen products" : "";
  $("#network-title").textContent = `The strongest ${counted(rows.length, data.noun)}${whose}, by ${titleOf(measure).toLowerCase()}`;
  markNetwork();
}

export function markNetwork() {
  for (const node of $("#network").querySelectorAll(".row")) node.setAttribute("aria-pressed", Number(node.dataset.row) === view.selected);
}

$("#network-help").textContent = `Each dot is one ${oneRow}, sized by its count${isRules ? " and coloured by its lift" : ""}. Click a dot to read it, or a product to choose it.`;
