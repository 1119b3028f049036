// The list that products are chosen from, and the chosen products.
import { data, isRules, tally } from "./data.js";
import { PLACES, changeProducts, isChosen, toggleProduct, view } from "./state.js";
import { $, counted, element, itemTag, oneRow, whole } from "./wording.js";

const MOST_CHOICES = 100;
const PLACE_TITLES = { item: "on either side", if: "under If", then: "under Then" };

const folded = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
const products = data.items
  .map((name, item) => ({ name, folded: folded(name), total: tally(item, data.sides).total }))
  .sort((one, other) => other.total - one.total);
const picker = { choices: [], active: 0 };

function openChoices() {
  const typed = $("#search").value, wanted = folded(typed).trim(), words = wanted.split(/\s+/);
  const closeness = (product) => (product.name === typed) + (product.folded === wanted) + product.folded.startsWith(wanted);
  const found = products
    .filter((product) => words.every((word) => product.folded.includes(word)) && !isChosen(product.name))
    .sort((one, other) => closeness(other) - closeness(one));
  picker.choices = found.slice(0, MOST_CHOICES);
  $("#choices").replaceChildren(...picker.choices.map(({ name, total }, index) => element(
    "li", { id: `choice-${index}`, role: "option", onclick: () => choose(name) },
    element("bdi", {}, name), element("small", {}, counted(total, data.noun)),
  )));
  const unlisted = found.length - picker.choices.length;
  $("#more-choices").textContent = !found.length ? `No other product in any ${oneRow} has that name.`
    : unlisted ? `Type more to find the other ${whole(unlisted)}.` : "";
  showChoices(true);
  activate(0);
}

function showChoices(isOpen) {
  $("#popup").hidden = !isOpen;
  $("#search").ariaExpanded = isOpen;
  $("#search").removeAttribute("aria-activedescendant");
}

function activate(index) {
  const options = [...$("#choices").children], list = $("#choices");
  if (!options.length) return;
  picker.active = (index + options.length) % options.length;
  const active = options[picker.active];
  for (const option of options) option.ariaSelected = option === active;
  $("#search").setAttribute("aria-activedescendant", active.id);
  list.scrollTop = active.offsetTop - list.clientHeight / 2;
}

function choose(name) {
  $("#search").value = "";
  showChoices(false);
  toggleProduct(name);
}

function onPickerKey(event) {
  const isOpen = !$("#popup").hidden, step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing) return;
  if (step && isOpen) activate(picker.active + step);
  else if (step) openChoices();
  else if (event.key === "Enter" && isOpen && picker.choices.length) choose(picker.choices[picker.active].name);
  else if (event.key === "Escape" && isOpen) showChoices(false);
  else return;
  event.preventDefault();
}

function coverage({ item, place, sides }) {
  const { held, total } = tally(item, sides), where = place === "item" ? "" : ` ${PLACE_TITLES[place]}`;
  if (!total) return element("small", {}, `It is in no ${oneRow}${where}.`);
  if (held === total) return element("small", {}, `It is in ${counted(total, data.noun)}${where}, and the page holds them all.`);
  const best = data.kept.depth ? ", which include its best" : "";
  return element("small", { class: "notice" }, `The page holds ${whole(held)} of its ${counted(total, data.noun)}${where}${best}.`);
}

function chosenLine(product, index) {
  const move = ({ target }) => {
    changeProducts(view.products.with(index, { ...product, place: target.value }));
    $("#chosen").children[index].querySelector("select").focus();
  };
  const remove = () => {
    toggleProduct(product.name);
    ($("#chosen button") ?? $("#clear")).focus();
  };
  const places = Object.keys(PLACES).map((place) => new Option(PLACE_TITLES[place], place, false, place === product.place));
  return element(
    "li", {}, itemTag(product.name, true),
    isRules ? element("select", { "aria-label": `Where ${product.name} is`, onchange: move }, ...places) : "",
    element("button", { "aria-label": `Remove ${product.name}`, onclick: remove }, "Remove"),
    coverage(product),
  );
}

export function drawChosen() {
  $("#chosen").replaceChildren(...view.products.map(chosenLine));
}

Object.assign($("#search"), { oninput: openChoices, onclick: openChoices, onkeydown: onPickerKey, onblur: () => showChoices(false) });
// A press on the list must not take the focus from the field, which would close the list.
$("#popup").onmousedown = (event) => event.preventDefault();
