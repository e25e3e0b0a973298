// A batch to mark and submit, for teaching or for an audit.

import { serverTime } from "../clock.js";
import { $, showEmpty } from "../dom.js";
import { onKeys } from "../keys.js";
import { announce, toast } from "../notices.js";
import { rowHeightToFit } from "../pictures/layout.js";
import { shots, shotsOnTile } from "../pictures/marks.js";
import { Seen } from "../pictures/seen.js";
import { makeRoomForProgress, onCollectionChange } from "../status.js";
import { read, write } from "../storage.js";
import { count } from "../words.js";
import { Draft } from "./draft.js";
import { markingGrid } from "./marking-grid.js";
import { send } from "./outbox.js";
import { onSearch, search, searchId, storedLabels } from "./search.js";
import { offerUndo } from "./undo.js";
import { drawTally, labelsFor, sortBatch } from "./tally.js";

const REST_PLACE = `${searchId}:rest`;
const FIRST_LOOK_MS = 1000;
const rest = $("#rest");

export const idsOf = (images) => images.flatMap(shots).map(({ id }) => id);

export class Batch {
  working = false;
  loading = false;
  failed = false;
  /** Counts loads and checks, so that a slow one is never shown over a newer one. */
  turns = 0;
  /** The search's revision that the screen is up to date with. */
  revision = null;
  /** When a submit brought this batch, on the marks' clock. Only later marks were made on it. */
  broughtAt = 0;
  /** image id → its mark when it was last submitted here, or undefined if it was passed over */
  submitted = new Map();

  /**
   * name: the source of this batch's rounds.  fetchBatch() gives pictures, whyEmpty() a
   * [title, explanation]; onShown(images) follows.  mayUndo(roundId) keeps rounds out of reach.
   */
  constructor(name, source) {
    Object.assign(this, { name, source, draft: new Draft(name) });
    this.seen = new Seen($("#grid"), { above: $(".top"), below: $("#submit-bar") }, () => this.draw());
    const onViewed = ({ id }) => this.seen.add([id]);
    this.grid = this.makeGrid($("#grid"), { marks: this.draft, toggles: true, main: true, onViewed });
    this.draft.addEventListener("change", () => this.draw());
    $("#grid").addEventListener("drawn", () => this.draw());
    rest.value = read(REST_PLACE) ?? rest.value;
    rest.addEventListener("change", () => write(REST_PLACE, rest.value));
    $("#submit").addEventListener("click", (event) => event.detail > 1 || this.submit());
    onKeys(document, { Enter: () => this.submit() });
    offerUndo((answer) => this.afterUndo(answer), { allows: source.mayUndo, whileBusy: (work) => this.whileBusy(work) });
    addEventListener("resize", () => this.fit());
    onSearch("data", () => this.followChanges());
    onSearch("settings", () => this.load());
    // Pictures that someone is looking at are never swapped under them.
    onCollectionChange(() => search && (this.failed || !this.grid.images.length) && this.load());
  }

  makeGrid(root, options) {
    return markingGrid(root, options);
  }

  /** The label for a picture that was passed over. */
  restLabel() {
    return rest.value;
  }

  get sorted() {
    return sortBatch(this.grid.images, this.draft, this.seen);
  }

  /** The draft's entries for the pictures on show. It may hold others, from another tab's batch. */
  get entries() {
    return idsOf(this.grid.images).flatMap((id) => this.draft.entries.get(id) ?? []);
  }

  /** The next batch or, if that is not the round that was undone, the pictures of that round. */
  async gather(undone) {
    const next = await this.source.fetchBatch();
    const inNext = new Set(idsOf(next));
    const labels = await storedLabels(idsOf([...this.draft.images, ...undone]));
    return { batch: undone.every(({ id }) => inNext.has(id)) ? next : undone, labels };
  }

  /** `fresh`: start at the top.  `undone`: the pictures to put back. */
  async load({ undone = [], fresh = false, afterSubmit = false } = {}) {
    const turn = ++this.turns;
    [this.loading, this.revision] = [true, search.revision];
    const { batch = [], labels = [], error } = await this.gather(undone).catch((error) => ({ error }));
    if (turn !== this.turns) return;
    this.failed = Boolean(error);
    this.draft.dropOlderThan(labels);
    const inBatch = new Set(idsOf(batch));
    const images = [...this.draft.images.filter(({ id }) => !inBatch.has(id)), ...batch];
    const beforeSwap = () => {
      this.broughtAt = afterSubmit ? serverTime() : 0;
      this.seen.clear();
      this.draft.layOver(labels);
      makeRoomForProgress();
      this.fit();
    };
    await this.grid.show(images, { whole: true, beforeSwap });
    if (turn !== this.turns) return;
    this.loading = false;
    const failure = error && ["The next batch could not be fetched", `${error.message} Your marks are safe.`];
    showEmpty(images.length ? null : (failure ?? this.source.whyEmpty()));
    if (fresh) {
      scrollTo(0, 0);
      this.grid.moveTo(0, { scroll: false });
      announce(images.length ? `A new batch of ${count(images.length, "picture")}` : $("#empty").textContent);
    }
    this.seen.look();
    if (!error) this.source.onShown(images);
    this.followChanges();
  }

