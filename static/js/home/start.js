// The points that a search starts from: a phrase, examples, uploads and boxes, in any mix.

import { parameter } from "../address.js";
import { apiUrl, imageUrl, post, startSearch } from "../api.js";
import { $, el, iconButton, showText } from "../dom.js";
import { onKeys } from "../keys.js";
import { announce, notify, toast } from "../notices.js";
import { chooseBox } from "../pictures/box.js";
import { Marks } from "../pictures/marks.js";
import { status } from "../status.js";
import { fileName } from "../words.js";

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

function trayItem(picture, onRemove, ...tools) {
  const name = `${picture.box ? "part of " : ""}${picture.name}`;
  const removal = iconButton("irrelevant", `Remove ${name}`, { onclick: onRemove });
  return el("li", {}, cropped(picture), removal, ...tools);
}

function setPictures(next) {
  pictures = next;
  drawTray();
}

export function drawTray() {
  const picked = [...examples.entries.values()].map(({ image }) =>
    trayItem({ url: imageUrl(image.id, "thumbnail"), name: fileName(image.path) }, () =>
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
}

function canUsePictures() {
  if (!status?.pictures) toast("This collection's vectors were imported without a model, so it can only start from its own pictures.");
  return status?.pictures;
}

export function addBox({ id, path }) {
  if (!canUsePictures()) return;
  const picture = { source: { image: id }, url: imageUrl(id, "preview"), name: fileName(path) };
  chooseBox(picture.url, (box) => {
    const { naturalWidth, naturalHeight } = $("#box img");
    setPictures([...pictures, { ...picture, box, aspect: naturalWidth / naturalHeight || 1 }]);
    $("#tray-start").focus();
  });
}

export async function addUploads(files) {
  if (!canUsePictures()) return;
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
    await startSearch({ ...from, scope: folder ? { folder } : null });
  } catch (error) {
    starting = false;
    notify("start", null);
    throw error;
  } finally {
    clearTimeout(slow);
  }
}

export function start() {
  const text = phrase.value.trim();
  if (!text && $("#tray").hidden) return toast($("#ways").textContent);
  return begin({
    text: text || null,
    examples: [...examples.entries.keys()],
    uploads: pictures.filter(({ box }) => !box).map(({ source }) => source.upload),
    boxes: pictures.filter(({ box }) => box).map(({ source, box }) => ({ ...source, ...box })),
  });
}

export function showWaysToStart() {
  const { text, state, message } = status.model;
  const coming = state === "loading" && !text;
  phrase.disabled = !text;
  phrase.placeholder = text ? "Describe it: a red boat at dusk" : "Start from a picture";
  $("#add-picture").hidden = !status.pictures;
  $("#ways").textContent = [
    text ? "Describe it, pick examples below" : "Pick examples below",
    status.pictures ? ", or drop or paste a picture." : ".",
  ].join("");
  $("#explain-words").hidden = text || coming;
  $("#start-random").disabled = !status.images;
  const explained = $("#explain-words").getAttribute("aria-expanded") === "true";
  showText($("#words-help"), !text && explained && message);
}

examples.addEventListener("change", drawTray);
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
$("#explain-words").addEventListener("click", ({ target }) => {
  target.setAttribute("aria-expanded", target.getAttribute("aria-expanded") !== "true");
  showWaysToStart();
});
onKeys(document, { "/": () => phrase.focus() });
