// Marks that go to the server as they are made: in the results and the history.

import { Marks, shots } from "../pictures/marks.js";
import { send } from "./outbox.js";

export class SavedMarks extends Marks {
  /** Takes the labels that the server listed with these pictures. */
  learn(images) {
    for (const shot of images.flatMap(shots)) this.record(shot, shot.label ?? null);
  }

  async keep(images, label) {
    try {
      await send(images.map(({ id }) => ({ image: id, label })));
    } catch (error) {
      this.learn(images);
      this.redraw();
      throw error;
    }
    this.dispatchEvent(new Event("saved"));
  }
}
