// Reviewing new matches, a screenful at a time. "Done" covers just those on show, and labels none.

import { get, post } from "../api.js";
import { $, showText } from "../dom.js";
import { onPress } from "../keys.js";
import { announce } from "../notices.js";
import { flush } from "../search/outbox.js";
import { search, searchPath, sorts } from "../search/search.js";
import { count, day, number } from "../words.js";
import { newWords } from "./badge.js";
import { recountNew } from "./tab.js";

const AT_ONCE = 100;
const [done, dismiss] = [$("#reviewed"), $("#all-reviewed")];
let shown;

export const listArrivals = () => get(`${searchPath}/arrivals`, { limit: AT_ONCE });

const waitingWords = ({ waiting }) =>
  waiting ? `${count(waiting, "more picture waits", "more pictures wait")} for the model, and will stay new.` : "";

export function whyNothingIsNew(list) {
  const came = list.images ? `${count(list.images, "picture has", "pictures have")} arrived, and ${list.images > 1 ? "none needs a" : "it needs no"} look.` : "When pictures arrive that fit this search, they will be here.";
  return [sorts ? "No new pictures" : "No new matches", `${came} ${waitingWords(list)}`];
}

export function drawArrivals(list) {
  const { items, total, since, images } = (shown = list);
  const some = items.length < total ? `The first ${number(items.length)} of ` : "";
  const among = images > total ? `, among ${count(images, "arrival")}` : "";
  $("#range").textContent = total ? `${some}${newWords(total, sorts)} since ${day(since)}${among}` : "";
  const line = search.line?.held && "Your line keeps new pictures out of the export until you mark them.";
  showText($("#arrivals-help"), total && [`Correct any that are wrong. Done marks nothing: it only says that you have seen ${items.length > 1 ? "these" : "this one"}.`, line, waitingWords(list)].filter(Boolean).join(" "));
  showText($("span", done), items.length < total ? `Done with these ${number(items.length)}` : "Done");
  showText(dismiss, items.length < total && `Done with all ${number(total)}`);
  done.hidden = !total;
  recountNew();
}

/** `show` lists what is left. */
export function offerReview(show) {
  let busy = false;
  async function review(all) {
    if (busy) return;
    busy = true;
    try {
      const body = { images: shown.items.map(({ id }) => id), checkpoint: all ? shown.checkpoint : null };
      await flush();
      const { total } = await post(`${searchPath}/arrivals/review`, body);
      await show();
      scrollTo(0, 0);
      announce(total ? `${newWords(total, sorts)} left` : "All reviewed");
      if (!total) $("#main").focus({ preventScroll: true });
    } catch (error) {
      // The server has forgotten what it counted, as after a restart.
      if (error.status === 409) await show();
      throw error;
    } finally {
      busy = false;
    }
  }
  onPress(done, () => review(false));
  onPress(dismiss, () => review(true));
}
