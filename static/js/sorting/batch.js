// A batch to sort. A picture that was seen and left alone takes the class suggested for it.

import { $, showText } from "../dom.js";
import { toast } from "../notices.js";
import { shots } from "../pictures/marks.js";
import { Batch } from "../search/batch.js";
import { classLabel, fromApi } from "../search/class-labels.js";
import { catchUp, search, storedLabels } from "../search/search.js";
import { count, number } from "../words.js";
import { NONE, SKIP, classesAdded, current, onClassesChange } from "./classes.js";
import { fitGroups } from "./fit.js";
import { SortingGrid } from "./grid.js";
import { offerSlipUndo } from "./slips.js";

const SHOTS_SHOWN = 6;

const suggestedFor = ({ suggestion, suggests_none }) => (suggestion ? classLabel(suggestion) : suggests_none ? NONE : null);

/** One tile: the frames of a trigger in their order, then any shots that look the same. */
function asTile({ frames = [], burst = [], alternatives = [], ...item }) {
  const all = new Map([...frames, item, ...burst].map((shot) => [shot.id, shot]));
  const [first, ...others] = [...all.values()].map((shot) => ({ ...shot, suggested: suggestedFor(shot) ?? suggestedFor(item) }));
  return { ...first, burst: others, onTile: Math.max(frames.length, SHOTS_SHOWN), likely: alternatives.map(classLabel) };
}

export class SortingBatch extends Batch {
  constructor(name, source) {
    super(name, { ...source, fetchBatch: async () => (await source.fetchBatch()).map(asTile) });
    this.grid.root.addEventListener("rearranged", () => this.fit());
    this.grid.options.beforeMarking = offerSlipUndo(this.grid, this.draft, () => this.followClasses());
    onClassesChange(() => this.followClasses());
  }

  makeGrid(root, options) {
    return new SortingGrid(root, { ...options, seen: this.seen, grouped: true });
  }

  restLabel(image) {
    return super.restLabel() === SKIP ? SKIP : current(image.suggested);
  }

  /** A suggestion that was corrected stays refused, also when the class of the correction is removed. */
  isOpen(shot) {
    const lostItsMark = this.draft.entries.get(shot.id)?.before;
    return !this.draft.labelOf(shot) && (lostItsMark || !current(shot.suggested));
  }

  /** A picture with no suggestion cannot be passed over. It is `open`, and stays unmarked like those unseen. */
  get sorted() {
    const { marked, passed, unseen } = super.sorted;
    const open = this.grid.images.flatMap(shots).filter((shot) => this.isOpen(shot));
    return { marked, passed: passed.filter((shot) => !this.isOpen(shot)), unseen: [...new Set([...unseen, ...open])], open };
  }

  /** Some frames of a trigger may have their labels already. */
  async gather(undone) {
    const { batch, labels } = await super.gather(undone);
    const labelled = batch.flatMap(shots).filter(({ label }) => label).map(({ id }) => id);
    return { batch, labels: [...labels, ...(await storedLabels(labelled))] };
  }

  /** Marks that are not yet submitted go along with their class, and back again if that is undone. */
  followClasses() {
    const entries = [...this.draft.entries.values()];
    const restored = entries.filter(({ movedIn }) => movedIn && movedIn === search.redo_id);
    const stale = entries.filter((entry) => !restored.includes(entry) && current(entry.label) !== entry.label);
    const moved = stale.map((before) => ({ ...before, label: current(before.label), before, movedIn: search.round_id }));
    this.draft.add([...restored.map(({ before }) => before), ...moved]);
    const lost = moved.filter(({ label }) => !label).length;
    if (lost) toast(`${count(lost, "mark was", "marks were")} of a class that is gone, and came off.`);
    return lost > 0;
  }

  fit() {
    fitGroups(this.grid.root, $("#submit-bar"));
  }

  draw() {
    const { marked, passed, unseen, open } = this.sorted;
    $("#tally").hidden = !this.grid.images.length;
    $("#tally-marked").textContent = marked.length ? `${number(marked.length)} marked.` : passed.length ? "No corrections." : "Nothing marked yet.";
    $("#tally-rest").hidden = !passed.length;
    $("#rest-count").textContent = number(passed.length);
    $("#rest-kind").textContent = " left alone";
    const kind = open.length ? "" : "unseen ";
    showText($("#tally-unseen"), unseen.length && `${count(unseen.length, `${kind}stays`, `${kind}stay`)} unmarked.`);
    $("#submit").disabled = !this.hasWork;
  }

  whyNotYet() {
    return !this.hasWork && this.sorted.open.length ? "Give a picture a class first." : super.whyNotYet();
  }

  async submit() {
    await classesAdded();
    try {
      await super.submit();
    } catch (refusal) {
      // Another device may have removed a class.
      await catchUp();
      if (!this.followClasses()) throw refusal;
    }
  }

  afterUndo({ undone = [], redone = [], source }) {
    if (source === "classes") return;
    // What was only confirmed comes back as a suggestion.
    const wasConfirmed = ({ image, label }) => label !== SKIP && this.submitted.has(image.id) && !this.submitted.get(image.id);
    const suggestedAgain = (each) => (wasConfirmed(each) ? { ...each, image: { ...each.image, suggested: each.label } } : each);
    return super.afterUndo({ undone: undone.map(fromApi).map(suggestedAgain), redone: redone.map(fromApi), source });
  }
}
