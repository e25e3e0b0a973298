// Which of a grid's pictures have been on the screen: loaded, and in view for the most part.
// A close-up does not count, as its outline may be on the wrong thing.

import { $ } from "../dom.js";
import { isCloseUp } from "./outlines.js";
import { loadedFrames } from "./tile.js";

const LEAST_IN_VIEW = 0.8;

const overlap = (from, to, low, high) => Math.max(0, Math.min(to, high) - Math.max(from, low));

export class Seen {
  ids = new Set();
  /** When the first of them was seen, by `performance.now()`. */
  since = Infinity;

  /** `above` and `below` are the bars that can cover the grid. */
  constructor(root, { above, below }, onChange) {
    Object.assign(this, { root, above, below, onChange });
    let asked = false;
    const lookWhenPainted = () => {
      if (asked) return;
      asked = true;
      requestAnimationFrame(() => {
        asked = false;
        this.look();
      });
    };
    for (const name of ["scroll", "load", "close", "visibilitychange", "rearranged", "drawn"]) {
      document.addEventListener(name, lookWhenPainted, true);
    }
    for (const name of ["scroll", "resize"]) visualViewport.addEventListener(name, lookWhenPainted);
    new ResizeObserver(lookWhenPainted).observe(root);
  }

  has({ id }) {
    return this.ids.has(id);
  }

  add(ids) {
    const fresh = ids.filter((id) => !this.ids.has(id));
    if (!fresh.length) return;
    for (const id of fresh) this.ids.add(id);
    this.since = Math.min(this.since, performance.now());
    this.onChange();
  }

  clear() {
    this.ids.clear();
    this.since = Infinity;
  }

  look() {
    if (document.hidden || $("dialog[open]")) return;
    // The visual viewport is the part that is left after a pinch, or beside a phone's keyboard.
    const { offsetLeft, offsetTop, width, height } = visualViewport;
    const top = Math.max(offsetTop, this.above.getBoundingClientRect().bottom);
    const bottom = Math.min(offsetTop + height, this.below.getBoundingClientRect().top);
    const inView = (frame) => {
      const box = frame.getBoundingClientRect();
      const area = overlap(box.left, box.right, offsetLeft, offsetLeft + width) * overlap(box.top, box.bottom, top, bottom);
      return area > 0 && area >= LEAST_IN_VIEW * box.width * box.height;
    };
    const whole = loadedFrames(this.root).filter((frame) => !isCloseUp(frame));
    this.add(whole.filter(inView).map((frame) => frame.dataset.shot));
  }
}
