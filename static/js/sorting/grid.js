// Pictures that are given classes: by number, by typing, from a list, or with a class in hand.

import { $, el, showText } from "../dom.js";
import { announce, toast } from "../notices.js";
import { Grid } from "../pictures/grid.js";
import { alone, shots, shotsOnTile } from "../pictures/marks.js";
import { openViewer } from "../pictures/viewer.js";
import { count, fileName, number } from "../words.js";
import { drawChips, inWords, shownOn } from "./chips.js";
import { classKeys } from "./class-keys.js";
import { current, nameOf, onClassesChange, tint, withClass } from "./classes.js";
import { offerPalette } from "./palette.js";
import { pickClass } from "./picker.js";
import { drawViewer } from "./viewer.js";

const MOVES = ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End", "Escape"];

const suggestion = (image) => current(image.suggested);
const naming = (images) => (images.length > 1 ? count(images.length, "picture") : fileName(images[0].path));

function entitle(button, words) {
  if (button) button.title = button.ariaLabel = words;
}

/**
 * Its images may have `suggested`, a label; `sureness`, from 0 to 1; and `likely`, more labels.
 * Beyond a Grid's options: seen: a Seen.  grouped: by suggestion.  onDrawn(tile, image).
 * beforeMarking(images).  showClass(label): what a click on a class beside the grid does instead.
 */
export class SortingGrid extends Grid {
  /** The label that a click gives, while one is in hand. */
  inHand = null;
  /** {node, heading, label, tiles} */
  groups = [];

  constructor(root, options) {
    const actions = { view: openViewer, burst: (image, grid) => grid.split(image), ...options.actions };
    super(root, { ...options, actions, tools: ["view"], words: {}, toggles: false, main: true, onShow: drawViewer });
    onClassesChange(() => this.draw());
    offerPalette(this);
  }

  show(images, how) {
    if (!this.options.grouped) return super.show(images, how);
    // The largest first, since the small ones then fill the last rows.
    const size = (group) => (suggestion(group[0]) ? group.flatMap(shots).length : 0);
    const grouped = [...Map.groupBy(images, suggestion).values()].sort((a, b) => size(b) - size(a)).flat();
    // The same tiles may fall into other groups, so they are always arranged anew.
    return super.show(grouped, { ...how, divider: true });
  }

  arrange() {
    if (!this.options.grouped) return super.arrange();
    const byLabel = Map.groupBy(this.tiles, (_, at) => suggestion(this.images[at]));
    this.groups = [...byLabel].map(([label, tiles]) => {
      const pictures = this.images.filter((image) => suggestion(image) === label).flatMap(shots).length;
      const heading = el("button", { type: "button", class: "group-name", tabindex: -1, title: "Give all of these a class" },
        el("span", { class: "name" }), el("span", { class: "note" }, pictures > 1 && number(pictures)));
      const node = el("div", { class: "group" }, (label || byLabel.size > 1) && el("h3", {}, heading), el("ul", {}, ...tiles));
      return { node, heading, label, tiles };
    });
    this.root.replaceChildren(...this.groups.map(({ node }) => node));
  }

  draw() {
    this.images.forEach((image, at) => this.drawTile(this.tiles[at], image));
    for (const { node, heading, label } of this.groups) {
      tint(node, current(label));
      showText($(".name", heading), current(label) ? `${nameOf(current(label))}?` : "No suggestion");
    }
  }

  drawTile(tile, image) {
    const { marks, caption, onDrawn } = this.options;
    const [all, note] = [shots(image), caption?.(image)];
    drawChips(tile, image, marks);
    tile.dataset.mark = current(marks.markOf(image)) ?? "";
    const said = new Set(shotsOnTile(image).map((shot) => inWords(shot, marks)));
    $(".face", tile).ariaLabel = [image.path, all.length > 1 && `${all.length} frames`, ...said, note].filter(Boolean).join(", ");
    if (caption) $(".caption", tile).textContent = note;
    entitle($("[data-tool=view]", tile), "View at full size (+)");
    entitle($("[data-tool=burst]", tile), `${all.length} frames: take them one by one (*)`);
    onDrawn?.(tile, image);
  }

  /** The frames of a trigger become a tile each. */
  split(image) {
    if (!image.burst?.length) return;
    const at = this.images.indexOf(image);
    const frames = shots(image).map((shot) => ({ ...alone(shot), likely: image.likely }));
    this.show(this.images.toSpliced(at, 1, ...frames)).then(() => this.moveTo(this.images.indexOf(frames[0])));
  }

  /** Marks these pictures, never their triggers. The label's class may be a new one. */
  give(images, label) {
    this.options.beforeMarking?.(images);
    withClass(label, (known) => this.marks.set(images, known));
    announce(`${naming(images)}: ${nameOf(label) ?? "unmarked"}`);
  }

