// The marks on some pictures. Subclasses say where they are kept.

import { serverTime } from "../clock.js";

const SHOTS_ON_A_TILE = 5;

export const shots = (image) => [image, ...(image.burst ?? [])];
export const shotsOnTile = (image) => shots(image).slice(0, SHOTS_ON_A_TILE);
export const alone = (image) => ({ ...image, burst: [] });

export class Marks extends EventTarget {
  /** image id → {image, label, made_at, byTile: it came from a mark on a whole burst's tile} */
  entries = new Map();

  entryOf(image) {
    return this.entries.get(image.id);
  }

  labelOf(image) {
    return this.entryOf(image)?.label ?? null;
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

  /** Marks these pictures, never their bursts. A `label` of null takes the mark off. */
  set(images, label) {
    const given = label ? images : images.filter((image) => this.labelOf(image));
    if (!given.length) return;
    const made_at = serverTime();
    for (const { byTile, ...image } of given) this.record(image, label, { made_at, byTile });
    this.keep(given, label, made_at);
    this.redraw();
  }

  toggle(images, label) {
    this.set(images, images.every((image) => this.labelOf(image) === label) ? null : label);
  }

  record(image, label, how) {
    if (label) this.entries.set(image.id, { ...how, image: alone(image), label });
    else this.entries.delete(image.id);
  }

  keep() {}

  redraw() {
    this.dispatchEvent(new Event("change"));
  }
}
