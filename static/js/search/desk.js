// A batch to mark and submit, for teaching or for an audit.

import { $, showEmpty } from "../dom.js";
import { onKeys } from "../keys.js";
import { announce } from "../notices.js";
import { rowHeightToFit } from "../pictures/layout.js";
import { shots } from "../pictures/marks.js";
import { onCollectionChange } from "../status.js";
import { read, write } from "../storage.js";
import { count, matches, number } from "../words.js";
import { Draft } from "./draft.js";
import { markingGrid } from "./marking-grid.js";
import { flush, send } from "./outbox.js";
import { onSearch, search, searchId, undoRound } from "./search.js";

const REST_PLACE = `${searchId}:rest`;
const rest = $("#rest");

export class Desk {
  submitting = false;
  failed = false;
  loads = 0;

  /**
   * fetchBatch() gives pictures, whyEmpty() a [title, explanation]; onShown(images) follows.
   * canUndo() says whether the latest round is this desk's to take back.
   */
  constructor(name, source) {
    this.source = source;
    this.draft = new Draft(name);
    this.grid = markingGrid($("#grid"), { marks: this.draft, toggles: true, main: true });
    this.draft.addEventListener("change", () => this.drawTally());
    rest.value = read(REST_PLACE) ?? rest.value;
    rest.addEventListener("change", () => write(REST_PLACE, rest.value));
    // The second half of a double click would submit the next batch unseen.
    $("#submit").addEventListener("click", (event) => event.detail > 1 || this.submit());
    $("#undo").addEventListener("click", () => this.undo());
    onKeys(document, { Enter: () => this.submit(), u: () => this.undo() });
    addEventListener("resize", () => this.fit());
    onSearch("data", () => this.drawTally());
    onSearch("settings", () => this.load());
    onSearch("elsewhere", () => this.submitting || this.load());
    // Pictures that someone is looking at are never swapped under them.
    onCollectionChange(() => search && (this.failed || !this.grid.images.length) && this.load());
  }

  /** Every picture that Submit would label. */
  get pictures() {
    const all = [...this.grid.images.flatMap(shots), ...this.draft.images];
    return [...new Map(all.map((image) => [image.id, image])).values()];
  }

  async load({ undone = [], fresh = false } = {}) {
    const turn = ++this.loads;
    let batch = [];
    let failure;
    try {
      batch = await this.source.fetchBatch();
    } catch (error) {
      failure = ["The next batch could not be fetched", `${error.message} Your marks are safe.`];
    }
    if (turn !== this.loads) return;
    this.failed = Boolean(failure);
    const inBatch = new Set(batch.flatMap(shots).map(({ id }) => id));
    this.draft.restore();
    for (const { image, label } of undone) {
      if (inBatch.has(image.id) && label !== rest.value) this.draft.set([image], label);
    }
    const images = [...this.draft.images.filter(({ id }) => !inBatch.has(id)), ...batch];
    await this.grid.show(images, { whole: true, beforeSwap: () => this.fit() });
    if (turn !== this.loads) return;
    showEmpty(images.length ? null : (failure ?? this.source.whyEmpty()));
    this.drawTally();
    if (fresh) {
      scrollTo(0, 0);
      this.grid.moveTo(0, { scroll: false });
      announce(images.length ? `A new batch of ${count(images.length, "picture")}` : $("#empty").textContent);
    }
    if (!failure) this.source.onShown(images);
  }

  fit() {
    const { root, images } = this.grid;
    const { top, width } = root.getBoundingClientRect();
    const gap = parseFloat(getComputedStyle(root).rowGap);
    const height = innerHeight - (top + scrollY) - $("#submit-bar").offsetHeight - 2 * gap;
    root.style.setProperty("--fitted-row", `${rowHeightToFit(images, width, height, gap)}px`);
  }

  drawTally() {
    const labels = this.pictures.map((image) => this.draft.labelOf(image));
    const howMany = (wanted) => labels.filter((label) => label === wanted).length;
    const [found, refused, skipped, left] = ["relevant", "irrelevant", "skip", null].map(howMany);
    $("#tally").hidden = !labels.length;
    $("#tally-marked").textContent = `${[
      found ? matches(found) : "No matches picked",
      refused && `${number(refused)} no match`,
      skipped && `${number(skipped)} skipped`,
    ].filter(Boolean).join(", ")}.`;
    $("#tally-rest").hidden = !left;
    $("#tally-rest span").textContent = `The ${number(left)} unmarked will`;
    $("#submit").disabled = !labels.length;
    $("#undo").disabled = !search || !this.source.canUndo();
  }

  async whileBusy(work) {
    if (this.submitting || this.grid.busy) return;
    this.submitting = this.grid.busy = true;
    try {
      await work();
    } catch (error) {
      this.grid.busy = false;
      throw error;
    } finally {
      this.submitting = false;
    }
  }

  submit() {
    const labels = this.pictures.map((image) => {
      const label = this.draft.labelOf(image);
      // Passing over a picture says less than a mark made meanwhile on another screen.
      return { image: image.id, label: label ?? rest.value, if_unmarked: !label };
    });
    if (!labels.length) return;
    return this.whileBusy(async () => {
      const sent = send(labels);
      this.draft.handOver();
      await sent.catch((refusal) => {
        this.draft.keep();
        throw refusal;
      });
      await this.load({ fresh: true });
    });
  }

  undo() {
    if ($("#undo").disabled) return;
    return this.whileBusy(async () => {
      await flush();
      await this.load({ undone: await undoRound(), fresh: true });
    });
  }
}
