// The panel that reads out the selected row, and lists the rows whose points overlap it.
import { data } from "./data.js";
import { plot, rowsNear, zoomIn } from "./plot.js";
import { select, view } from "./state.js";
import { shownColumns } from "./table.js";
import { $, counted, element, inBrief, sentence, spellAt, titleOf, whole } from "./wording.js";

const MOST_OVERLAPPING = 500;
let listedNear = null;

function drawOverlap() {
  const row = view.selected;
  if (!plot.near.includes(row)) plot.near = [row, ...rowsNear(plot.x(row), plot.y(row), 0.5).filter((other) => other !== row)];
  if (plot.near !== listedNear) {
    listedNear = plot.near;
    const rest = plot.near.length > MOST_OVERLAPPING ? `. These are ${whole(MOST_OVERLAPPING)} of them: zoom in or filter for the rest` : "";
    $("#overlap").hidden = plot.near.length < 2;
    $("#overlap span").textContent = `${counted(plot.near.length, data.noun)} overlap in the plot here${rest}`;
    $("#overlap select").replaceChildren(...plot.near.slice(0, MOST_OVERLAPPING).map((each) => new Option(inBrief(each), each)));
  }
  $("#overlap select").value = row;
}

export function drawDetail() {
  const row = view.selected;
  $("#detail").hidden = row === null;
  if (row === null) return;
  $("#sentence").replaceChildren(...sentence(row));
  $("#measures").replaceChildren(...shownColumns().filter((name) => !data.sides.includes(name)).map((name) => element(
    "div", { title: data.columns[name].meaning }, element("dt", {}, titleOf(name)), element("dd", {}, spellAt(row, name)),
  )));
  drawOverlap();
}

function closeDetail() {
  if ($("#detail").contains(document.activeElement)) ($("tr[aria-current=true] button") ?? $("canvas")).focus({ preventScroll: true });
  select(null);
}

$("#overlap select").onchange = ({ target }) => select(target.value);
$("#close").onclick = closeDetail;
$("#zoom").onclick = () => {
  zoomIn();
  plot.near = [];
  drawOverlap();
};
addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.defaultPrevented) closeDetail();
});
