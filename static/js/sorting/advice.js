// What to do next, and how right the sorting is likely to be.

import { $, showText } from "../dom.js";
import { count } from "../words.js";

export function showAdvice({ advice, message, expected_wrong: wrong }) {
  const guess = advice !== "start" && wrong && `By its own estimate, about ${count(wrong, "picture is", "pictures are")} in a wrong class.`;
  $("#advice").dataset.advice = advice;
  showText($("#advice-words"), [message, guess].filter(Boolean).join("\n"));
  $("#advice").hidden = !message;
  $("#advice-examples").hidden = advice !== "missing_classes";
  $("#advice-results").hidden = advice !== "settled";
}
