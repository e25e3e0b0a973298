// What Submit does with each picture of a batch. A picture gets a label only if it was marked, or
// if it was on the screen and passed over.

import { $, showText } from "../dom.js";
import { closeUpsAreOn } from "../pictures/close-ups.js";
import { shots, shotsOnTile } from "../pictures/marks.js";
import { count, matches, number } from "../words.js";

/** Sorts every shot of these tiles into `marked`, `passed` over, and `unseen`, which get no label. */
export function sortBatch(images, draft, seen) {
  const sorted = { marked: [], passed: [], unseen: [] };
  for (const image of images) {
    // A shot that arrived after its tile was marked was not refused.
    const tileMarked = shots(image).some((shot) => draft.labelOf(shot) && !draft.markedSingly(shot));
    const passable = tileMarked ? [] : shotsOnTile(image).filter((shot) => seen.has(shot));
    for (const shot of shots(image)) {
      sorted[draft.labelOf(shot) ? "marked" : passable.includes(shot) ? "passed" : "unseen"].push(shot);
    }
  }
  return sorted;
}

const boxesIn = ({ boxes, boxes_before, image }) => boxes && { boxes, boxes_before, version: image.version };

/** The labels to send. `restLabel(image)` is the label for a picture passed over. */
export function labelsFor({ marked, passed, unseen }, draft, restLabel) {
  const labelsOf = (images, otherwise = () => null) =>
    images.flatMap((image) => {
      const [{ id }, unmarked] = [image, otherwise(image)];
      const entry = draft.entries.get(id);
      if (entry) return { image: id, label: entry.label ?? unmarked, made_at: entry.made_at, ...boxesIn(entry) };
      // Passing over a picture says less than a mark made meanwhile on another screen.
      return unmarked ? { image: id, label: unmarked, if_unmarked: true } : [];
    });
  return [...labelsOf(marked), ...labelsOf(passed, restLabel), ...labelsOf(unseen)];
}

export function drawTally({ marked, passed, unseen }, draft) {
  const howMany = (label) => marked.filter((image) => draft.labelOf(image) === label).length;
  const [found, refused, skipped] = ["relevant", "irrelevant", "skip"].map(howMany);
  $("#tally").hidden = !(marked.length + passed.length + unseen.length);
  $("#tally-marked").textContent = `${[
    found ? matches(found) : "No matches picked",
    refused && `${number(refused)} no match`,
    skipped && `${number(skipped)} skipped`,
  ].filter(Boolean).join(", ")}.`;
  $("#tally-rest").hidden = !passed.length;
  $("#rest-count").textContent = number(passed.length);
  $("#rest-kind").textContent = unseen.length ? " passed over" : " unmarked";
  const kind = closeUpsAreOn() ? "not seen whole" : "unseen";
  showText($("#tally-unseen"), unseen.length && `${count(unseen.length, `${kind} stays`, `${kind} stay`)} unmarked.`);
}
