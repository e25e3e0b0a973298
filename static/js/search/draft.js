// Marks on a batch that is not yet submitted. They outlast a reload, and other tabs see them.

import { Marks } from "../pictures/marks.js";
import { erase, onWrittenElsewhere, read, write } from "../storage.js";
import { searchId } from "./search.js";

export class Draft extends Marks {
  constructor(name) {
    super();
    this.place = `${searchId}:draft:${name}`;
    this.restore();
    onWrittenElsewhere(this.place, () => this.restore());
  }

  get images() {
    return [...this.entries.values()].map(({ image }) => image);
  }

  restore() {
    this.entries = new Map(read(this.place) ?? []);
    this.redraw();
  }

  keep() {
    if (this.entries.size) write(this.place, [...this.entries]);
    else this.handOver();
  }

  /** The outbox has them now. They stay on show until `restore`. */
  handOver() {
    erase(this.place);
  }
}
