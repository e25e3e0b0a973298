// Importing a detector's boxes, and taking an import back.

import { get, newestOnly, post, remove } from "../api.js";
import { $, el, showLines, showText } from "../dom.js";
import { toast } from "../notices.js";
import { onCollectionChange, poll, status, statusKnown } from "../status.js";
import { count, dateAndTime, number, unbroken } from "../words.js";

const CATEGORIES_SHOWN = 12;

const form = $("#detector-form");
const report = $("#detector-report");
const boxes = (n) => count(n, "box", "boxes");

async function takeBack({ id, name }) {
  // Another tab may have been first.
  await remove(`/detections/${id}`).catch((error) => error.status === 404 || Promise.reject(error));
  report.hidden = true;
  toast(`The boxes of ${name} are gone. Import the file again to have them back.`);
  await showImports();
  form.elements.file.focus();
}

function item(each) {
  const about = `${boxes(each.boxes)} on ${count(each.images, "picture")}, confidence ${each.min_confidence} or more. ${unbroken(dateAndTime(each.created_at))}`;
  // The second half of a double click would land on the import that has moved up.
  const onclick = ({ detail }) => detail > 1 || takeBack(each);
  const button = { type: "button", class: "button small", "aria-label": `Take back ${each.name}`, onclick };
  return el("li", {}, el("strong", {}, each.name), el("span", { class: "note" }, about), el("button", button, "Take back"));
}

let drawn;
const showImports = newestOnly(
  () => Promise.all([get("/detections"), statusKnown]),
  ([{ imports, categories }]) => {
    $("#detector-no-model").hidden = status.model.state !== "none";
    const listed = categories.slice(0, CATEGORIES_SHOWN).map((each) => `${each.name} (${number(each.boxes)})`);
    if (categories.length > listed.length) listed.push(`and ${count(categories.length - listed.length, "more category", "more categories")}`);
    showText($("#detector-categories"), listed.length && `Boxes in use: ${listed.join(", ")}.`);
    // Drawing the list anew would take the focus from its buttons.
    if (drawn === (drawn = JSON.stringify(imports))) return;
    $("#detector-imports").hidden = !imports.length;
    $("#detector-imports").replaceChildren(...imports.map(item));
  },
);

function showReport(done) {
  const sentences = [
    `Imported ${boxes(done.boxes)} on ${count(done.images, "picture")}.`,
    done.empty && `${count(done.empty, "picture has", "pictures have")} none.`,
    done.below_floor && `${count(done.below_floor, "box is", "boxes are")} below the confidence of ${done.min_confidence}.`,
    done.unusable && `${count(done.unusable, "box is a crowd, has no category or lies outside its picture", "boxes are crowds, have no category or lie outside their picture")}.`,
    done.failed && `The detector could not read ${count(done.failed, "picture")}.`,
  ];
  report.hidden = false;
  $("p", report).textContent = sentences.filter(Boolean).join(" ");
  const lines = done.unmatched.map(({ path, reason }) => `${path}: ${reason}`);
  showLines($("details", report), `${count(done.unmatched_total, "path")} matched nothing`, lines, done.unmatched_total);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const button = $("button", form);
  if (button.ariaDisabled === "true") return;
  const { file, ...fields } = Object.fromEntries(new FormData(form));
  const query = new URLSearchParams(Object.entries({ ...fields, name: file.name }).filter(([, value]) => value));
  [button.ariaDisabled, button.textContent, report.hidden] = ["true", "Importing…", true];
  $("#detector-error").textContent = "";
  try {
    showReport(await post(`/detections?${query}`, file));
  } catch (error) {
    const outcome = error.refused ? "Nothing was imported." : "It is safe to import the file again.";
    $("#detector-error").textContent = `${error.message} ${outcome}`;
    if (error.message.includes("strip")) $("#detector-paths").open = true;
  }
  [button.ariaDisabled, button.textContent] = ["false", "Import"];
  await Promise.all([showImports(), poll()]);
});

onCollectionChange(showImports);
showImports();
