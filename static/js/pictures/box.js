// Drawing a box on a picture, by dragging or with the arrow keys.

import { $ } from "../dom.js";
import { onKeys } from "../keys.js";
import { toast } from "../notices.js";
import { percent } from "../words.js";
import { showUntilBack } from "./back.js";

const SMALLEST = 0.02;
const KEY_STEP = 0.025;

const dialog = $("#box");
const canvas = $("#box-canvas");
const picture = $("img", canvas);
let box, corner, finish;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function draw({ x, y, width, height }) {
  [width, height] = [clamp(width, SMALLEST, 1), clamp(height, SMALLEST, 1)];
  box = { x: clamp(x, 0, 1 - width), y: clamp(y, 0, 1 - height), width, height };
  for (const [name, value] of Object.entries(box)) canvas.style.setProperty(`--${name}`, value);
}

function spot({ clientX, clientY }) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return { x: clamp((clientX - left) / width, 0, 1), y: clamp((clientY - top) / height, 0, 1) };
}

const nudge = (place, size, by) => (event) => {
  const name = event.shiftKey ? size : place;
  draw({ ...box, [name]: box[name] + by * KEY_STEP });
  $("#box-place").textContent =
    `${percent(box.width)} wide and ${percent(box.height)} high, ` +
    `${percent(box.x)} from the left and ${percent(box.y)} from the top`;
};

function use() {
  if (canvas.classList.contains("waiting")) return;
  dialog.close();
  finish(box);
}

/** Calls `onChosen({x, y, width, height})`, in fractions of the picture, unless cancelled. */
export function chooseBox(url, onChosen) {
  finish = onChosen;
  canvas.classList.add("waiting");
  picture.src = url;
  draw({ x: 0.25, y: 0.25, width: 0.5, height: 0.5 });
  showUntilBack(dialog);
}

picture.addEventListener("load", () => {
  canvas.style.setProperty("--aspect", picture.naturalWidth / picture.naturalHeight);
  canvas.classList.remove("waiting");
});
picture.addEventListener("error", () => {
  dialog.close();
  toast("This picture is out of reach, so no part of it can be searched for.");
});
canvas.addEventListener("pointerdown", (event) => {
  corner = spot(event);
  canvas.setPointerCapture(event.pointerId);
});
canvas.addEventListener("pointermove", (event) => {
  if (!canvas.hasPointerCapture(event.pointerId)) return;
  const { x, y } = spot(event);
  const [width, height] = [Math.abs(x - corner.x), Math.abs(y - corner.y)];
  if (Math.max(width, height) < SMALLEST) return;
  draw({ x: Math.min(x, corner.x), y: Math.min(y, corner.y), width, height });
});
$("#box-use").addEventListener("click", use);
onKeys(dialog, {
  ArrowLeft: nudge("x", "width", -1),
  ArrowRight: nudge("x", "width", 1),
  ArrowUp: nudge("y", "height", -1),
  ArrowDown: nudge("y", "height", 1),
  Enter: use,
});
