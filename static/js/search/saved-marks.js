// Marks that go to the server as they are made: in the results and the history.

import { Marks, shots } from "../pictures/marks.js";
import { send } from "./outbox.js";
import { onSearch, storedLabels } from "./search.js";

export class SavedMarks extends Marks {
  /** In a second look, a mark also says that it has been checked. */
  confirms = false;
  confirmed = new Set();

  constructor() {
    super();
    onSearch("overruled", (ids) => this.showStored(ids));
  }

  /** Takes the labels that the server listed with these pictures. */
  learn(images) {
    for (const shot of images.flatMap(shots)) {
      const label = shot.label ?? null;
      if (label !== this.labelOf(shot)) this.record(shot, label);
    }
  }

  async showStored(ids) {
    const stored = new Map((await storedLabels(ids)).map(({ image, label }) => [image, label]));
    for (const id of ids) this.record({ id }, stored.get(id));
    this.redraw();
  }

  async keep(images, label, made_at) {
    const confirm = this.confirms && Boolean(label);
    for (const { id } of images) this.confirmed[confirm ? "add" : "delete"](id);
    try {
      await send(images.map(({ id }) => ({ image: id, label, made_at, confirm })), "review");
    } catch (error) {
      for (const { id } of images) this.confirmed.delete(id);
      this.learn(images);
      this.redraw();
      throw error;
    }
    this.dispatchEvent(new Event("saved"));
  }
}
