// The viewer's picture at its full resolution, fetched when someone zooms in.

import { cropUrl } from "../api.js";
import { el } from "../dom.js";
import { toast } from "../notices.js";
import { WHOLE, holds, place, resized } from "./boxes.js";

// A larger picture is more than a browser should hold, so it comes a part at a time.
const WHOLE_UP_TO = 8192;
const PART_SIDE = 4096;
const SETTLE_MS = 120;

export class FullResolution {
  /** The {box, density} of the sharpest that is on show. A density is in pixels along the whole picture's longer side. */
  has = null;
  fetching = false;

  /** `frame` holds the picture.  inView() gives the part on the screen.  onWhole(img) takes one that replaces the picture. */
  constructor(frame, inView, onWhole) {
    Object.assign(this, { frame, inView, onWhole });
  }

  show(image) {
    this.part?.remove();
    Object.assign(this, { image, has: null, failed: false, turn: {} });
  }

  /** The view has moved. */
  follow() {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.fetch(), SETTLE_MS);
  }

  /** The {box, side, density} to fetch, if the screen could show more than it has. */
  get wanted() {
    const { width, height } = this.frame.getBoundingClientRect();
    // An imported picture's size is unknown.
    const full = Math.max(this.image.width, this.image.height) || WHOLE_UP_TO;
    const onScreen = Math.max(width, height) * devicePixelRatio * visualViewport.scale;
    const [needed, view] = [Math.min(full, onScreen), this.inView()];
    const zoomed = !holds(view, WHOLE);
    const { naturalWidth, naturalHeight } = this.frame.firstElementChild;
    if (!zoomed || full <= Math.max(naturalWidth, naturalHeight) || this.failed || !width) return null;
    if (this.has && this.has.density >= needed && holds(this.has.box, view)) return null;
    if (full <= WHOLE_UP_TO) return { box: WHOLE, side: WHOLE_UP_TO, density: full };
    const longer = Math.max(width, height);
    const reach = Math.max(view.width * width, view.height * height) / longer;
    const density = Math.max(needed, Math.min(full, PART_SIDE / (1.5 * reach)));
    const side = Math.min(Math.max(PART_SIDE, Math.ceil(density * reach)), WHOLE_UP_TO);
    const size = (along, least) => Math.max(((side / density) * longer) / along, least);
    return { box: resized(view, size(width, view.width), size(height, view.height)), side, density };
  }

  /** One at a time, since each is a decoding of the whole file. */
  async fetch() {
    const { wanted, turn } = this;
    if (!wanted || this.fetching) return;
    const picture = el("img", { src: cropUrl(this.image, wanted.box, wanted.side), alt: "", draggable: false });
    this.frame.setAttribute("aria-busy", (this.fetching = true));
    const arrived = await picture.decode().then(() => true, () => false);
    this.frame.setAttribute("aria-busy", (this.fetching = false));
    if (turn === this.turn) {
      this.failed = !arrived;
      if (arrived) this.put(picture, wanted);
      else toast("The full resolution could not be fetched, so this is a smaller copy.");
    }
    this.follow();
  }

  put(picture, wanted) {
    this.has = wanted;
    if (wanted.box === WHOLE) return this.onWhole(picture);
    picture.className = "part";
    place(picture, wanted.box);
    this.part?.remove();
    this.part = this.frame.appendChild(picture);
  }
}
