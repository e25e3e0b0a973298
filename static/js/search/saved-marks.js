// Marks that go to the server as they are made: in the results and the history.

import { sameBoxes } from "../pictures/boxes.js";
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
      const { boxes } = shot;
      if (label !== this.labelOf(shot) || !sameBoxes(boxes, this.boxesOf(shot))) this.record(shot, label, { boxes });
    }
  }

  async showStored(ids) {
    const stored = new Map((await storedLabels(ids)).map((each) => [each.image, each]));
    for (const id of ids) this.record({ id }, stored.get(id)?.label, { boxes: stored.get(id)?.boxes });
    this.redraw();
  }

  async keep(images, made_at, boxes) {
    const confirm = (image) => this.confirms && Boolean(this.labelOf(image));
    for (const image of images) this.confirmed[confirm(image) ? "add" : "delete"](image.id);
    const newBoxes = ({ id, version }) => boxes.has(id) && { boxes: boxes.get(id), version };
    try {
      await send(images.map((image) => ({ image: image.id, label: this.labelOf(image), made_at, confirm: confirm(image), ...newBoxes(image) })), "review");
    } catch (error) {
      for (const { id } of images) this.confirmed.delete(id);
      this.learn(images);
      this.redraw();
      throw error;
    }
    this.dispatchEvent(new Event("saved"));
  }
}
