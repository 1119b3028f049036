// The matching rows, as a table and as a CSV file.
import { data, namesOf, startsLow, valuesOf } from "./data.js";
import { change, isChosen, put, select, view } from "./state.js";
import { $, element, inBrief, itemTag, spellAt, titleOf, whole } from "./wording.js";

const ROWS_A_STEP = 50;
const MAIN_COLUMNS = [...data.sides, "count", "support", "confidence", "lift", "leverage", "p_adjusted"];

export function shownColumns() {
  return Object.keys(data.columns).filter((name) => view.address.has("every") || name === view.sort || MAIN_COLUMNS.includes(name));
}

export function sortBy(name, isReversed) {
  change((address) => {
    address.set("sort", name);
    put(address, "reversed", isReversed ? "1" : "");
  });
}

function heading(name) {
  const { kind, meaning } = data.columns[name];
  const onclick = () => {
    sortBy(name, name === view.sort && !view.isReversed);
    $("th[aria-sort] button").focus({ preventScroll: true });
  };
  const cell = element("th", { class: kind, scope: "col" }, element("button", { title: meaning, onclick }, titleOf(name)));
  if (name === view.sort) cell.ariaSort = startsLow(name) === view.isReversed ? "descending" : "ascending";
  return cell;
}

function tableRow(row) {
  const cell = (name) => element(
    "td", { class: data.columns[name].kind, "data-title": titleOf(name) },
    ...(data.sides.includes(name) ? namesOf(row, name).flatMap((item) => [itemTag(item, isChosen(item)), " "]) : [spellAt(row, name)]),
  );
  const button = element("button", { "aria-label": `Read ${inBrief(row)}` }, "Read");
  return element("tr", { "data-row": row, onclick: () => select(row) }, ...shownColumns().map(cell), element("td", {}, button));
}

function showMore() {
  const shown = $("tbody").children.length;
  $("tbody").append(...Array.from(view.rows.subarray(shown, shown + ROWS_A_STEP), tableRow));
  const left = view.rows.length - $("tbody").children.length;
  Object.assign($("#more"), { hidden: !left, textContent: `Show more (${whole(left)} left)` });
  markTable();
}

export function drawTable() {
  $("thead tr").replaceChildren(...shownColumns().map(heading), element("td", {}));
  $("tbody").replaceChildren();
  showMore();
}

export function markTable() {
  for (const line of $("tbody").children) line.ariaCurrent = Number(line.dataset.row) === view.selected;
}

// The columns are those of `-o rules.csv`. A cell of items starts with "[", so it is never a formula.
function saveCsv() {
  const cells = data.csvColumns.map((name) => {
    if (data.sides.includes(name)) {
      return (row) => `"[${namesOf(row, name).map((item) => JSON.stringify(item)).join(", ").replaceAll('"', '""')}]"`;
    }
    const values = valuesOf(name);
    return (row) => (values[row] === Infinity ? "inf" : values[row]);
  });
  const lines = Array.from(view.rows, (row) => cells.map((cell) => cell(row)).join(","));
  // The byte order mark tells Excel that the file is UTF-8.
  const file = new Blob(["\ufeff", [data.csvColumns.join(","), ...lines, ""].join("\n")], { type: "text/csv" });
  URL.revokeObjectURL($("#save").dataset.lastFile);
  $("#save").dataset.lastFile = URL.createObjectURL(file);
  element("a", { href: $("#save").dataset.lastFile, download: `${data.noun}-filtered.csv` }).click();
}

$("#more").onclick = showMore;
$("#save").onclick = saveCsv;
