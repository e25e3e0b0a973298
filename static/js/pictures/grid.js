// Pictures that can be walked through, selected in ranges and marked, by pointer or by key.

import { $, $$, el } from "../dom.js";
import { onKeys } from "../keys.js";
import { announce, toast } from "../notices.js";
import { LABELS, count, fileName } from "../words.js";
import { offerCloseUps, setCloseUps, toggleCloseUps } from "./close-ups.js";
import { verticalNeighbour } from "./layout.js";
import { shots } from "./marks.js";
import { drawMark, loadedFrames, makeTile } from "./tile.js";

const PAINT_PATIENCE_MS = 250;
const identity = (image) => shots(image).map(({ id, version }) => [id, version]).join();

export class Grid {
  images = [];
  tiles = [];
  cursor = 0;
  anchor = 0;
  shown = 0;

  /**
   * marks: a Marks.  tools: the buttons on a tile.  caption(image): a line on a tile.
   * chance(image): its chance of matching in words, {short, full}, if it has one.
   * extra(): one more button for a tile.  onViewed(image): it was shown at full size.
   * onShow(image): the viewer has turned to it.
   * toggles: a click marks a match, instead of opening the picture.
   * actions: what the tools other than labels do, given (image, grid).
   * main: the keys reach this grid from anywhere on the page.
   */
  constructor(root, options) {
    Object.assign(this, { root, options, marks: options.marks });
    root.addEventListener("click", (event) => this.click(event));
    // A screen reader can move the focus by itself, and a key must mark the picture that has it.
    root.addEventListener("keydown", ({ target }) => {
      const index = this.tiles.indexOf(target.closest(".tile"));
      if (index >= 0 && index !== this.cursor) this.moveTo(index, { focus: false });
    });
    this.marks.addEventListener("change", () => this.draw());
    onKeys(root, this.keys());
    if (options.main) onKeys(document, this.keys());
  }

  get busy() {
    return this.root.getAttribute("aria-busy") === "true";
  }

  set busy(value) {
    this.root.setAttribute("aria-busy", value);
  }

  /** `divider` is {index, node}. With `whole`, the old pictures stay until the new can be drawn. */
  async show(images, { divider, whole, beforeSwap } = {}) {
    const turn = ++this.shown;
    const old = new Map(this.images.map((image, index) => [identity(image), this.tiles[index]]));
    const tiles = images.map(
      (image, index) => old.get(identity(image)) ?? makeTile(image, index, this.options),
    );
    if (whole) {
      const patience = new Promise((resolve) => setTimeout(resolve, PAINT_PATIENCE_MS));
      const decoded = Promise.allSettled(tiles.flatMap((tile) => $$("img", tile)).map((img) => img.decode()));
      await Promise.race([decoded, patience]);
      if (turn !== this.shown) return;
    }
    const hadFocus = this.root.contains(document.activeElement);
    const same = tiles.length === this.tiles.length && tiles.every((tile, at) => tile === this.tiles[at]);
    const stays = tiles.indexOf(this.tiles[this.cursor]);
    Object.assign(this, { images, tiles });
    beforeSwap?.();
    // Putting the same tiles back would swallow a click that is under way, and end a selection.
    if (!same || divider || $(".divider", this.root)) {
      this.arrange(divider);
      this.moveTo(Math.max(stays, 0), { focus: hadFocus, scroll: false });
    }
    this.busy = false;
    // An outline may be on the wrong thing, and what is passed over gets a label. So a batch comes whole.
    if (!same && this.options.main && this.options.toggles) setCloseUps(false);
    this.draw();
    if (!same) this.root.dispatchEvent(new Event("rearranged", { bubbles: true }));
  }

  arrange(divider) {
    const list = (tiles) =>
      tiles.length ? [el("ul", { "aria-label": this.root.dataset.name }, ...tiles)] : [];
    const split = divider?.index ?? this.tiles.length;
    this.root.replaceChildren(
      ...list(this.tiles.slice(0, split)),
      ...(divider ? [divider.node] : []),
      ...list(this.tiles.slice(split)),
    );
  }

  draw() {
    this.images.forEach((image, index) => drawMark(this.tiles[index], image, this.options));
    offerCloseUps(this);
    this.root.dispatchEvent(new Event("drawn", { bubbles: true }));
  }

  /** What a mark on this tile goes to: of a burst, the shots that it shows and that have no mark of their own. */
  reach(image) {
    if (!image.burst?.length) return [image];
    const loaded = loadedFrames(this.tiles[this.images.indexOf(image)]).map((frame) => frame.dataset.shot);
    return shots(image)
      .filter((shot) => loaded.includes(shot.id) && !this.marks.markedSingly(shot))
      .map((shot) => ({ ...shot, byTile: true }));
  }

