// One picture of a grid at full size, with its facts. It is marked alone here, even a shot of a burst.

import { imageUrl } from "../api.js";
import { $, $$, el } from "../dom.js";
import { onKeys } from "../keys.js";
import { count, dateAndTime, fileName, number } from "../words.js";
import { showUntilBack } from "./back.js";
import { markButtons } from "./mark-buttons.js";
import { shots } from "./marks.js";
import { Zoom } from "./zoom.js";

const PREVIEW_SIDE = 2048;
const BROWSER_FORMATS = /\.(jpe?g|png|webp|avif)$/i;
const PAN_PIXELS = 80;
const SWIPE_PIXELS = 60;

const dialog = $("#viewer");
const stage = $("#viewer-stage");
const steps = $$("[data-step]", dialog);
let grid, shown, sharpest, touch;

export const viewing = () => ({ grid, image: shown });
const tileOnShow = () => grid.images[grid.cursor];
const isShown = ({ id }) => id === shown.id;

/** The shot before (`by` -1) or after (+1) the one on show, and its tile's place. */
function neighbour(by) {
  const all = grid.images.flatMap((image, place) => shots(image).map((shot) => ({ shot, place })));
  return all[all.findIndex(({ shot }) => isShown(shot)) + by];
}

const drawButtons = markButtons(dialog, () => ({ marks: grid.marks, images: [shown] }));
const zoom = new Zoom(stage, (zoomed) => {
  $("#viewer-zoom").setAttribute("aria-pressed", zoomed);
  const { path, width, height } = shown;
  const hasMore = Math.max(width, height) > PREVIEW_SIDE && BROWSER_FORMATS.test(path);
  if (zoomed && hasMore && sharpest.dataset.size !== "original") sharpen("original");
});

function picture(size) {
  const { id, path } = shown;
  const onerror = ({ target }) => target.replaceWith(el("p", { class: "note" }, "This picture is out of reach."));
  const onload = () => dialog.open && shown.id === id && grid.options.onViewed?.(shown);
  sharpest = el("img", { src: imageUrl(id, size), alt: path, draggable: false, "data-size": size, onerror, onload });
  return sharpest;
}

/** The picture on show stays until a sharper one has arrived, and for good if none does. */
function sharpen(size) {
  const better = picture(size);
  better.decode().then(() => sharpest === better && stage.replaceChildren(better), () => {});
}

function facts(image) {
  const { taken_at, width, height, copies, companions, missing } = image;
  const burst = shots(tileOnShow());
  return [
    `${number(grid.cursor + 1)} of ${number(grid.images.length)}`,
    [null, "skip"].includes(grid.marks.labelOf(image)) && grid.options.chance?.(image)?.full,
    burst.length > 1 && `Shot ${burst.findIndex(isShown) + 1} of ${burst.length} in this burst`,
    taken_at && `Taken ${dateAndTime(taken_at)}`,
    width && `${width} × ${height}`,
    copies?.length && count(copies.length, "other copy", "other copies"),
    companions?.length && `With ${companions.map(fileName).join(", ")}`,
    missing && "The file is missing",
  ].filter(Boolean).join(" · ");
}

function show(image) {
  shown = image;
  $("#viewer-path").textContent = image.path;
  $("#viewer-facts").textContent = facts(image);
  $("#viewer-original").href = imageUrl(image.id, "original");
  $("#viewer-original").download = fileName(image.path);
  stage.replaceChildren(picture("thumbnail"));
  sharpen("preview");
  zoom.to(1);
  drawButtons();
  grid.options.onShow?.(image);
  for (const button of steps) {
    const next = neighbour(Number(button.dataset.step));
    button.setAttribute("aria-disabled", !next);
    if (next) el("img", { fetchpriority: "low", src: imageUrl(next.shot.id, "preview") });
  }
}

export function step(by) {
  const next = neighbour(by);
  if (!next) return drawButtons();
  grid.moveTo(next.place, { focus: false });
  show(next.shot);
}

function mark(label) {
  if (!(label in (grid.options.words ?? { [label]: true }))) return;
  grid.marks.set([shown], label);
  if (label) step(1);
  else drawButtons();
}

function keep() {
  if ($("#viewer-keep").hidden) return;
  grid.act("keep", shown);
  step(1);
}

function leaveFor(action) {
  dialog.close();
  grid.act(action, shown);
}

export function openViewer(image, from) {
  grid = from;
  $(".mark-buttons", dialog).hidden = Boolean(grid.options.words);
  $("#viewer-keep").hidden = !grid.root.classList.contains("second-look");
  showUntilBack(dialog);
  show(image);
}

for (const button of steps) button.addEventListener("click", () => step(+button.dataset.step));
$("#viewer-zoom").addEventListener("click", () => zoom.toggle());
$("#viewer-close").addEventListener("click", () => dialog.close());
$("#viewer-keep").addEventListener("click", keep);
$("#viewer-like").addEventListener("click", () => leaveFor("like"));
$("#viewer-box").addEventListener("click", () => leaveFor("box"));
dialog.addEventListener("close", () => $("#box").open || grid.moveTo(grid.cursor));

// The grid may be given other pictures meanwhile.
document.addEventListener("rearranged", ({ target }) => {
  if (!dialog.open || target !== grid.root) return;
  if (!tileOnShow() || !shots(tileOnShow()).some(isShown)) dialog.close();
});

stage.addEventListener("touchstart", ({ touches }) => (touch = touches.length === 1 && touches[0]), { passive: true });
stage.addEventListener("touchend", ({ changedTouches: [end] }) => {
  if (!touch || zoom.scale > 1 || visualViewport.scale > 1) return;
  const [across, down] = [end.clientX - touch.clientX, end.clientY - touch.clientY];
  if (Math.abs(across) > Math.max(SWIPE_PIXELS, Math.abs(down))) step(-Math.sign(across));
});

const sideways = (by) => () => (zoom.scale > 1 ? stage.scrollBy(by * PAN_PIXELS, 0) : step(by));
onKeys(dialog, {
  ArrowLeft: sideways(-1),
  ArrowRight: sideways(1),
  " ": () => {
    grid.marks.toggle([shown], "relevant");
    drawButtons();
  },
  y: () => mark("relevant"),
  n: () => mark("irrelevant"),
  s: () => mark("skip"),
  Backspace: () => mark(null),
  k: keep,
  z: () => zoom.toggle(),
  "+": () => zoom.by(1.4),
  "=": () => zoom.by(1.4),
  "-": () => zoom.by(1 / 1.4),
  l: () => leaveFor("like"),
  p: () => leaveFor("box"),
  v: () => dialog.close(),
});
