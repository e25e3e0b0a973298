// Marks that go to the server as they are made: in the results and the history.

import { newestOnly } from "../api.js";
import { sameBoxes } from "../pictures/boxes.js";
import { Marks, shots } from "../pictures/marks.js";
import { afterMarks, send } from "./outbox.js";
import { onSearch, storedLabels } from "./search.js";

export class SavedMarks extends Marks {
  /** In a second look, a mark also says that it has been checked. */
  confirms = false;
  confirmed = new Set();
  listed = [];

  /** Shows what the server has now. */
  refresh = newestOnly(
    () => afterMarks(async () => [this.listed, await storedLabels(this.listed.map(({ id }) => id))]),
    ([listed, labels]) => {
      const stored = new Map(labels.map((each) => [each.image, each]));
      for (const shot of listed) this.take(shot, stored.get(shot.id));
      this.redraw();
    },
  );

  constructor() {
    super();
    for (const name of ["overruled", "elsewhere"]) onSearch(name, this.refresh);
  }

  /** Takes the labels that the server listed with these pictures. Fetch them through `afterMarks`. */
  learn(images) {
    this.listed = images.flatMap(shots);
    for (const shot of this.listed) this.take(shot, shot);
  }

  take(shot, { label = null, boxes } = {}) {
    if (label === this.labelOf(shot) && sameBoxes(boxes, this.boxesOf(shot))) return;
    this.dropped.delete(shot.id);
    this.record(shot, label, { boxes });
  }

  async keep(images, made_at, boxes) {
    const confirm = (image) => this.confirms && Boolean(this.labelOf(image));
    for (const image of images) this.confirmed[confirm(image) ? "add" : "delete"](image.id);
    const newBoxes = ({ id, version }) => boxes.has(id) && { ...boxes.get(id), version };
    try {
      await send(images.map((image) => ({ image: image.id, label: this.labelOf(image), made_at, confirm: confirm(image), ...newBoxes(image) })), "review");
    } catch (error) {
      for (const { id } of images) this.confirmed.delete(id);
      await this.refresh();
      throw error;
    }
    this.dispatchEvent(new Event("saved"));
  }
}
