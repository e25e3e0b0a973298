// What to do next. The server alone says when a sorting has settled.

import { $, showText } from "../dom.js";

export function showAdvice({ advice, message }) {
  $("#advice").dataset.advice = advice;
  showText($("#advice-words"), message);
  $("#advice").hidden = !message;
  $("#advice-examples").hidden = advice !== "missing_classes";
  $("#advice-results").hidden = advice !== "settled";
}
