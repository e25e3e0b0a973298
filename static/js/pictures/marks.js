// The marks on some pictures. Subclasses say where they are kept.

import { serverTime } from "../clock.js";
import { around } from "./boxes.js";

const SHOTS_ON_A_TILE = 5;

export const shots = (image) => [image, ...(image.burst ?? [])];
export const shotsOnTile = (image) => shots(image).slice(0, image.onTile ?? SHOTS_ON_A_TILE);
export const alone = (image) => ({ ...image, burst: [] });

export class Marks extends EventTarget {
  /** image id → {image, label, made_at, boxes, byTile: it came from a mark on a whole burst's tile} */
  entries = new Map();
  /** image id → the boxes that it lost to another mark here. They come back with Match, so a slip costs nothing. */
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

  /**
   * Marks these pictures, never their bursts. A `label` of null takes the mark off.
   * boxesFor(image) gives its new boxes. Without it, a match keeps those that it has.
   */
  set(images, label, boxesFor) {
    this.setEach(label ? images : images.filter((image) => this.labelOf(image)), () => label, boxesFor);
  }

  /** The same with a label for each picture, still as one step. */
  setEach(given, labelFor, boxesFor) {
    if (!given.length) return;
    const made_at = serverTime();
    const changed = new Map();
    for (const { byTile, ...image } of given) {
      const [{ id }, label] = [image, labelFor(image)];
      const boxes = boxesFor?.(image) ?? (this.labelOf(image) === "relevant" ? undefined : this.dropped.get(id));
      if (boxesFor || label === "relevant") this.dropped.delete(id);
      else if (this.boxesOf(image).length) this.dropped.set(id, this.boxesOf(image));
      if (label === "relevant" && boxes) changed.set(id, { boxes, boxes_before: this.boxesOf(image) });
      const kept = label === "relevant" ? (boxes ?? this.ownBoxes(image)) : undefined;
      this.record(image, label, { made_at, byTile, boxes: kept });
    }
    this.keep(given, made_at, changed);
    this.redraw();
  }

  /** A box says that the picture matches. */
  setBoxes(image, boxes) {
    this.set([image], "relevant", () => boxes);
  }

  /** Makes each picture's proposed region its box. Gives those that had one. */
  accept(images) {
    const outlined = images.filter((image) => this.proposedFor(image));
    this.set(outlined, "relevant", ({ box }) => [{ ...box, source: "confirmed" }]);
    return outlined;
  }

  toggle(images, label) {
    this.set(images, images.every((image) => this.labelOf(image) === label) ? null : label);
  }

  record(image, label, how) {
    if (label) this.entries.set(image.id, { ...how, image: alone(image), label });
    else this.entries.delete(image.id);
  }

  /** Is given (images, made_at, image id → {boxes, boxes_before} where they changed). */
  keep() {}

  redraw() {
    this.dispatchEvent(new Event("change"));
  }
}
