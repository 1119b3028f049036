// Unpacks the page's rows. A row is a number from 0, and so is an item.

export const data = JSON.parse(document.querySelector("#data").textContent);
export const isRules = data.noun === "rules";

// This reverses `_pack` in page.py.
async function unpack({ width, bytes }) {
  const text = atob(bytes);
  const packed = new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
  const stream = new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate"));
  const planes = new Uint8Array(await new Response(stream).arrayBuffer());
  const joined = new Uint8Array(planes.length), length = planes.length / width;
  for (let plane = 0; plane < width; plane++) {
    for (let at = 0; at < length; at++) joined[at * width + plane] = planes[plane * length + at];
  }
  return new (width === 8 ? Float64Array : Uint32Array)(joined.buffer);
}

export const stored = {};
for (const [name, packed] of Object.entries(data.arrays)) stored[name] = await unpack(packed);

export const rowCount = stored.count.length;
export const itemNumbers = new Map(data.items.map((name, item) => [name, item]));

const starts = {};
const heldByItem = {};
for (const side of data.sides) {
  starts[side] = new Uint32Array(rowCount + 1);
  stored[`${side}_lengths`].forEach((length, row) => { starts[side][row + 1] = starts[side][row] + length; });
  heldByItem[side] = new Uint32Array(data.items.length);
  for (const item of stored[side]) heldByItem[side][item]++;
}

export const itemsOf = (row, side) => stored[side].subarray(starts[side][row], starts[side][row + 1]);
export const namesOf = (row, side) => Array.from(itemsOf(row, side), (item) => data.items[item]);

export function hasItem(row, item, sides) {
  return sides.some((side) => {
    for (let at = starts[side][row]; at < starts[side][row + 1]; at++) if (stored[side][at] === item) return true;
    return false;
  });
}

/** How many rows have the item on one of those sides: on this page, and in the whole answer. */
export function tally(item, sides) {
  const sum = (counts) => sides.reduce((total, side) => total + (counts[side][item] ?? 0), 0);
  return { held: sum(heldByItem), total: sum(data.totalsByItem) };
}

// Of n baskets, a have the antecedent, c the consequent, and b both. A browser test checks that
// these give the same digits as kernels/answers/measures.py.
const FORMULAS = {
  support: (b, a, c, n) => b / n,
  confidence: (b, a) => b / a,
  lift: (b, a, c, n) => (b * n) / (a * c),
  antecedent_support: (b, a, c, n) => a / n,
  consequent_support: (b, a, c, n) => c / n,
  representativity: () => 1,
  leverage: (b, a, c, n) => (b * n - a * c) / (n * n),
  conviction: (b, a, c, n) => (a > b ? (a * (n - c)) / (n * (a - b)) : Infinity),
  zhangs_metric: (b, a, c, n) => (b * n - a * c) / (Math.max(b * (n - a), a * (c - b)) || Infinity),
  jaccard: (b, a, c) => b / (a + c - b),
  certainty: (b, a, c, n) => (n > c ? (b * n - a * c) / (a * (n - c)) : 0),
  kulczynski: (b, a, c) => (b / a + b / c) / 2,
};

/** A measure's value for every row. The name "length" gives each row's number of items. */
export function valuesOf(name) {
  const { count, antecedent_count: left, consequent_count: right } = stored;
  const measure = name === "length"
    ? (row) => data.sides.reduce((sum, side) => sum + starts[side][row + 1] - starts[side][row], 0)
    : (row) => FORMULAS[name](count[row], left?.[row], right?.[row], data.baskets);
  return (stored[name] ??= new Float64Array(rowCount).map((_, row) => measure(row)));
}

/** Whether a column's first order goes up. Items go from A to Z, and p-values from the lowest. */
export function startsLow(name) {
  const { kind } = data.columns[name];
  if (name === data.order && kind !== "items") return valuesOf(name)[0] < valuesOf(name).at(-1);
  return kind === "items" || kind === "probability";
}

function comparing(name) {
  if (data.columns[name].kind !== "items") {
    const values = valuesOf(name), sign = startsLow(name) ? 1 : -1;
    return (one, other) => sign * (values[one] - values[other]) || stored.count[other] - stored.count[one];
  }
  const { compare } = new Intl.Collator("en", { numeric: true }), places = [];
  [...data.items.keys()].sort((a, b) => compare(data.items[a], data.items[b])).forEach((item, place) => { places[item] = place; });
  return (one, other) => {
    const [a, b] = [itemsOf(one, name), itemsOf(other, name)], at = a.findIndex((item, index) => item !== b[index]);
    return at < 0 || at >= b.length ? a.length - b.length : places[a[at]] - places[b[at]];
  };
}

const orders = {};

/** Every row, in a column's first order. An answer that came sorted by it keeps its own order. */
export function orderedBy(name) {
  if (!orders[name]) {
    const rows = new Uint32Array(rowCount).map((_, row) => row);
    orders[name] = name === data.order ? rows : rows.sort(comparing(name));
  }
  return orders[name];
}
