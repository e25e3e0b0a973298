// The points that a search starts from: a phrase, examples, uploads and boxes, in any mix.

import { onAddressChange, parameter } from "../address.js";
import { apiUrl, pictureUrl, post, startSearch } from "../api.js";
import { $, el, iconButton, showText } from "../dom.js";
import { onKeys } from "../keys.js";
import { announce, notify, toast } from "../notices.js";
import "../offer.js";
import { withKey } from "../once.js";
import { chooseBox } from "../pictures/box.js";
import { Marks } from "../pictures/marks.js";
import { status, statusKnown } from "../status.js";
import { fileName, likeName } from "../words.js";
import { keepPicks, keptPicks } from "./picks.js";

const phrase = $("#phrase");
const onlyHere = $("#tray-scope input");
export const examples = new Marks();
/** Uploads and boxes: {source: {image} or {upload}, url, name, aspect, box?} */
let pictures = [];
let starting = false;

function cropped({ url, box, aspect }) {
  const frame = el("span", { class: box ? "crop boxed" : "crop" }, el("img", { src: url, alt: "" }));
  for (const [name, value] of Object.entries({ ...box, aspect })) {
    frame.style.setProperty(`--${name}`, value);
  }
  return frame;
}

const nameOf = ({ box, name }) => (box ? `part of ${name}` : name);
const pickedImages = () => [...examples.entries.values()].map(({ image }) => image);

function trayItem(picture, onRemove, ...tools) {
  const removal = iconButton("irrelevant", `Remove ${nameOf(picture)}`, { onclick: onRemove });
  return el("li", {}, cropped(picture), removal, ...tools);
}

function setPictures(next) {
  pictures = next;
  drawTray();
}

function drawTray() {
  const picked = pickedImages().map((image) =>
    trayItem({ url: pictureUrl(image, "thumbnail"), name: fileName(image.path) }, () =>
      examples.set([image], null),
    ),
  );
  const brought = pictures.map((picture) => {
    const swapFor = (...others) =>
      setPictures(pictures.flatMap((each) => (each === picture ? others : [each])));
    const onclick = () => chooseBox(picture.url, (box) => swapFor({ ...picture, box }));
    return trayItem(picture, () => swapFor(), iconButton("box", `Use a part of ${picture.name}`, { onclick }));
  });
  const items = [...picked, ...brought];
  $("#tray").hidden = !items.length;
  $("#tray ul").replaceChildren(...items);
  $("#tray-scope").hidden = !parameter("folder");
  $("#tray-start").textContent = items.length > 1 ? "Find more like these" : "Find more like this";
  keep();
}

function keep() {
  if (status && !starting) keepPicks({ images: pickedImages(), pictures, text: phrase.value, here: onlyHere.checked });
}

function restore() {
  const kept = keptPicks();
  if (!kept) return;
  if (status.model.text || status.model.state === "loading") phrase.value ||= kept.text;
  onlyHere.checked = kept.here;
  for (const image of kept.images) examples.record(image, "relevant");
  pictures = kept.pictures;
  examples.redraw();
}

async function canUsePictures() {
  await statusKnown;
  if (!status.pictures) toast("This collection's vectors were imported without a model, so it can only start from its own pictures.");
  return status.pictures;
}

export async function addBox({ id, path, version }) {
  if (!(await canUsePictures())) return;
  const picture = { source: { image: id }, url: pictureUrl({ id, version }, "preview"), name: fileName(path) };
  chooseBox(picture.url, (box) => {
    const { naturalWidth, naturalHeight } = $("#box img");
    setPictures([...pictures, { ...picture, box, aspect: naturalWidth / naturalHeight || 1 }]);
    $("#tray-start").focus();
  });
}

export async function addUploads(files) {
  if (!(await canUsePictures())) return;
  for (const file of files) {
    notify("upload", `Reading ${file.name}…`);
    try {
      const { id, width, height } = await post("/uploads", file);
      const picture = { source: { upload: id }, url: apiUrl(`/uploads/${id}`), name: file.name };
      setPictures([...pictures, { ...picture, aspect: width / height }]);
      announce(`Added ${file.name}`);
    } catch (error) {
      toast(`${file.name}: ${error.message}`);
    }
  }
  notify("upload", null);
}

async function begin(from) {
  if (starting) return;
  starting = true;
  const folder = onlyHere.checked && !$("#tray").hidden && parameter("folder");
  const slow = setTimeout(() => notify("start", "Starting the search…"), 400);
  try {
    await startSearch(withKey("start", { ...from, scope: folder ? { folder } : null }));
    keepPicks(null);
  } catch (error) {
    starting = false;
    notify("start", null);
    throw error;
  } finally {
    clearTimeout(slow);
  }
}

const invitation = () => (status.model.text ? "Describe it, or pick examples below" : "Pick examples below");

export function start() {
  const text = phrase.value.trim();
  const names = [...pickedImages().map(({ path }) => fileName(path)), ...pictures.map(nameOf)];
  if (!text && !names.length) return toast(`${invitation()}.`);
  return begin({
    name: text ? null : likeName(names),
    text: text || null,
    examples: [...examples.entries.keys()],
    uploads: pictures.filter(({ box }) => !box).map(({ source }) => source.upload),
    boxes: pictures.filter(({ box }) => box).map(({ source, box }) => ({ ...source, ...box })),
  });
}

const narrow = matchMedia("(max-width: 640px)");
narrow.addEventListener("change", () => status && showWaysToStart());

export function showWaysToStart() {
  const { text, state, message, offer } = status.model;
  phrase.readOnly = !text;
  phrase.placeholder = narrow.matches ? (text ? "Describe it" : "Pick examples") : invitation();
  $("#add-picture").hidden = !status.pictures;
  $("#explain-words").hidden = text || Boolean(offer);
  $("#start-random").disabled = !status.images;
  const explained = $("#explain-words").getAttribute("aria-expanded") === "true";
  const remedy = message ?? (state === "loading" && "The model is still loading. Words will work in a moment.");
  showText($("#words-help"), !text && !offer && explained && remedy);
}

function explainWords(open) {
  $("#explain-words").setAttribute("aria-expanded", open);
  if (status) showWaysToStart();
}

examples.addEventListener("change", drawTray);
onAddressChange(drawTray);
phrase.addEventListener("input", keep);
onlyHere.addEventListener("change", keep);
statusKnown.then(restore);
$("#start").addEventListener("submit", (event) => {
  event.preventDefault();
  start();
});
$("#start-random").addEventListener("click", () => begin({}));
$("#tray-clear").addEventListener("click", () => {
  examples.entries.clear();
  pictures = [];
  examples.redraw();
});
$("#explain-words").addEventListener("click", () => explainWords($("#words-help").hidden));
// Someone who tries to type where no model reads it learns why.
phrase.addEventListener("click", () => explainWords(phrase.readOnly));
phrase.addEventListener("keypress", ({ key }) => key === "Enter" || explainWords(phrase.readOnly));
onKeys(document, { "/": () => phrase.focus() });
