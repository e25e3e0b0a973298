// Marks on a batch that is not yet submitted. They outlast a reload, and other tabs see them.
// Under them lie the labels that the server has for the same pictures, given elsewhere.

import { toast } from "../notices.js";
import { merged, sameBoxes } from "../pictures/boxes.js";
import { Marks, alone } from "../pictures/marks.js";
import { erase, onWrittenElsewhere, read, write } from "../storage.js";
import { markedLater } from "../words.js";
import { searchId } from "./search.js";

/** An entry's boxes, if it has any, once its edit is made in a stored label's. */
const boxesOver = (stored, { boxes, boxes_before = [] }) =>
  boxes && stored?.label === "relevant" ? merged(stored.boxes ?? [], boxes_before, boxes) : boxes;

export class Draft extends Marks {
  /** image id → {label, made_at, boxes} */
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

  /** Those that were drawn before the file was turned no longer count. */
  ownBoxes(image) {
    const entry = this.entries.get(image.id);
    return entry && entry.image.version === image.version ? boxesOver(this.stored.get(image.id), entry) : undefined;
  }

  /** A match that says nothing of boxes leaves the stored ones. */
  boxesOf(image) {
    const boxes = this.ownBoxes(image) ?? this.stored.get(image.id)?.boxes;
    return (this.labelOf(image) === "relevant" && boxes) || [];
  }

  boxesUnder(image) {
    return this.stored.get(image.id)?.boxes ?? [];
  }

  stateOf(image) {
    return { ...super.stateOf(image), untouched: !this.entries.has(image.id) };
  }

  /** Taking off a stored label is a mark too: one with no label. Going back to `untouched` is none. */
  record(image, label, { untouched, ...how }) {
    const boxes_before = this.boxesUnder(image);
    if (untouched && sameBoxes(how.boxes, boxes_before)) this.entries.delete(image.id);
    else if (label || !this.stored.has(image.id)) super.record(image, label, { ...how, boxes_before });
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

  /** Of two marks on a picture, the newer stands. A match does not overrule an edit of its boxes. */
  dropOlderThan(labels) {
    const editsBoxes = (each) => each.label === "relevant" && this.entries.get(each.image).boxes && !this.agreesWith(each.image, each);
    const newer = labels.filter((each) => this.entries.get(each.image)?.made_at <= each.made_at && !editsBoxes(each));
    const overruled = newer.filter((each) => !this.agreesWith(each.image, each));
    if (overruled.length) toast(markedLater(overruled.length));
    this.drop(newer.map(({ image }) => image));
  }

  /** Whether the entry for this id says nothing more than a label that the server has. */
  agreesWith(id, { label, boxes }) {
    const entry = this.entries.get(id) ?? {};
    return (entry.label ?? null) === label && sameBoxes(boxesOver({ label, boxes }, entry) ?? boxes, boxes);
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
