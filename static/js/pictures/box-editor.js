// Drawing, moving and resizing boxes on a picture, by pointer or by key.

import { el } from "../dom.js";
import { toast } from "../notices.js";
import { boxWords, clamp, inside, place, resized, sameBoxes } from "./boxes.js";

const HANDLES = ["n", "s", "w", "e", "nw", "ne", "sw", "se"];
const DRAG_PIXELS = { mouse: 4, pen: 6, touch: 10 };
const SMALLEST_PIXELS = 4;
const KEY_STEP = 0.025;
const FINEST_KEY_STEP = 0.002;

const drawn = (box) => ({ ...inside(box), source: "drawn" });

/** [start, size] along one axis, once a drag has moved the `low` or the `high` end. They may cross. */
function dragged(start, size, low, high, by, smallest) {
  const ends = [start + (low ? by : 0), start + size + (high ? by : 0)].map((end) => clamp(end, 0, 1));
  return [Math.min(...ends), Math.max(Math.abs(ends[1] - ends[0]), smallest)];
}

export class BoxEditor {
  boxes = [];
  /** Stands in while there are no boxes. It becomes one if it is moved or resized. */
  proposed = null;
  /** The place, among those on show, of the one that the keys act on. */
  chosen = -1;
  drag = null;

  /**
   * surface: where a drag may begin.  layer: lies exactly on the picture, and holds the boxes.
   * most: how many there can be. If 1, a new box replaces the old.  status: a live region.
   * onChange(byKey): the boxes changed.  onDraw(): they, or the choice among them, were drawn.
   * inView(): the part of the picture that is on the screen.
   */
  constructor(surface, layer, options) {
    Object.assign(this, { surface, layer, options });
    surface.addEventListener("pointerdown", (event) => this.press(event));
    surface.addEventListener("pointermove", (event) => this.move(event));
    surface.addEventListener("pointerup", (event) => this.release(event));
    surface.addEventListener("pointercancel", () => this.cancel());
    layer.addEventListener("focusin", ({ target }) => this.choose([...layer.children].indexOf(target)));
  }

  get enabled() {
    return this.surface.classList.contains("drawing");
  }

  set enabled(value) {
    this.cancel();
    this.surface.classList.toggle("drawing", value);
    this.choose(-1);
  }

  get onShow() {
    return this.boxes.length || !this.proposed ? this.boxes : [this.proposed];
  }

  show(boxes, proposed) {
    const { chosen, onShow: before } = this;
    Object.assign(this, { boxes, proposed });
    // A box from elsewhere can take the chosen one's place in the list, and must not get its keys.
    const found = chosen < 0 ? -1 : this.onShow.findIndex((box) => sameBoxes([box], [before[chosen]]));
    const index = found < 0 && this.onShow.length === before.length ? chosen : found;
    this.choose(index, { focus: index !== chosen && this.layer.contains(document.activeElement) });
  }

  choose(index, { focus = false } = {}) {
    this.chosen = index;
    this.draw();
    if (focus) (this.layer.children[index] ?? this.surface).focus({ preventScroll: true });
  }

  draw() {
    const { layer, onShow, enabled } = this;
    // A box that goes, or stops taking the focus, must not take the keys with it.
    const focused = [...layer.children].indexOf(document.activeElement);
    if (focused >= (enabled ? onShow.length : 0)) this.surface.focus({ preventScroll: true });
    while (layer.children.length > onShow.length) layer.lastChild.remove();
    while (layer.children.length < onShow.length) {
      layer.append(el("div", { class: "box", role: "img" }, ...HANDLES.map((edges) => el("span", { "data-edges": edges }))));
    }
    onShow.forEach((box, at) => {
      const node = layer.children[at];
      place(node, box);
      // The small lie on the large, so that each can be reached.
      node.style.zIndex = Math.round(1000 * (1 - Math.sqrt(box.width * box.height)));
      node.classList.toggle("proposed", box === this.proposed);
      node.classList.toggle("chosen", at === this.chosen);
      node.setAttribute("aria-label", `${box === this.proposed ? "Outline" : `Box ${at + 1}`}: ${boxWords(box)}`);
      if (enabled) node.tabIndex = 0;
      else node.removeAttribute("tabindex");
    });
    this.options.onDraw?.();
  }

  /** Puts `box` at a place among the boxes, or after them. */
  put(index, box) {
    this.boxes = this.boxes.toSpliced(index, 1, drawn(box));
    this.choose(index);
  }

  /** Where a new box goes among the others, or -1 if there is no room. */
  get nextPlace() {
    const { most } = this.options;
    return most === 1 ? 0 : this.boxes.length < most ? this.boxes.length : -1;
  }