  /** Makes marks of the labels that the pictures show, but only of those seen. Gives whether all were. */
  agree(images, labelOn = (image) => shownOn(image, this.marks).label) {
    this.options.seen.look();
    const labelled = images.filter(labelOn);
    const seen = labelled.filter((image) => this.options.seen.has(image));
    const changing = seen.filter((image) => this.marks.confirms || labelOn(image) !== current(this.marks.labelOf(image)));
    if (changing.length) this.options.beforeMarking?.(changing);
    this.marks.setEach(changing, labelOn);
    const unseen = labelled.length - seen.length;
    if (unseen) toast(`${count(unseen, "picture has", "pictures have")} not been on the screen, and ${unseen > 1 ? "were" : "was"} left alone.`);
    else if (!seen.length) toast("There is no suggestion to confirm. Press a class's number, or type its name.");
    if (seen.length) announce(`${naming(seen)}: ${seen.length > 1 ? "confirmed" : nameOf(labelOn(seen[0]))}`);
    return seen.length > 0 && !unseen;
  }

  moveOn() {
    this.moveTo(this.range[1]);
  }

  get reached() {
    return this.selected.flatMap((image) => this.reach(image));
  }

  /** Gives whether it could. A trigger whose frames all have marks of their own comes apart instead. */
  markSelected(label) {
    const { reached } = this;
    if (reached.length) this.give(reached, label);
    else this.act("burst");
    return reached.length > 0;
  }

  markAndMoveOn(label) {
    if (this.markSelected(label) && label) this.moveOn();
  }

  /** Asks which class these pictures are, and calls `onPick`. */
  ask(images, { anchor, typed }, onPick) {
    const [image] = images;
    const likely = [this.marks.labelOf(image), image.suggested, ...(image.likely ?? [])].map(current).filter(Boolean);
    const marked = images.some((each) => this.marks.labelOf(each));
    pickClass({ anchor, title: naming(images), image, typed, likely, marked }, onPick);
  }

  /** `movesOn` is for the keys. After a click, nothing scrolls away from under the pointer. */
  choose(typed, movesOn) {
    this.moveTo(this.cursor, { extend: true, scroll: movesOn });
    const asked = this.selected;
    this.ask(asked.flatMap(shotsOnTile), { anchor: this.tiles[this.cursor], typed }, (label) => {
      // Another tab may have moved the batch on while the list was open.
      if (this.selected[0]?.id !== asked[0].id || this.busy) return toast("The pictures changed meanwhile, so nothing was marked.");
      if (movesOn) return this.markAndMoveOn(label);
      if (this.markSelected(label)) this.moveTo(this.cursor, { scroll: false });
    });
  }

  click(event) {
    const group = this.groups.find(({ heading }) => heading.contains(event.target));
    const index = this.tiles.indexOf(group?.tiles[0] ?? event.target.closest(".tile"));
    if (this.busy || index < 0) return;
    if (!group && (event.shiftKey || event.target.closest("[data-tool]"))) return super.click(event);
    const [from, to] = this.range;
    // A heading speaks only for as much of its group as has been on the screen.
    if (group) this.anchor = index + Math.max(0, group.tiles.findLastIndex(({ dataset }) => this.options.seen.has(dataset)));
    if (group || index < from || index >= to) this.moveTo(index, { extend: Boolean(group), scroll: false });
    if (!this.inHand) return this.choose("", false);
    const isGiven = this.reached.every((image) => current(this.marks.labelOf(image)) === this.inHand);
    if (this.markSelected(isGiven ? null : this.inHand)) this.moveTo(this.cursor, { scroll: false });
  }

  /** From elsewhere on the page, a key first shows which picture it would mark. */
  onceInSight(action) {
    return (given) => (this.root.contains(document.activeElement) ? action(given) : this.moveTo(this.cursor));
  }

  keys() {
    const inherited = super.keys();
    const own = {
      ...classKeys({
        give: this.onceInSight((label) => this.markAndMoveOn(label)),
        agree: this.onceInSight(() => (!this.reached.length || this.agree(this.reached)) && this.moveOn()),
        choose: (typed) => this.choose(typed, true),
      }),
      "+": () => this.act("view"),
      "=": () => this.act("view"),
      "*": () => this.act("burst"),
    };
    const guarded = (action) => (event) => this.images.length && !this.busy && action(event);
    return {
      ...Object.fromEntries(MOVES.map((key) => [key, inherited[key]])),
      ...Object.fromEntries(Object.entries(own).map(([key, action]) => [key, guarded(action)])),
      "Control+a": inherited.a,
    };
  }
}
