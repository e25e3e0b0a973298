// One picture in a grid. Its size is set before the thumbnail arrives, so nothing jumps.

import { pictureUrl } from "../api.js";
import { $, $$, el, icon, iconButton } from "../dom.js";
import { onCollectionChange } from "../status.js";
import { LABELS, count, fileName, number } from "../words.js";
import { closeUpsAreOn } from "./close-ups.js";
import { shotAspect, spread, tileAspect, trueAspect } from "./layout.js";
import { shots, shotsOnTile } from "./marks.js";
import { drawOutlines, paintOutlines } from "./outlines.js";

const TOOLS = {
  relevant: "Match (Y)",
  irrelevant: "No match (N)",
  skip: "Skip (S)",
  cut: "Cut after this picture (C)",
  box: "Search for a part (P)",
  view: "View at full size (V)",
};
const LOADED_AT_ONCE = 60;

// The grid is one stop for Tab, and each of these has a key of its own.
const tool = (name) => iconButton(name, TOOLS[name], { "data-tool": name, tabindex: -1 });

function burstButton(image) {
  const [shown, size] = [shotsOnTile(image).length, shots(image).length];
  const text = shown < size ? `${shown} of ${number(size)}` : String(size);
  const words = `${text} shots: open this burst (B)`;
  const button = iconButton("burst", words, { class: "burst", "data-tool": "burst", tabindex: -1 });
  button.append(text);
  return button;
}

/** Puts a shot's picture in `frame`, which shows its name if it cannot be loaded. */
function framed(frame, shot, aspect, loading) {
  const picture = el("img", {
    alt: "",
    draggable: false,
    loading,
    src: pictureUrl(shot, "thumbnail"),
    "data-shape": aspect,
    onerror: () => frame.classList.add("absent"),
    onload() {
      frame.classList.remove("absent");
      paintOutlines(frame);
    },
  });
  picture.classList.toggle("whole", aspect !== trueAspect(shot));
  Object.assign(frame.dataset, { shot: shot.id, name: fileName(shot.path) });
  frame.style.setProperty("--shape", aspect);
  frame.append(picture);
  return frame;
}

/** The frames under `parent` whose pictures have loaded. Each has its image's id in `dataset.shot`. */
export const loadedFrames = (parent) =>
  $$("[data-shot] > img", parent)
    .filter((picture) => picture.complete && picture.naturalWidth)
    .map((picture) => picture.parentNode);

export function makeTile(image, index, { tools, caption, chance, extra, grouped }) {
  const shown = shotsOnTile(image);
  const isBurst = shown.length > 1;
  const face = el("button", { type: "button", class: "face", tabindex: -1 });
  // In a sorting's groups the frames stand side by side, each in its own shape.
  const fill = (frame, shot) => framed(frame, shot, shotAspect(grouped ? shot : image), index < LOADED_AT_ONCE ? "eager" : "lazy");
  if (isBurst) face.append(...shown.map((shot) => fill(el("span", { class: "shot" }), shot)));
  else fill(face, image);
  const tile = el(
    "li",
    { class: "tile", "data-id": image.id, "data-shots": isBurst ? shown.length : null },
    face,
    el("span", { class: "badge", "aria-hidden": true }),
    chance && el("span", { class: "chance", "aria-hidden": true }),
    caption && el("span", { class: "caption", "aria-hidden": true }),
    isBurst && burstButton(image),
    extra?.(),
    el("span", { class: "tools" }, ...tools.map(tool)),
  );
  tile.style.setProperty("--aspect", tileAspect(image));
  tile.style.setProperty("--spread", spread(image));
  return tile;
}

/** Where a burst's shots differ, each shows its own mark. */
function drawShotMarks(tile, image, marks, mixed) {
  $$(".shot", tile).forEach((frame, at) => {
    const label = mixed && marks.labelOf(shots(image)[at]);
    $(".sign", frame)?.remove();
    if (label) frame.append(el("span", { class: "sign", "data-mark": label }, icon(label)));
  });
}

export function drawMark(tile, image, { marks, toggles, caption, chance, words = LABELS }) {
  const mark = marks.markOf(image);
  drawShotMarks(tile, image, marks, mark === "mixed");
  $$("[data-shot]", tile).forEach((frame, at) => drawOutlines(frame, shots(image)[at], marks, closeUpsAreOn()));
  const face = $(".face", tile);
  const boxes = marks.boxesOf(image).length;
  const note = caption?.(image);
  const odds = !mark && chance?.(image);
  const burst = image.burst?.length && `burst of ${shots(image).length}`;
  const spoken = !(toggles && mark === "relevant") && words[mark];
  face.setAttribute("aria-label", [image.path, burst, note, odds?.full, spoken, boxes && count(boxes, "box", "boxes")].filter(Boolean).join(", "));
  if (caption) $(".caption", tile).textContent = note;
  if (chance) $(".chance", tile).textContent = odds?.short ?? "";
  if (tile.dataset.mark === (mark ?? "")) return;
  tile.dataset.mark = mark ?? "";
  if (toggles) face.setAttribute("aria-pressed", mark === "relevant");
  $(".badge", tile).replaceChildren(...(mark ? [icon(mark), el("span", {}, words[mark])] : []));
  for (const button of $$("[data-tool]", tile)) {
    const name = button.dataset.tool;
    if (name in LABELS) button.setAttribute("aria-pressed", name === mark);
  }
}

// The connection, or the folder, may be back.
onCollectionChange(() => {
  for (const picture of $$(".absent img")) Object.assign(picture, { loading: "eager", src: picture.src });
});

/** Puts thumbnails in the browser's cache before they are needed. */
export function fetchAhead(images) {
  for (const image of images) el("img", { fetchpriority: "low", src: pictureUrl(image, "thumbnail") });
}
