// Puts numbers and rows into words, and words into elements. Items only ever become text nodes.
import { data, isRules, namesOf, stored, valuesOf } from "./data.js";

export const $ = (selector) => document.querySelector(selector);

function filled(made, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made[name] = value;
    else made.setAttribute(name, value);
  }
  made.append(...children);
  return made;
}

export const element = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
export const shape = (tag, attributes, ...children) => filled(document.createElementNS($("svg").namespaceURI, tag), attributes, children);

export const whole = new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format;
const threeDigits = { minimumSignificantDigits: 3, maximumSignificantDigits: 3 };
const ratio = new Intl.NumberFormat("en", threeDigits).format;
const percent = new Intl.NumberFormat("en", { style: "percent", ...threeDigits }).format;

// Only a rule that never fails reads as 100%.
const share = (value) => (value < 1 && value >= 0.9995 ? ">99.9%" : percent(value));

const SPELLINGS = {
  count: whole,
  share,
  ratio: (value) => (Math.abs(value) >= 1000 ? whole(value) : ratio(value)),
  probability: (value) => (value < 0.001 ? "<0.001" : value.toFixed(3)),
};

export const spell = (name, value) => SPELLINGS[data.columns[name].kind](value);
export const spellAt = (row, name) => spell(name, valuesOf(name)[row]);
export const titleOf = (name) => data.columns[name].title;
export const counted = (number, plural) => `${whole(number)} ${number === 1 ? plural.slice(0, -1) : plural}`;
export const listed = new Intl.ListFormat("en-GB");
export const oneRow = data.noun.slice(0, -1);

/** A row in one line. An item with a comma is quoted, so that it does not read as two. */
export function inBrief(row) {
  const quoted = (name) => (name.includes(",") ? `“${name}”` : name);
  return data.sides.map((side) => namesOf(row, side).map(quoted).join(", ")).join(" → ");
}

export const itemTag = (name, isChosen) => element("bdi", { class: isChosen ? "item chosen" : "item" }, name);

/** A row as a sentence, in texts and elements. */
export function sentence(row) {
  const items = (side) => listed.formatToParts(namesOf(row, side)).map(({ type, value }) => (type === "element" ? itemTag(value) : value));
  const count = stored.count[row], has = count === 1 ? "has" : "have";
  if (!isRules) {
    return [`Of the ${counted(data.baskets, "baskets")}, ${whole(count)} (${spellAt(row, "support")}) ${has} `, ...items("items"), "."];
  }
  const extra = Math.round(valuesOf("leverage")[row] * data.baskets);
  const difference = extra ? `, or about ${counted(Math.abs(extra), "baskets")} ${extra > 0 ? "more" : "fewer"} than if the sides were unrelated` : "";
  return [
    `Of the ${counted(stored.antecedent_count[row], "baskets")} with `, ...items("antecedent"),
    `, ${whole(count)} (${spellAt(row, "confidence")}) also ${has} `, ...items("consequent"),
    `. That is ${spellAt(row, "lift")} times the rate in all baskets (${spellAt(row, "consequent_support")})${difference}.`,
    stored.p_adjusted[row] > 0.05 ? " Among so many rules, chance could explain this one." : "",
  ];
}
