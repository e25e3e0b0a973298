// What is wrong with a setting, in the dialog's own words, beside its field and in view.

import { $, $$ } from "../dom.js";

const form = $("#settings-form");
const note = $("#settings-error");
const foot = $(".sheet-foot", form);

const fieldNamed = (name) => form.elements.namedItem(name);
const titleOf = (field) => field.labels[0].firstChild.textContent.trim();
const exactly = (text) => Number(text).toLocaleString(undefined, { maximumFractionDigits: 9 });

/** What a field takes, for those that do not take any text. */
export function takenBy({ type, step, min, max, dataset }) {
  if (type === "date") return "Give a whole date, or leave it empty.";
  if (type !== "number") return dataset.takes;
  const range = max ? `from ${exactly(min)} to ${exactly(max)}` : `from ${exactly(min)} up`;
  return `Give a ${step === "any" ? "" : "whole "}number ${range}.`;
}

export function clearError() {
  for (const field of $$("[aria-invalid]", form)) field.removeAttribute("aria-invalid");
  note.textContent = "";
  foot.prepend(note);
}

/** Without a field, it shows above the buttons, which are always in view. */
export function showError(field, words) {
  clearError();
  note.textContent = words;
  if (!field) return;
  field.setAttribute("aria-invalid", true);
  field.after(note);
  field.closest("details")?.setAttribute("open", "");
  field.focus({ preventScroll: true });
  note.scrollIntoView({ block: "center" });
}

/** The field that a plain sentence is about, going by the first of these words in it. */
function fieldMentioned(sentence) {
  const date = fieldNamed("taken_from").value ? "taken_from" : "taken_to";
  const names = {
    folder: "folder", taken: date, list: "paths", model: "text", phrase: "text",
    camera: "camera", rating: "min_rating", keyword: "keyword", place: "near",
  };
  const [word] = sentence.match(new RegExp(`\\b(${Object.keys(names).join("|")})(?![a-z])`)) ?? [];
  return fieldNamed(names[word]);
}

/** The server answers with a plain sentence, or with "field: message." in the API's own names. */
export function showRefusal({ message, status }) {
  if (status !== 409 && status !== 422) return showError(null, message);
  const [, place = "", fault = message] = message.match(/^(\S+): (.*?\.)(?= \S+: |$)/s) ?? [];
  const named = place.split(".").map(fieldNamed).findLast(Boolean);
  if (named) return showError(named, takenBy(named) ?? fault);
  const words = fault.replace(/\btaken_(from|to)\b/g, (name) => `“${titleOf(fieldNamed(name))}”`);
  showError(fieldMentioned(fault), words);
}

form.addEventListener("input", ({ target }) => target.hasAttribute("aria-invalid") && clearError());
