// Completing a folder's path as it is typed.

import { get, newestOnly } from "./api.js";
import { el } from "./dom.js";

const SUGGESTED = 200;

/** Fills the field's <datalist> with the subfolders of what has been typed so far. */
export function suggestFolders(field) {
  const suggest = newestOnly(
    () => get("/folders", { parent: field.value.split("/").slice(0, -1).join("/"), limit: SUGGESTED }),
    ({ items }) => field.list.replaceChildren(...items.map(({ path }) => el("option", { value: path }))),
  );
  for (const name of ["focus", "input"]) field.addEventListener(name, suggest);
}
