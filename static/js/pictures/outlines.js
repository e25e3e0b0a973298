// On a tile: the region that matched, or the boxes that a person gave, and a close-up of them.
//
// Each is an SVG in the picture's own coordinates, fitted to its frame as the picture is.

import { cropUrl } from "../api.js";
import { $, el, svg } from "../dom.js";
import { around, placeOf, resized } from "./boxes.js";

const MARGIN = 1.25;
const FEWEST_PIXELS = 64;
const THUMBNAIL_SIDE = 480;
const CLOSE_UP_SIDE = 720;
// A browser has six connections to a server, and marks must not wait behind pictures.
const FETCHED_AT_ONCE = 3;

/** frame → {image, boxes, proposed, closeUp} */
const wanted = new WeakMap();
/** frame → what is drawn in it, as text */
const painted = new WeakMap();
/** A close-up on the screen → the function that sharpens it */
const blurred = new Map();
const sharpeners = new WeakMap();
let fetching = 0;

const watcher = new IntersectionObserver(
  (changes) => {
    for (const { target, isIntersecting } of changes) {
      if (isIntersecting) blurred.set(target, sharpeners.get(target));
      else blurred.delete(target);
      if (!target.isConnected) watcher.unobserve(target);
    }
    sharpenNext();
  },
  { rootMargin: "200px" },
);

function sharpenNext() {
  for (const [closeUp, sharpen] of blurred) {
    if (fetching === FETCHED_AT_ONCE) return;
    blurred.delete(closeUp);
    watcher.unobserve(closeUp);
    fetching += 1;
    sharpen().finally(() => {
      fetching -= 1;
      sharpenNext();
    });
  }
}

const scaled = ({ x, y, width, height }, [across, down]) =>
  ({ x: x * across, y: y * down, width: width * across, height: height * down });

function shapes({ boxes, proposed }, size) {
  const outline = (box) =>
    svg("g", { class: proposed ? "proposed" : "given" }, svg("rect", scaled(box, size)), svg("rect", scaled(box, size)));
  return (proposed ? [proposed] : boxes).map(outline);
}

/** The region with a margin, in the frame's shape as far as the picture has room. */
function closeUpBox(region, image, [across, down], shape) {
  const least = (FEWEST_PIXELS * across) / (image.width ?? across);
  const width = Math.max(MARGIN * region.width * across, MARGIN * region.height * down * shape, least);
  return resized(region, width / across, width / shape / down);
}

function makeCloseUp(state, region, picture, size) {
  const { image } = state;
  const shape = picture.closest(".squares") ? 1 : Number(picture.dataset.shape);
  const box = closeUpBox(region, image, size, shape);
  const layer = (href, where) => svg("image", { href, preserveAspectRatio: "none", ...scaled(where, size) });
  const rough = layer(picture.src, { x: 0, y: 0, width: 1, height: 1 });
  const viewBox = Object.values(scaled(box, size)).join(" ");
  const closeUp = svg("svg", { class: "close-up", viewBox, "aria-hidden": true }, rough, ...shapes(state, size));
  if (Math.max(...size) < THUMBNAIL_SIDE || image.missing) return closeUp;
  const src = cropUrl(image, box, CLOSE_UP_SIDE);
  // If it fails, the enlarged thumbnail stays.
  sharpeners.set(closeUp, () => el("img", { src }).decode().then(() => rough.after(layer(src, box)), () => {}));
  watcher.observe(closeUp);
  return closeUp;
}

/** Where a frame cuts its picture, it keeps the side that the region is on. */
function alignment({ x, y, width, height }) {
  const side = (middle) => (middle < 0.38 ? 0 : middle > 0.62 ? 2 : 1);
  return [side(x + width / 2), side(y + height / 2)];
}

/** Call it again when the frame's picture has loaded. */
export function paintOutlines(frame) {
  const [state, picture] = [wanted.get(frame), $(":scope > img", frame)];
  const size = [picture.naturalWidth, picture.naturalHeight];
  if (!state || !size[0]) return;
  const all = (state.proposed ? [state.proposed] : state.boxes).map(placeOf);
  const text = all.length ? JSON.stringify([all, Boolean(state.proposed), state.closeUp]) : undefined;
  if (painted.get(frame) === text) return;
  painted.set(frame, text);
  for (const old of frame.querySelectorAll(":scope > :is(.outlines, .close-up)")) old.remove();
  frame.classList.toggle("near", isCloseUp(frame));
  picture.style.objectPosition = "";
  if (!text) return;
  const region = around(all);
  const cut = picture.closest(".squares") || !picture.matches(".whole");
  const [across, down] = cut ? alignment(region) : [1, 1];
  const names = ["Min", "Mid", "Max"];
  picture.style.objectPosition = `${50 * across}% ${50 * down}%`;
  const fit = `x${names[across]}Y${names[down]} ${cut ? "slice" : "meet"}`;
  const attributes = { class: "outlines", viewBox: `0 0 ${size.join(" ")}`, preserveAspectRatio: fit, "aria-hidden": true };
  picture.after(svg("svg", attributes, ...shapes(state, size)));
  if (state.closeUp) picture.before(makeCloseUp(state, region, picture, size));
}

/** Whether the frame shows only a part of its picture, or will as soon as that has loaded. */
export function isCloseUp(frame) {
  const { closeUp, proposed, boxes } = wanted.get(frame) ?? {};
  return Boolean(closeUp && (proposed || boxes.length));
}

export function drawOutlines(frame, image, marks, closeUp) {
  wanted.set(frame, { image, boxes: marks.boxesOf(image), proposed: marks.proposedFor(image), closeUp });
  paintOutlines(frame);
}
