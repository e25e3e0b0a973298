// Passing messages. They float over the page, so nothing moves when one comes.

import { ApiError } from "./api.js";
import { $, $$, el } from "./dom.js";

const toasts = $("#toasts");
const shown = new Map();

const firstSentence = ({ textContent }) => textContent.split(/(?<=\.) /)[0];

/** One cause, such as a lost connection, fails several things at once. Only its fullest notice shows. */
function hideRepeats() {
  for (const alike of Map.groupBy(shown.values(), firstSentence).values()) {
    alike.sort((a, b) => b.textContent.length - a.textContent.length).forEach((node, at) => (node.hidden = at > 0));
  }
}

/** Shows `text` until it is replaced or withdrawn under the same `topic`. */
export function notify(topic, text) {
  if (shown.get(topic)?.textContent === text) return;
  shown.get(topic)?.remove();
  shown.delete(topic);
  if (text) {
    // A modal dialog covers, and silences, whatever is outside it.
    const parent = $$("dialog[open]").at(-1) ?? $("main");
    if (toasts.parentNode !== parent) parent.append(toasts);
    shown.set(topic, toasts.appendChild(el("p", { class: "toast" }, text)));
  }
  hideRepeats();
}

let timer;
export function toast(text) {
  notify("passing", text);
  clearTimeout(timer);
  timer = setTimeout(() => notify("passing", null), 3000 + 50 * text.length);
}

/** For screen readers alone. */
export function announce(text) {
  $("#announcer").textContent = text;
}

document.addEventListener("close", () => $("main").append(toasts), true);

addEventListener("unhandledrejection", (event) => {
  if (!(event.reason instanceof ApiError)) return;
  event.preventDefault();
  toast(event.reason.message);
});
