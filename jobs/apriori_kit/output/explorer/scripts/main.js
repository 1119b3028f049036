// Fills in the page's heading, connects its controls, and redraws it when the address changes.
import { data, isRules, rowCount } from "./data.js";
import { drawDetail } from "./detail.js";
import { drawNetwork, markNetwork } from "./network.js";
import { drawChosen } from "./picker.js";
import { darkMode, drawPlot, markPlot, plot } from "./plot.js";
import { change, clearFilters, put, readAddress, view } from "./state.js";
import { drawTable, markTable, sortBy } from "./table.js";
import { $, counted, element, listed, titleOf, whole } from "./wording.js";

const limitFields = [...document.querySelectorAll("#filters input[name]")];
const isWhole = rowCount === data.total;

function leftOut() {
  const { by, overall, depth } = data.kept;
  const each = depth ? `, and each product's best ${whole(depth)}${isRules ? " on each side" : ""}` : "";
  return `This page holds ${whole(rowCount)} of the ${counted(data.total, data.noun)}, and leaves out the other ${whole(data.total - rowCount)}. `
    + `By ${by.length > 1 ? "each of " : ""}${listed.format(by)}, it has the best ${whole(overall)} overall${each}. `
    + `For them all, write a .csv or .parquet file.`;
}

function drawHeader() {
  const terms = (pairs) => pairs.flatMap(([title, text]) => [element("dt", {}, title), element("dd", {}, text)]);
  const title = data.fullNoun[0].toUpperCase() + data.fullNoun.slice(1) + (data.source ? `: ${data.source}` : "");
  document.title = $("h1").textContent = title;
  document.body.className = data.noun;
  $("#summary").textContent = `${counted(data.total, data.fullNoun)} from ${counted(data.baskets, "baskets")}, with a count of at least ${whole(data.minCount)}.`
    + (isWhole && rowCount ? " The page holds them all." : "");
  if (!isWhole) Object.assign($("#left-out"), { hidden: false, textContent: leftOut() });
  $("#mined").append(...terms(data.mined));
  $("#meanings").append(...terms(Object.values(data.columns).map((column) => [column.title, column.meaning])));
  $("#sort").append(...Object.keys(data.columns).map((name) => new Option(titleOf(name), name)));
}

function drawControls() {
  for (const field of limitFields) {
    const text = view.address.get(field.name) ?? "";
    if (field.value !== text) field.value = text;
    field.ariaInvalid = field.name in view.mistakes;
  }
  $("#mistakes").textContent = Object.values(view.mistakes).join(" ");
  Object.assign($("#match"), { hidden: view.products.length < 2, value: view.address.get("match") === "any" ? "any" : "" });
  $("#sort").value = view.sort;
  $("#every").checked = view.address.has("every");
  $("#save").disabled = $("#figures").hidden = !view.rows.length;
  $("#matching").textContent = `${whole(view.rows.length)} of the ${counted(rowCount, data.noun)}${isWhole ? "" : " on this page"} ${view.rows.length === 1 ? "matches" : "match"}.`;
}

function drawFigures() {
  if (!view.rows.length) return;
  drawPlot();
  drawNetwork();
}

function redraw() {
  if (readAddress()) {
    Object.assign(plot, { zoom: 1, near: [] });
    drawControls();
    drawChosen();
    drawTable();
    drawFigures();
  } else if (view.rows.length) {
    markTable();
    markPlot();
    markNetwork();
  }
  drawDetail();
}

for (const field of limitFields) field.oninput = () => change((address) => put(address, field.name, field.value), field.name);
$("#filters").onsubmit = (event) => event.preventDefault();
$("#match").onchange = ({ target }) => change((address) => put(address, "match", target.value));
$("#every").onchange = ({ target }) => change((address) => put(address, "every", target.checked ? "1" : ""));
$("#sort").onchange = ({ target }) => sortBy(target.value, false);
$("#clear").onclick = clearFilters;
addEventListener("viewchange", redraw);
darkMode.addEventListener("change", drawFigures);
// A phone changes the height at every scroll, and the figures depend only on the width.
addEventListener("resize", () => $("canvas").clientWidth === plot.width || drawFigures());

drawHeader();
$("main").removeAttribute("aria-busy");
redraw();