  /** Marks the tiles of `images`, and gives whether it could. A lone burst that it cannot mark opens. */
  mark(images, label, { toggle = false } = {}) {
    const reached = images.flatMap((image) => this.reach(image));
    if (reached.length) this.marks[toggle ? "toggle" : "set"](reached, label);
    else if (images.length === 1) this.act("burst", images[0]);
    return reached.length > 0;
  }

  get range() {
    return [Math.min(this.anchor, this.cursor), Math.max(this.anchor, this.cursor) + 1];
  }

  get selected() {
    return this.images.slice(...this.range);
  }

  moveTo(index, { extend = false, focus = true, scroll = true } = {}) {
    this.cursor = Math.max(0, Math.min(index, this.tiles.length - 1));
    if (!extend) this.anchor = this.cursor;
    const [from, to] = this.range;
    this.tiles.forEach((tile, at) => {
      tile.classList.toggle("selected", to - from > 1 && at >= from && at < to);
      tile.firstChild.tabIndex = at === this.cursor ? 0 : -1;
    });
    if (to - from > 1) announce(`${count(to - from, "picture")} selected`);
    if (focus) this.tiles[this.cursor]?.firstChild.focus({ preventScroll: true });
    if (focus && scroll) this.tiles[this.cursor]?.scrollIntoView({ block: "nearest" });
  }

  click(event) {
    const index = this.tiles.indexOf(event.target.closest(".tile"));
    if (index < 0 || this.busy) return;
    const tool = event.target.closest("[data-tool]")?.dataset.tool;
    const [from, to] = this.range;
    if (event.shiftKey) {
      const mark = this.marks.markOf(this.images[this.anchor]);
      this.moveTo(index, { extend: true, scroll: false });
      if (!this.options.toggles) return;
      this.mark(this.selected, mark && mark !== "mixed" ? mark : "relevant");
      return this.moveTo(index, { scroll: false });
    }
    if (!(tool in LABELS) || index < from || index >= to) this.moveTo(index, { scroll: false });
    const action = tool ?? (this.options.toggles ? "relevant" : "view");
    if (action in LABELS) this.mark(this.selected, action, { toggle: true });
    else this.act(action);
  }

  act(name, image = this.images[this.cursor]) {
    this.options.actions[name]?.(image, this);
  }

  markAndMoveOn(label) {
    if (label && !(label in (this.options.words ?? LABELS))) return;
    const { selected } = this;
    if (!this.mark(selected, label)) return;
    const what = selected.length > 1 ? count(selected.length, "picture") : fileName(selected[0].path);
    announce(`${what}: ${(this.options.words ?? LABELS)[label] ?? "unmarked"}`);
    this.moveTo(label ? this.range[1] : this.cursor);
  }

  /** Marks the selected pictures as matches, each with its outline as its box. */
  acceptAndMoveOn() {
    const { length } = this.marks.accept(this.selected.flatMap((image) => this.reach(image)));
    if (!length) return toast("There is no outline to accept here. D draws a box.");
    announce(`Accepted ${count(length, "outline")}`);
    this.moveTo(this.range[1]);
  }

  keys() {
    const move = (where) => (event) => {
      // The first key only shows where the cursor is.
      const here = this.root.contains(document.activeElement);
      this.moveTo(here ? where() : this.cursor, { extend: event.shiftKey });
    };
    const keys = {
      ArrowLeft: move(() => this.cursor - 1),
      ArrowRight: move(() => this.cursor + 1),
      ArrowUp: move(() => verticalNeighbour(this.tiles, this.cursor, -1)),
      ArrowDown: move(() => verticalNeighbour(this.tiles, this.cursor, 1)),
      Home: move(() => 0),
      End: move(() => Infinity),
      Escape: () => this.moveTo(this.cursor, { focus: false }),
      a: () => {
        this.anchor = 0;
        this.moveTo(Infinity, { extend: true, scroll: false });
      },
      " ": () => {
        if (this.root.contains(document.activeElement)) this.mark(this.selected, "relevant", { toggle: true });
        else this.moveTo(this.cursor);
      },
      y: () => this.markAndMoveOn("relevant"),
      n: () => this.markAndMoveOn("irrelevant"),
      s: () => this.markAndMoveOn("skip"),
      Backspace: () => this.markAndMoveOn(null),
      Delete: () => this.markAndMoveOn(null),
      v: () => this.act("view"),
      b: () => this.act("burst"),
      c: () => this.act("cut"),
      k: () => this.act("keep"),
      l: () => this.act("like"),
      p: () => this.act("box"),
    };
    if (!this.options.words) {
      Object.assign(keys, { d: () => this.act("draw"), o: () => this.acceptAndMoveOn(), z: toggleCloseUps });
    }
    if (!this.options.toggles) keys.Enter = keys.v;
    const guarded = (action) => (event) => this.images.length && !this.busy && action(event);
    return Object.fromEntries(Object.entries(keys).map(([key, action]) => [key, guarded(action)]));
  }
}
