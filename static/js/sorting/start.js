// The home page's dialog that starts a search that sorts.

import { parameter } from "../address.js";
import { get, post, remove, searchUrl } from "../api.js";
import { $, $$, el, icon } from "../dom.js";
import { withKey } from "../once.js";
import { status, statusKnown } from "../status.js";
import { read, write } from "../storage.js";
import { classCount, count, matches, number, searchName } from "../words.js";
import { namesIn } from "./names.js";

const MOST_LISTED = 1000;
const FOLDERS_SHOWN = 30;
const DETECTED = { detected: "*" };

const dialog = $("#sort");
const form = $("#sort-form");
const fields = form.elements;
let folders = { items: [], total: 0 };
let starting = false;
/** Counts refusals, since a search that was taken away again must not be asked for by its old key. */
let refused = 0;

const here = () => parameter("folder");
const names = () => namesIn(fields.names.value);
const ticked = () => $$("#sort-searches :checked").map(({ value }) => value);

/** What each start says of itself, how many classes it gives, what it lacks, and what it asks of the server. */
const SOURCES = {
  names: {
    about: () =>
      status.model.text
        ? "The model reads the names and makes a first sorting, which you correct. You can also name classes as you go."
        : "You give the first pictures their classes, and it suggests the rest. You can also name classes as you go.",
    size: () => names().length,
    request: () => ({ classes: names() }),
  },
  examples: {
    about: () => "Next you browse the collection and point out a picture or two of each class. You can name the classes there too.",
    size: () => names().length,
    request: () => ({ classes: names() }),
    view: () => "examples",
  },
  folders: {
    about: () =>
      folders.total
        ? `Each subfolder of “${here() || status.folder}” is a class, and marks the pictures in it. The others are sorted, and you can review those that seem misfiled.`
        : `“${here() || status.folder}” has no subfolders.`,
    size: () => folders.total,
    lacks: () =>
      (!folders.total && "Open a folder that has subfolders, and start from there.") ||
      (folders.total > folders.items.length && `A search can have ${classCount(MOST_LISTED)} at most.`),
    request: () => (fields.namesOnly.checked ? { classes: folders.items.map(({ name }) => name) } : { from_folders: here() }),
    view: ({ pools }) => !pools.unlabelled && "review",
  },
  file: {
    about: () => "Each row marks a picture. The others are sorted, and you can review the labels that are probably wrong.",
    lacks: () => !fields.file.files.length && "Choose a file.",
    request: () => ({ classes: [] }),
    view: ({ id }) => (read(`${id}:imported`) ? "history" : "review"),
  },
  searches: {
    about: () => ($("#sort-searches input") ? "Each search becomes a class, and its marked matches are the first examples." : "No search has a marked match yet."),
    size: () => ticked().length,
    lacks: () => !ticked().length && "Tick the searches to start from.",
    request: () => ({ from_searches: ticked() }),
  },
};
const source = () => SOURCES[fields.from.value];

function draw() {
  for (const part of $$("[data-from]", form)) part.hidden = !part.dataset.from.split(" ").includes(fields.from.value);
  $("#sort-about").textContent = source().about();
  const size = source().size?.();
  $("#sort-count").textContent = size ? classCount(size) : "";
  $("#sort-error").textContent = "";
}

function drawFolders() {
  const chip = (...children) => el("li", { class: "chip" }, ...children);
  const more = folders.total - FOLDERS_SHOWN;
  $("#sort-folders").replaceChildren(
    ...folders.items.slice(0, FOLDERS_SHOWN).map(({ name }) => chip(icon("folder"), el("span", {}, name))),
    ...(more > 0 ? [chip(`${number(more)} more`)] : []),
  );
}

function drawSearches({ items }) {
  const choice = (search) =>
    el("label", { class: "check" },
      el("input", { type: "checkbox", value: search.id }), searchName(search), el("span", { class: "amount note" }, matches(search.pools.relevant)));
  $("#sort-searches").replaceChildren(...items.filter(({ classes, pools }) => !classes && pools.relevant).map(choice));
}

function drawDetected({ images, of }) {
  $("#sort-detected").hidden = !images || status.model.state === "none";
  const rest = images < of ? `, and leave out the ${count(of - images, "picture")} without one` : "";
  $("#sort-detected span").textContent = `Sort by what is in the detector’s boxes${rest}`;
}

async function open() {
  await statusKnown;
  $("#sort-scope").hidden = !here();
  $("#sort-scope span").textContent = `Sort only the pictures in “${here()}”`;
  draw();
  dialog.showModal();
  const [subfolders, searches] = await Promise.all([
    get("/folders", { parent: here(), limit: MOST_LISTED }),
    get("/sessions", { limit: MOST_LISTED }),
    post("/limits", DETECTED).then(drawDetected),
  ]);
  folders = subfolders;
  drawFolders();
  drawSearches(searches);
  draw();
}

/** A file that gives no label leaves no empty search behind. History reports on any rows that matched nothing. */
async function importInto(id, file) {
  try {
    const report = await post(`/sessions/${id}/labels/import?key=start`, file);
    const [first] = report.unmatched;
    if (!report.imported) throw Object.assign(new Error(`No row of ${file.name} marks a picture.${first ? ` Line ${first.line}: ${first.reason}` : ""}`), { refused: true });
    if (first) write(`${id}:imported`, { ...report, file: file.name });
  } catch (error) {
    if (error.refused) {
      refused++;
      await remove(`/sessions/${id}`);
    }
    throw error;
  }
}

async function start() {
  const { request, view, lacks } = source();
  if (lacks?.()) throw new Error(lacks());
  const limits = {
    ...(here() && fields.here.checked && { folder: here() }),
    ...(!$("#sort-detected").hidden && fields.detected.checked && DETECTED),
  };
  const scope = Object.keys(limits).length ? limits : null;
  const file = source() === SOURCES.file && fields.file.files[0];
  const search = await post("/sessions", withKey(`sort ${refused} ${file?.name}`, { ...request(), scope }));
  if (file) await importInto(search.id, file);
  location.assign(searchUrl(search.id, view?.(search)));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (starting) return;
  $("#sort-start").ariaDisabled = starting = true;
  await start().catch((error) => {
    $("#sort-start").ariaDisabled = starting = false;
    $("#sort-error").textContent = error.message;
  });
});
form.addEventListener("input", draw);
fields.names.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => key === "Enter" && (ctrlKey || metaKey) && form.requestSubmit());
$("#start-sorting").addEventListener("click", open);
