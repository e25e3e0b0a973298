// Marks on a batch that is not yet submitted. They outlast a reload, and other tabs see them.
// Under them lie the labels that the server has for the same pictures, given elsewhere.

import { toast } from "../notices.js";
import { Marks, alone } from "../pictures/marks.js";
import { erase, onWrittenElsewhere, read, write } from "../storage.js";
import { markedLater } from "../words.js";
import { searchId } from "./search.js";

export class Draft extends Marks {
  /** image id → {label, made_at} */
  stored = new Map();

  constructor(name) {
    super();
    this.place = `${searchId}:draft:${name}`;
    this.restore();
    onWrittenElsewhere(this.place, () => this.restore());
  }

  get images() {
    return [...this.entries.values()].map(({ image }) => image);
  }

  entryOf(image) {
    return super.entryOf(image) ?? this.stored.get(image.id);
  }

  /** Taking off a stored label is a mark too: one with no label. */
  record(image, label, how) {
    if (label || !this.stored.has(image.id)) super.record(image, label, how);
    else this.entries.set(image.id, { ...how, image: alone(image), label });
  }

  restore() {
    this.entries = new Map(read(this.place) ?? []);
    this.redraw();
  }

  keep() {
    if (this.entries.size) write(this.place, [...this.entries]);
    else erase(this.place);
  }

  add(entries) {
    for (const entry of entries) this.entries.set(entry.image.id, entry);
    this.keep();
    this.redraw();
  }

  drop(ids) {
    if (ids.filter((id) => this.entries.delete(id)).length) this.keep();
    this.redraw();
  }

  /** Of two marks on a picture, the newer stands. */
  dropOlderThan(labels) {
    const newer = labels.filter(({ image, made_at }) => this.entries.get(image)?.made_at <= made_at);
    const overruled = newer.filter(({ image, label }) => this.entries.get(image).label !== label);
    if (overruled.length) toast(markedLater(overruled.length));
    this.drop(newer.map(({ image }) => image));
  }

  layOver(labels) {
    this.stored = new Map(labels.map((each) => [each.image, each]));
    this.redraw();
  }

  /** The outbox has these entries now. They stay on show until the next `layOver`. */
  handOver(entries) {
    for (const entry of entries) this.stored.set(entry.image.id, entry);
    this.drop(entries.map(({ image }) => image.id));
  }

  takeBack(entries) {
    for (const { image } of entries) this.stored.delete(image.id);
    this.add(entries);
  }
}
