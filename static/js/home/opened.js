// The group or period of the overview that is open. It lives in the URL.

import { addressWith, go, parameter } from "../address.js";
import { get, pause } from "../api.js";
import { $, el, icon } from "../dom.js";
import { toast } from "../notices.js";

const RETRY_MS = 1000;
const CLOSED = { group: null, period: null, page: null };

/** Of a period such as "2024-05". */
export function periodName(period, style = "long") {
  if (period === "undated") return "No date";
  const [year, month, day] = period.split("-").map(Number);
  if (!month) return String(year);
  const date = new Date(2000, month - 1, day ?? 1);
  date.setFullYear(year);
  return date.toLocaleDateString(undefined, { year: "numeric", month: style, day: day && "numeric" });
}

export const groupName = ({ id, folder }) => `Group ${id}${folder ? `, mostly in ${folder}` : ""}`;

/** A link that opens {group} or {period}, or with {} closes it. */
export function opener(what, attributes, ...children) {
  const changes = { ...CLOSED, ...what };
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
    // The timeline stays in sight, for the next step into it.
    if (what.group || what.period) $(what.period && !$("#timeline").hidden ? "#timeline" : "#collection").scrollIntoView();
  };
  return el("a", { href: addressWith(changes), onclick, ...attributes }, ...children);
}

export const isOpen = () => Boolean(parameter("group") || parameter("period"));

function openedPath() {
  const kind = parameter("group") ? "group" : "period";
  return `/overview/${kind}s/${encodeURIComponent(parameter(kind))}`;
}

/** Gives null if nothing is open, or if what was has gone. */
export async function listOpened(range) {
  while (isOpen()) {
    const path = openedPath();
    try {
      return await get(path, range);
    } catch (error) {
      if (!error.refused || error.status === 401) throw error;
      if (error.status === 409) await pause(RETRY_MS);
      else if (path === openedPath()) {
        toast("That is no longer in the overview. Here are all the pictures.");
        history.replaceState(null, "", addressWith(CLOSED));
      }
    }
  }
  return null;
}

export function showOpened(groups) {
  const group = groups.find(({ id }) => String(id) === parameter("group")) ?? { id: parameter("group") };
  const name = isOpen() && (group.id ? groupName(group) : periodName(parameter("period")));
  $("#folders").hidden = isOpen();
  if (($("#opened")?.textContent ?? false) === name) return;
  $("#opened")?.remove();
  if (name) $("#folders").before(opener({}, { id: "opened", class: "chip", title: "Show all the pictures", "aria-label": `${name}: close` }, el("span", {}, name), icon("irrelevant")));
}