  say(words) {
    this.options.status.textContent = words;
  }

  sayFull() {
    toast(`A picture can have at most ${this.options.most} boxes.`);
  }

  changed(words, byKey = false) {
    this.say(words);
    this.options.onChange?.(byKey);
  }

  spot({ clientX, clientY }) {
    const { left, top, width, height } = this.layer.getBoundingClientRect();
    return { x: (clientX - left) / width, y: (clientY - top) / height };
  }

  press(event) {
    // A second finger is a pinch.
    if (!event.isPrimary) return this.cancel();
    if (!this.enabled || event.button || !this.layer.offsetWidth) return;
    const index = [...this.layer.children].indexOf(event.target.closest(".box"));
    const from = this.spot(event);
    const [box, edges] = index < 0 ? [{ ...from, width: 0, height: 0 }, "se"] : [this.onShow[index], event.target.dataset.edges];
    this.drag = { start: event, from, box, edges, index, before: this.boxes, to: index < 0 ? this.nextPlace : index };
    this.surface.setPointerCapture(event.pointerId);
    // The press would otherwise move the focus, after this has.
    event.preventDefault();
    this.choose(index, { focus: true });
  }

  move(event) {
    if (this.drag?.start.pointerId !== event.pointerId) return;
    const { start, from, box, edges, before, to } = this.drag;
    const far = Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY);
    if (this.boxes === before && far < (DRAG_PIXELS[event.pointerType] ?? DRAG_PIXELS.mouse)) return;
    if (to < 0) return this.sayFull();
    const now = this.spot(event);
    const [across, down] = [now.x - from.x, now.y - from.y];
    if (!edges) return this.put(to, { ...box, x: box.x + across, y: box.y + down });
    const has = (edge) => edges.includes(edge);
    const [narrowest, lowest] = this.smallest;
    const [x, width] = dragged(box.x, box.width, has("w"), has("e"), across, narrowest);
    const [y, height] = dragged(box.y, box.height, has("n"), has("s"), down, lowest);
    this.put(to, { x, y, width, height });
    // A slip of the hand, or a drag beside the picture, draws nothing.
    this.drag.isSliver = this.drag.index < 0 && (width <= narrowest || height <= lowest);
  }

  release(event) {
    if (this.drag?.start.pointerId !== event.pointerId) return;
    const { before, isSliver, to } = this.drag;
    if (isSliver || this.boxes === before) return this.cancel();
    this.drag = null;
    this.choose(to, { focus: true });
    this.changed(boxWords(this.boxes[to]));
  }

  cancel() {
    const { before } = this.drag ?? {};
    this.drag = null;
    if (before) this.show(before, this.proposed);
  }

  get smallest() {
    return [SMALLEST_PIXELS / this.layer.offsetWidth, SMALLEST_PIXELS / this.layer.offsetHeight];
  }

  /** A box in the middle of the screen, for the keys to move. */
  add() {
    if (this.drag || !this.layer.offsetWidth) return;
    const view = this.options.inView();
    const box = drawn(resized(view, view.width / 4, view.height / 4));
    // A second would hide under the first, and stay behind when that is moved.
    const twin = this.boxes.findIndex((each) => sameBoxes([each], [box]));
    if (twin >= 0) return this.choose(twin, { focus: true });
    const index = this.nextPlace;
    if (index < 0) return this.sayFull();
    this.put(index, box);
    this.choose(index, { focus: true });
    this.changed(`Added a box, ${boxWords(this.boxes[index])}`, true);
  }

  remove() {
    if (!this.boxes[this.chosen] || this.drag) return;
    this.boxes = this.boxes.toSpliced(this.chosen, 1);
    this.choose(Math.min(this.chosen, this.boxes.length - 1), { focus: true });
    this.changed("Removed the box");
  }

  /** Moves the chosen box or, with Shift, resizes it. Gives whether there is one. */
  nudge({ key, shiftKey }) {
    const box = this.onShow[this.chosen];
    if (!box || this.drag) return Boolean(box);
    const [start, size, axis] = /Left|Right/.test(key) ? ["x", "width", 0] : ["y", "height", 1];
    // Steps are finer when zoomed in, and for a small box.
    const step = Math.min(KEY_STEP * (this.options.inView?.()[size] ?? 1), Math.max(box[size] / 8, FINEST_KEY_STEP));
    const by = /Left|Up/.test(key) ? -step : step;
    const change = shiftKey ? { [size]: Math.max(box[size] + by, this.smallest[axis]) } : { [start]: box[start] + by };
    this.put(this.chosen, { ...box, ...change });
    this.changed(boxWords(this.boxes[this.chosen]), true);
    return true;
  }
}
