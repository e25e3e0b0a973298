// A list of the classes that opens beside a picture, and narrows as one types.

import { pictureUrl } from "../api.js";
import { $, el, icon } from "../dom.js";
import { classLabel } from "../search/class-labels.js";
import { NONE, NUMBERED, SKIP, classNamed, classes, classesToCome, keyOf, nameOf, tint } from "./classes.js";
import { meansNone, tidyName } from "./names.js";

const MARGIN = 8;
const [EXACT, START, START_OF_WORD, WITHIN, NO_MATCH] = [0, 1, 2, 3, 4];
// As in "red deer", "fox (red)", "river/lake" and "RiverLake", but not the end of "Cooper's".
const WORD_BREAK = /(?<=[^\p{L}\p{M}\p{N}'’])|(?<=\p{Ll})(?=\p{Lu})/gu;

const dialog = $("#picker");
const field = $("input", dialog);
const list = $("[role=listbox]", dialog);
const byTouch = matchMedia("(pointer: coarse)");
let request;
/** {label, node}, in the order shown */
let choices = [];
let active;

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").replace(/[\s_-]+/g, " ").trim().toLowerCase();

function closeness(label, typed) {
  const name = plain(nameOf(label));
  if (name.startsWith(typed)) return name === typed ? EXACT : START;
  if (!name.includes(typed)) return NO_MATCH;
  const beginsWord = ({ input, index }) => plain(input.slice(index)).startsWith(typed);
  return [...nameOf(label).matchAll(WORD_BREAK)].some(beginsWord) ? START_OF_WORD : WITHIN;
}

/** Whether a number key picks its class here. It types where a name starts with a digit. */
const keysPick = () => !field.value && request.hasKeys;

function choice(label, words = nameOf(label), sign = tint(el("span", { class: "dot" }), label)) {
  const key = keysPick() && keyOf(label);
  // The list may open under a finger that taps twice.
  const onclick = ({ detail }) => detail > 1 || pick(label);
  const node = el("li", { role: "option", "aria-selected": false, onclick, onpointermove: () => activate(made) },
    sign, el("span", { class: "name" }, words), key && el("kbd", { "aria-hidden": true }, key));
  const made = { label, node };
  return made;
}

function activate(one) {
  active?.node.setAttribute("aria-selected", false);
  active = one;
  active?.node.setAttribute("aria-selected", true);
  for (const owner of [field, list]) owner.setAttribute("aria-activedescendant", active?.node.id ?? "");
}

/** A short list keeps its order, so that the hand learns it. A long one starts with the likeliest. */
function offered(typed) {
  const all = classesToCome().filter((label) => label !== request.except);
  if (typed) return all.filter((label) => closeness(label, typed) < NO_MATCH).sort((a, b) => closeness(a, typed) - closeness(b, typed));
  return all.length > NUMBERED ? [...new Set([...request.likely.filter((label) => all.includes(label)), ...all])] : all;
}

function draw() {
  const [name, typed] = [tidyName(field.value), plain(field.value)];
  const found = offered(typed).map((label) => choice(label));
  const isNew = name && !request.except && !classNamed(name) && !meansNone(name);
  const fresh = isNew ? [choice(classLabel(name), `New class “${name}”`, icon("add"))] : [];
  const others = request.except ? [] : [choice(NONE, undefined, icon("irrelevant")), choice(SKIP, "Skip", icon("skip"))];
  if (request.marked && !name) others.push(choice(null, "Take the mark off", icon("undo")));
  choices = [...found, ...fresh, ...others];
  choices.forEach(({ node }, at) => (node.id = `choice-${at}`));
  const group = (kind, some) => el("ul", { role: "presentation", class: kind }, ...some.map(({ node }) => node));
  list.replaceChildren(group("found", found), group("always", [...fresh, ...others]));
  // Enter takes a class only if the letters begin one of its words: "ant" must not become "elephant".
  const begun = [...found, ...others].find(({ label }) => name && closeness(label, typed) < WITHIN);
  const named = found.find(({ label }) => label === classNamed(name));
  activate(name ? (named ?? begun ?? fresh[0] ?? found[0]) : choices.find(({ label }) => label && label === request.likely[0]));
}

/** Beside the anchor if there is room, and else below it. On a phone, the style sheet places it. */
function place(anchor) {
  const { left, right, top, bottom } = anchor.getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = dialog;
  const beside = [right + MARGIN, left - MARGIN - width].find((x) => x >= MARGIN && x + width <= innerWidth - MARGIN);
  const within = (at, room) => `${Math.max(MARGIN, Math.min(at, room - MARGIN))}px`;
  dialog.style.setProperty("--left-edge", within(beside ?? left, innerWidth - width));
  dialog.style.setProperty("--top-edge", within(beside == null ? bottom + MARGIN : top, innerHeight - height));
}

function pick(label) {
  dialog.close();
  request.onPick(label);
}

function step(by) {
  const from = active ? choices.indexOf(active) : by > 0 ? -1 : 0;
  activate(choices.at((from + by) % choices.length));
  active?.node.scrollIntoView({ block: "nearest" });
}

/**
 * Asks for a label, which may be of a class that is not there yet.
 * anchor: what it opens beside.  image: shown where the list may cover it.  typed: the first letter.
 * likely: labels, the likeliest first.  marked: there is a mark to take off.
 * except: only the existing classes are offered, and not this one.
 */
export function pickClass({ anchor, title, image, typed = "", likely = [], ...rest }, onPick) {
  const hasKeys = !rest.except && !classes.some((label) => /^[\d.]/.test(nameOf(label)));
  request = { ...rest, likely, hasKeys, onPick };
  $("#picker-title").textContent = title;
  $("#picker-picture").replaceChildren(...(image ? [el("img", { src: pictureUrl(image, "thumbnail"), alt: "" })] : []));
  field.value = typed;
  field.placeholder = rest.except ? "Type to find a class" : classes.length ? "Find or add a class" : "Name the first class";
  // A finger picks among a few classes sooner without the screen's keyboard.
  field.autofocus = Boolean(typed) || !byTouch.matches || !classes.length;
  list.autofocus = !field.autofocus;
  draw();
  dialog.showModal();
  field.setSelectionRange(typed.length, typed.length);
  place(anchor);
}

field.addEventListener("input", draw);
// The focus stays where it is, or the screen's keyboard would go and the list move under the finger.
list.addEventListener("mousedown", (event) => event.preventDefault());
dialog.addEventListener("keydown", (event) => {
  const { key, repeat, isComposing, target } = event;
  if (isComposing || target.matches("button")) return;
  const keyed = keysPick() && [...classes, NONE, SKIP].find((label) => keyOf(label) === key);
  if (key === "ArrowDown" || key === "ArrowUp") step(key === "ArrowDown" ? 1 : -1);
  else if (key !== "Enter" && !keyed) return;
  else if (!repeat && (keyed || active)) pick(keyed || active.label);
  event.preventDefault();
  // The page must not take the same press for its own.
  event.stopPropagation();
});
