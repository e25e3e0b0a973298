// What to do next. The server alone says when a sorting has settled.

import { $, showText } from "../dom.js";
import { count } from "../words.js";

export function showAdvice({ advice, message }) {
  $("#advice").dataset.advice = advice;
  showText($("#advice-words"), message);
  $("#advice").hidden = !message;
  $("#advice-examples").hidden = advice !== "missing_classes";
  $("#advice-results").hidden = advice !== "settled";
}

/** Whether the search's own count of wrong pictures means anything yet. */
export const canGuess = ({ trained, advice }) => trained && advice !== "start";
export const GUESS_LEAVES_OUT = "That leaves out any kind of picture that has no class yet.";

export const doubtsWords = (total) => total && `${count(total, "mark is", "marks are")} probably wrong. Take a second look.`;