  /** Shows on this batch the labels that it was given elsewhere. It leaves only if nothing is left to do. */
  async followChanges() {
    if (this.working || this.loading || [null, search.revision].includes(this.revision)) return;
    const { images } = this.grid;
    if (!images.length) return this.load();
    const turn = ++this.turns;
    const { revision } = search;
    const labels = await storedLabels(idsOf(images));
    if (turn !== this.turns || this.working) return;
    this.revision = revision;
    this.draft.dropOlderThan(labels);
    this.draft.layOver(labels);
    if (this.entries.length || !images.flatMap(shotsOnTile).every((shot) => this.draft.labelOf(shot))) {
      return this.source.onShown(images);
    }
    toast("That batch was marked elsewhere, so the page has moved on.");
    await this.whileBusy(() => this.load({ fresh: true, afterSubmit: true }));
  }

  fit() {
    const { root, images } = this.grid;
    const { top, width } = root.getBoundingClientRect();
    const gap = parseFloat(getComputedStyle(root).rowGap);
    const height = innerHeight - (top + scrollY) - $("#submit-bar").offsetHeight - 2 * gap;
    root.style.setProperty("--fitted-row", `${rowHeightToFit(images, width, height, gap)}px`);
  }

  get hasWork() {
    const { marked, passed } = this.sorted;
    return marked.length + passed.length + this.entries.length > 0;
  }

  draw() {
    drawTally(this.sorted, this.draft);
    $("#submit").disabled = !this.hasWork;
  }

  async whileBusy(work) {
    if (this.working || this.grid.busy) return;
    this.working = this.grid.busy = true;
    try {
      await work();
    } finally {
      this.working = this.grid.busy = false;
      this.followChanges();
    }
  }

  /** Why this batch cannot be submitted yet, if it cannot. */
  whyNotYet() {
    if (!this.hasWork) return "None of these pictures has been on the screen yet, or none could be loaded, so nothing was submitted.";
    const touched = this.entries.some(({ made_at }) => made_at > this.broughtAt);
    const justCame = this.sorted.passed.length && performance.now() - this.seen.since < FIRST_LOOK_MS;
    return !touched && justCame && "This batch has only just appeared, so it was not submitted. Look it over first.";
  }

  submit() {
    if (this.working || this.grid.busy || !this.grid.images.length) return;
    this.seen.look();
    const why = this.whyNotYet();
    if (why) return toast(why);
    const { entries } = this;
    const labels = labelsFor(this.sorted, this.draft, (image) => this.restLabel(image));
    for (const { image } of labels) this.submitted.set(image, this.draft.entries.get(image));
    return this.whileBusy(async () => {
      const sent = labels.length && send(labels, this.name);
      this.draft.handOver(entries);
      try {
        await sent;
      } catch (refusal) {
        this.draft.takeBack(entries);
        throw refusal;
      }
      await this.load({ fresh: true, afterSubmit: true });
    });
  }

  /** The mark that an undone label came from. Of an earlier visit's, only the label and its boxes are known. */
  markBehind({ image, label, boxes }) {
    const mark = this.submitted.has(image.id) ? this.submitted.get(image.id) : label !== rest.value && { label };
    if (!label || !mark) return [];
    // The round's list may hold boxes from elsewhere, but only it has followed a file that was turned.
    const isOwn = mark.image?.version === image.version || !boxes.length;
    return { boxes_before: [], ...mark, image, label, boxes: isOwn ? mark.boxes : boxes, made_at: serverTime() };
  }

  afterUndo({ undone = [], redone = [], source }) {
    const putBack = source === this.name ? undone : [];
    this.draft.add(putBack.flatMap((each) => this.markBehind(each)));
    const settled = redone.filter((each) => this.draft.agreesWith(each.image.id, each));
    this.draft.drop(settled.map(({ image }) => image.id));
    return this.load({ undone: putBack.map(({ image }) => image), fresh: true });
  }
}
