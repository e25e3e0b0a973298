// The marks on some pictures. Subclasses say where they are kept.

/** A tile stands for its whole burst. */
export const shots = (image) => [image, ...(image.burst ?? [])];
export const alone = (image) => ({ ...image, burst: [] });

export class Marks extends EventTarget {
  /** image id → {image, label} */
  entries = new Map();

  labelOf(image) {
    return this.entries.get(image.id)?.label ?? null;
  }

  /** The label that a picture's whole burst shares, or "mixed". */
  markOf(image) {
    const labels = new Set(shots(image).map((shot) => this.labelOf(shot)));
    return labels.size > 1 ? "mixed" : [...labels][0];
  }

  /** A `label` of null takes the mark off. */
  set(images, label) {
    const changed = images.flatMap(shots).filter((shot) => this.labelOf(shot) !== label);
    if (!changed.length) return;
    for (const shot of changed) this.record(shot, label);
    this.keep(changed, label);
    this.redraw();
  }

  toggle(images, label) {
    this.set(images, images.every((image) => this.markOf(image) === label) ? null : label);
  }

  record(image, label) {
    if (label) this.entries.set(image.id, { image: alone(image), label });
    else this.entries.delete(image.id);
  }

  keep() {}

  redraw() {
    this.dispatchEvent(new Event("change"));
  }
}
