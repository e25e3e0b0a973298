// The dialog that adds, renames, merges and removes classes. Each change is a round that Undo takes back.

import { $, $$, el, iconButton } from "../dom.js";
import { onKeys, onPress } from "../keys.js";
import { classIn } from "../search/class-labels.js";
import { onSearch, search } from "../search/search.js";
import { classCount, count, number } from "../words.js";
import { changeClasses, classNamed, classes, nameOf, onClassesChange, tint } from "./classes.js";
import { counts, onCounts, recount } from "./counts.js";
import { namesIn, tidyName } from "./names.js";
import { pickClass } from "./picker.js";

const dialog = $("#classes");
const list = $("ul", dialog);
const adder = $("#add-class");
const outcome = $("#classes-outcome");
const undo = $("#classes-undo");
/** The rounds made in this opening of the dialog. Its Undo reaches no further. */
const made = new Set();
const listeners = [];
let changed = false;

/** Calls `listener` once the dialog has closed on any changes. */
export const onClassesEdited = (listener) => listeners.push(listener);
const tellIfClosed = () => changed && !dialog.open && listeners.forEach((listener) => listener());

function say(words, isError = false) {
  outcome.textContent = words;
  outcome.classList.toggle("error", isError);
}

async function change(what, words) {
  try {
    await changeClasses(what);
  } catch (error) {
    say(error.message, true);
    return false;
  }
  made.add(search.round_id);
  [changed, undo.hidden] = [true, false];
  say(words);
  tellIfClosed();
  return true;
}

function andItsMarks(label) {
  const { labelled } = counts.get(label) ?? {};
  return labelled ? ` and its ${count(labelled, "mark")}` : "";
}

async function rename(label, field) {
  const [old, name] = [classIn(label), tidyName(field.value)];
  const taken = classNamed(name);
  if (taken && taken !== label) say(`There is a class “${nameOf(taken)}” already. To join the two, choose Merge.`, true);
  else if (name && name !== old && (await change({ rename: { [old]: name } }, `Renamed “${old}” to “${name}”.`))) return;
  field.value = old;
}

function merge(label, anchor) {
  const name = classIn(label);
  pickClass({ anchor, title: `Merge “${name}” into`, except: label }, (into) =>
    change({ merge: { [name]: classIn(into) } }, `Merged “${name}” into “${nameOf(into)}”.`),
  );
}

function row(label) {
  const name = classIn(label);
  const field = el("input", { value: name, "aria-label": `Name of ${name}`, maxlength: list.dataset.longest, autocomplete: "off" });
  field.addEventListener("change", () => rename(label, field));
  field.addEventListener("keydown", ({ key }) => key === "Escape" && (field.value = name));
  const merger = el("button", { type: "button", class: "button quiet small", "aria-label": `Merge ${name} into another class`, onclick: () => merge(label, merger) }, "Merge");
  const remover = iconButton("irrelevant", `Remove ${name}`, { class: "button quiet round" });
  // The next row moves under the pointer, and must not take the second half of a double click.
  onPress(remover, () => change({ remove: [name] }, `Removed “${name}”${andItsMarks(label)}.`));
  return el("li", { "data-label": label }, tint(el("span", { class: "dot" }), label), field, el("span", { class: "note" }), merger, remover);
}

function drawCounts() {
  for (const item of list.children) {
    const { labelled } = counts.get(item.dataset.label) ?? {};
    $(".note", item).textContent = labelled == null ? "" : `${number(labelled)} marked`;
  }
}

/** Rows that stay are left alone, with whatever is being typed in them. The focus keeps its place. */
function draw() {
  const controls = () => $$("input, button", list);
  const at = controls().indexOf(document.activeElement);
  for (const item of [...list.children]) if (!classes.includes(item.dataset.label)) item.remove();
  classes.forEach((label, place) => {
    if (list.children[place]?.dataset.label !== label) list.insertBefore(row(label), list.children[place] ?? null);
  });
  while (list.children.length > classes.length) list.lastChild.remove();
  classes.forEach((label, place) => tint($(".dot", list.children[place]), label));
  for (const merger of $$(".small", list)) merger.disabled = classes.length < 2;
  if (at >= 0 && !list.contains(document.activeElement)) (controls()[at] ?? $("input", adder)).focus();
  drawCounts();
}

function open() {
  made.clear();
  [changed, undo.hidden] = [false, true];
  say("");
  draw();
  dialog.showModal();
}

adder.addEventListener("submit", async (event) => {
  event.preventDefault();
  const field = $("input", adder);
  const typed = field.value;
  const add = namesIn(typed).filter((name) => !classNamed(name));
  if (!add.length) return say(typed.trim() && "That class is there already.", true);
  field.value = "";
  if (await change({ add }, `Added ${add.length > 1 ? classCount(add.length) : `“${add[0]}”`}.`)) list.lastChild.scrollIntoView({ block: "nearest" });
  else field.value ||= typed;
});

function takeBack() {
  if (!undo.hidden) $("#undo").click();
}

dialog.addEventListener("close", tellIfClosed);
onPress(undo, takeBack);
onKeys(dialog, { "Control+z": ({ shiftKey }) => shiftKey || takeBack() });
onSearch("data", () => {
  if (made.has(search.redo_id)) say("");
  if (document.activeElement === undo && !made.has(search.round_id)) $("input", adder).focus();
  undo.hidden = !made.has(search.round_id);
});
onClassesChange(() => {
  if (dialog.open) draw();
  recount();
});
onCounts(drawCounts);
for (const button of $$("[data-opens=classes]")) button.addEventListener("click", () => search && open());
