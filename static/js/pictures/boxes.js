// The geometry of boxes: {x, y, width, height}, in fractions of the upright picture.

import { percent } from "../words.js";

export const WHOLE = { x: 0, y: 0, width: 1, height: 1 };
const SIDES = Object.keys(WHOLE);
const STEPS = 1e5;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const placeOf = (box) => Object.fromEntries(SIDES.map((name) => [name, box[name]]));

export const sameBoxes = (some = [], others = []) =>
  some.length === others.length &&
  some.every((box, at) => [...SIDES, "source"].every((name) => box[name] === others[at][name]));

/** Makes in `stored` the edit that led from `before` to `after`, as the server does. */
export function merged(stored, before, after) {
  if (sameBoxes(stored, before)) return after;
  const isIn = (boxes, box) => boxes.some((each) => SIDES.every((name) => Math.abs(each[name] - box[name]) < 0.1 / STEPS));
  const kept = stored.filter((box) => isIn(after, box) || !isIn(before, box));
  return [...kept, ...after.filter((box) => !isIn(before, box) && !isIn(stored, box))];
}

/** The nearest box of this size that lies in the picture, without a float's stray digits. */
export function inside({ x, y, width, height }) {
  const span = (start, size) => {
    const steps = clamp(Math.round(size * STEPS), 1, STEPS);
    return [clamp(Math.round(start * STEPS), 0, STEPS - steps) / STEPS, steps / STEPS];
  };
  [[x, width], [y, height]] = [span(x, width), span(y, height)];
  return { x, y, width, height };
}

/** The box of this size that has the same middle. */
export const resized = (box, width, height) =>
  inside({ x: box.x + (box.width - width) / 2, y: box.y + (box.height - height) / 2, width, height });

/** The smallest box that holds all of these. */
export function around(boxes) {
  const [x, y] = ["x", "y"].map((name) => Math.min(...boxes.map((box) => box[name])));
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  const bottom = Math.max(...boxes.map((box) => box.y + box.height));
  return { x, y, width: right - x, height: bottom - y };
}

export function holds(outer, inner) {
  const both = around([outer, inner]);
  return both.width + both.height < outer.width + outer.height + 4 / STEPS;
}

/** For the style sheet, which places a node by these. */
export function place(node, box) {
  for (const name of SIDES) node.style.setProperty(`--${name}`, box[name]);
}

export const boxWords = ({ x, y, width, height }) =>
  `${percent(width)} wide and ${percent(height)} high, ${percent(x)} from the left and ${percent(y)} from the top`;
