// One picture in a grid. Its size is set before the thumbnail arrives, so nothing jumps.

import { imageUrl } from "../api.js";
import { $, $$, el, icon, iconButton } from "../dom.js";
import { onCollectionChange } from "../status.js";
import { LABELS, count, fileName } from "../words.js";
import { tileAspect, trueAspect } from "./layout.js";
import { shots } from "./marks.js";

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
  const size = shots(image).length;
  const words = `Open this burst of ${count(size, "shot")} (B)`;
  const button = iconButton("burst", words, { class: "burst", "data-tool": "burst", tabindex: -1 });
  button.append(String(size));
  return size > 1 && button;
}

export function makeTile(image, index, { tools, caption }) {
  const picture = el("img", {
    alt: "",
    draggable: false,
    loading: index < LOADED_AT_ONCE ? "eager" : "lazy",
    src: imageUrl(image.id, "thumbnail"),
    onerror: () => face.classList.add("absent"),
    onload: () => face.classList.remove("absent"),
  });
  const name = fileName(image.path);
  const face = el("button", { type: "button", class: "face", tabindex: -1, "data-name": name }, picture);
  const aspect = tileAspect(image);
  picture.classList.toggle("whole", aspect !== trueAspect(image));
  const tile = el(
    "li",
    { class: "tile", "data-id": image.id },
    face,
    el("span", { class: "badge", "aria-hidden": true }),
    caption && el("span", { class: "caption", "aria-hidden": true }),
    burstButton(image),
    el("span", { class: "tools" }, ...tools.map(tool)),
  );
  tile.style.setProperty("--aspect", aspect);
  return tile;
}

export function drawMark(tile, image, mark, { toggles, caption, words = LABELS }) {
  const face = $(".face", tile);
  const note = caption?.(image);
  const burst = image.burst?.length && `burst of ${shots(image).length}`;
  const spoken = !(toggles && mark === "relevant") && words[mark];
  face.setAttribute("aria-label", [image.path, burst, note, spoken].filter(Boolean).join(", "));
  if (caption) $(".caption", tile).textContent = note;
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
  for (const { id } of images) el("img", { fetchpriority: "low", src: imageUrl(id, "thumbnail") });
}
