// The marks on some pictures. Subclasses say where they are kept.

import { serverTime } from "../clock.js";
import { around, merged, sameBoxes } from "./boxes.js";

const SHOTS_ON_A_TILE = 5;

export const shots = (image) => [image, ...(image.burst ?? [])];
export const shotsOnTile = (image) => shots(image).slice(0, image.onTile ?? SHOTS_ON_A_TILE);
export const alone = (image) => ({ ...image, burst: [] });

export class Marks extends EventTarget {
  /**
   * image id → {image, label, made_at, boxes, byTile: it came from a mark on a whole burst's tile,
   * drawnOver: the mark before, while only drawing has made it a match}
   */
  entries = new Map();
  /** image id → its state as a match, until another mark here. Match brings the boxes back, so a slip costs nothing. */
  dropped = new Map();

  entryOf(image) {
    return this.entries.get(image.id);
  }

  labelOf(image) {
    return this.entryOf(image)?.label ?? null;
  }

  ownBoxes(image) {
    return this.entries.get(image.id)?.boxes;
  }

  boxesOf(image) {
    return this.ownBoxes(image) ?? [];
  }

  /** The stored boxes that a mark which is not yet sent lies over. */
  boxesUnder() {
    return [];
  }

  /** All that it takes to put a mark back. */
  stateOf(image) {
    const { byTile, drawnOver } = this.entries.get(image.id) ?? {};
    return { label: this.labelOf(image), boxes: this.boxesOf(image), under: this.boxesUnder(image), byTile, drawnOver };
  }

  /** The region that matched, until the person has given boxes or said that there is nothing. */
  proposedFor(image) {
    const open = [null, "relevant"].includes(this.labelOf(image)) && !this.boxesOf(image).length;
    return (open && image.box) || null;
  }

  /** What a zoom goes to, if anything. */
  regionOf(image) {
    const boxes = this.boxesOf(image);
    return boxes.length ? around(boxes) : this.proposedFor(image);
  }

  markedSingly(image) {
    return Boolean(this.labelOf(image)) && !this.entryOf(image).byTile;
  }

  /** The label that a tile's shots share, or "mixed". One that is not on the tile counts once marked. */
  markOf(image) {
    const counted = [...shotsOnTile(image), ...shots(image).filter((shot) => this.labelOf(shot))];
    const labels = new Set(counted.map((shot) => this.labelOf(shot)));
    return labels.size > 1 ? "mixed" : [...labels][0];
  }

  /** Marks these pictures, never their bursts. A `label` of null takes the mark off. A match keeps its boxes. */
  set(images, label) {
    this.setEach(label ? images : images.filter((image) => this.labelOf(image)), () => label);
  }

  /** The same with a label for each picture, still as one step. */
  setEach(images, labelFor) {
    this.change(images, (image, now) => {
      const [{ id, byTile }, label] = [image, labelFor(image)];
      const [was, is] = [now.label, label].map((each) => each === "relevant");
      if (was && !is) this.dropped.set(id, now);
      const lost = is && !was && this.dropped.get(id);
      return { ...(lost && this.regained(image, lost)), label, byTile };
    });
  }

  /** A box says that the picture matches. Where nothing else said so, the mark goes with the last box. */
  setBoxes(image, boxes) {
    this.change([image], (_, now) => {
      const drawnOver = now.label === "relevant" ? now.drawnOver : now;
      return { ...(drawnOver && !boxes.length ? drawnOver : { label: "relevant", drawnOver }), boxes };
    });
  }

  /** Makes each picture's proposed region its box. Gives those that had one. */
  accept(images) {
    const outlined = images.filter((image) => this.proposedFor(image));
    this.change(outlined, ({ box, byTile }) => ({ label: "relevant", byTile, boxes: [{ ...box, source: "confirmed" }] }));
    return outlined;
  }

  /** Reverses one change in what the mark holds now, so that boxes from elsewhere stay. Gives whether it could. */
  takeBackChange(image, { before, after }) {
    if (this.labelOf(image) !== after.label) return false;
    this.change([image], (_, now) => {
      if (before.label === "relevant" && now.label !== "relevant") return { ...before, ...this.regained(image, before) };
      const boxes = merged(now.boxes, after.boxes, before.boxes);
      return boxes.length ? { ...before, label: "relevant", boxes } : { ...before, boxes };
    });
    return true;
  }

  /** The boxes of an earlier state. While `regains`, the server knows better than this page which were dropped. */
  regained(image, { boxes, under }) {
    return { boxes: merged(this.boxesUnder(image), under, boxes), regains: this.dropped.has(image.id) };
  }

  /** markFor(image, its state) gives its new state, with `boxes` only to edit those. Each change is told as "marked". */
  change(images, markFor) {
    if (!images.length) return;
    const made_at = serverTime();
    const edits = new Map();
    for (const given of images) {
      const { byTile, ...image } = given;
      const before = this.stateOf(image);
      const { label, boxes, regains, under, ...how } = markFor(given, before);
      if (boxes) edits.set(image.id, { boxes, boxes_before: regains ? boxes : before.boxes, regains_boxes: regains });
      if (boxes || label === "relevant") this.dropped.delete(image.id);
      this.record(image, label, { ...how, made_at, boxes: label === "relevant" ? (boxes ?? this.ownBoxes(image)) : undefined });
      const after = this.stateOf(image);
      if (after.label === before.label && sameBoxes(after.boxes, before.boxes)) continue;
      this.dispatchEvent(new CustomEvent("marked", { detail: { id: image.id, before, after } }));
    }
    this.keep(images, made_at, edits);
    this.redraw();
  }

  toggle(images, label) {
    this.set(images, images.every((image) => this.labelOf(image) === label) ? null : label);
  }

  record(image, label, how) {
    if (label) this.entries.set(image.id, { ...how, image: alone(image), label });
    else this.entries.delete(image.id);
  }

  /** Is given (images, made_at, image id → {boxes, boxes_before, regains_boxes} where they were edited). */
  keep() {}

  redraw() {
    this.dispatchEvent(new Event("change"));
  }
}
