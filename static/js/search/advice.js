// What to do next. The server alone says when a search has settled.

import { $, showText } from "../dom.js";
import "../offer.js";
import { onCollectionChange, status } from "../status.js";
import { isBalanced } from "./chances.js";
import { progress } from "./progress.js";
import { search } from "./search.js";

const box = $("#advice");

const isInVain = ({ advice }) => advice === "absent" || advice === "look_elsewhere";
export const nothingMatches = (progress) => isInVain(progress) && !progress.matches;

/** What the server's sentence leaves out. */
function remark({ advice }) {
  if (advice === "settled" && !isBalanced()) return "That goes for the balanced cut.";
  if (advice !== "get_model" || status.model.offer) return null;
  return ["loading", "indexing"].includes(status.model.state) ? "It is on its way." : status.model.message;
}

export function showAdvice() {
  if (!progress) return;
  const { advice, message, trained } = progress;
  box.hidden = !search.pools.unlabelled || (advice === "mark_more" && !trained);
  box.dataset.advice = advice;
  // A narrow column gives each sentence a line.
  showText($("#advice-words"), [message, remark(progress)].filter(Boolean).join(" ").replaceAll(". ", ".\n"));
  $("#advice-offer").hidden = advice !== "get_model";
  $("#start-anew").hidden = !isInVain(progress);
}

onCollectionChange(showAdvice);
