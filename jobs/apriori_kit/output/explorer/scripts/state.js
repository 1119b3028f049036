// The filters, the order and the selected row. They live in the address, after the "#".
import { data, hasItem, itemNumbers, orderedBy, rowCount, valuesOf } from "./data.js";

// The address names a chosen product by one of these keys, which says where the product must be.
export const PLACES = data.sides.length > 1
  ? { item: data.sides, if: ["antecedent"], then: ["consequent"] }
  : { item: data.sides };

const LIMITS = {
  count: { column: "count", example: "a number such as 20" },
  support: { column: "support", example: "1% or 0.01", isShare: true },
  confidence: { column: "confidence", example: "70% or 0.7", isShare: true },
  lift: { column: "lift", example: "a number such as 2" },
  fewest: { column: "length", example: "a number such as 2" },
  most: { column: "length", example: "a number such as 3", isUpper: true },
};

/** What the address asks for, and the rows that match, in order. `readAddress` fills it. */
export const view = {};

let lastTopic = null;

/**
 * Edits the address, and redraws the page.
 * Edits in a row with the same topic, such as the keys typed in one field, are one step for Back.
 */
export function change(edit, topic = null) {
  const address = new URLSearchParams(view.address);
  edit(address);
  if (`${address}` === `${view.address}`) return;
  history[topic && topic === lastTopic ? "replaceState" : "pushState"](null, "", `#${address}`);
  lastTopic = topic;
  dispatchEvent(new Event("viewchange"));
}

addEventListener("popstate", () => {
  lastTopic = null;
  dispatchEvent(new Event("viewchange"));
});

export const put = (address, key, value) => (value === "" ? address.delete(key) : address.set(key, value));
export const select = (row) => change((address) => put(address, "row", row ?? ""), "row");
export const isChosen = (name) => view.products.some((product) => product.name === name);

export function changeProducts(products) {
  change((address) => {
    for (const place in PLACES) address.delete(place);
    for (const { place, name } of products) address.append(place, name);
  });
}

export function toggleProduct(name) {
  const others = view.products.filter((product) => product.name !== name);
  changeProducts(isChosen(name) ? others : [...others, { place: "item", name }]);
}

export function clearFilters() {
  change((address) => [...Object.keys({ ...PLACES, ...LIMITS }), "match"].forEach((key) => address.delete(key)));
}

/** Reads "0.7", "0,7", "70%" or "1,000". Anything else gives NaN. */
function parseLimit(text, isShare) {
  const [, digits, percentSign] = text.match(/^([\d.,]+(?:e-?\d+)?)\s*(%?)$/) ?? [];
  if (!digits || (percentSign && !isShare)) return NaN;
  const hasThousands = !isShare && /^[1-9]\d{0,2}(,\d{3})+$/.test(digits);
  // Dividing by 100 could round up, and so lose the rows that are exactly at the limit.
  const number = Number(digits.replaceAll(",", hasThousands ? "" : ".") + (percentSign ? "e-2" : ""));
  return isShare && number > 1 ? NaN : number;
}

function readFilters(address) {
  const tests = [];
  view.mistakes = {};
  for (const [key, { column, example, isShare, isUpper }] of Object.entries(LIMITS)) {
    const text = address.get(key)?.trim();
    if (!text || !(column === "length" || column in data.columns)) continue;
    const limit = parseLimit(text, isShare), values = valuesOf(column);
    if (Number.isNaN(limit)) view.mistakes[key] = `“${text}” is not used. Write ${example}.`;
    else tests.push((row) => (isUpper ? values[row] <= limit : values[row] >= limit));
  }
  view.products = [...address].filter(([key]) => Object.hasOwn(PLACES, key))
    .map(([place, name]) => ({ place, name, item: itemNumbers.get(name), sides: PLACES[place] }));
  const combine = address.get("match") === "any" ? "some" : "every";
  if (view.products.length) tests.push((row) => view.products[combine](({ item, sides }) => hasItem(row, item, sides)));
  view.passes = (row) => tests.every((test) => test(row));
}

/** Fills `view`. Returns whether more has changed than the selected row. */
export function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1)), row = address.get("row");
  const listKey = JSON.stringify([...address].filter(([key]) => key !== "row")), isNew = listKey !== view.listKey;
  Object.assign(view, { address, listKey });
  if (isNew) {
    readFilters(address);
    view.sort = Object.hasOwn(data.columns, address.get("sort")) ? address.get("sort") : data.order ?? data.rankedBy;
    view.isReversed = address.has("reversed");
    view.rows = orderedBy(view.sort).filter(view.passes);
    if (view.isReversed) view.rows.reverse();
  }
  view.selected = /^\d+$/.test(row) && Number(row) < rowCount && view.passes(Number(row)) ? Number(row) : null;
  return isNew;
}
