// Where in the collection one is, and the folders beneath.

import { addressWith, go, parameter } from "../address.js";
import { get } from "../api.js";
import { $, el, icon } from "../dom.js";
import { number } from "../words.js";

const AT_FIRST = 24;
const MORE = 500;

function folderLink(folder, attributes, ...children) {
  const changes = { folder, page: null };
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  return el("a", { href: addressWith(changes), onclick, ...attributes }, ...children);
}

export const loadFolders = (limit = AT_FIRST, offset = 0) =>
  get("/folders", { parent: parameter("folder"), limit, offset });

function addFolders({ items, total }) {
  const list = $("#folders");
  const chip = ({ path, name }) =>
    el("li", {}, folderLink(path, { class: "chip" }, icon("folder"), el("span", {}, name)));
  list.append(...items.map(chip));
  const shown = list.children.length;
  if (shown >= total) return;
  const onclick = async () => {
    more.remove();
    addFolders(await loadFolders(MORE, shown));
    $("a", list.children[shown]).focus();
  };
  const more = el("li", {}, el("button", { class: "chip", onclick }, `${number(total - shown)} more`));
  list.append(more);
}

let drawn;
export function showFolders(rootName, folders) {
  const state = JSON.stringify([parameter("folder"), folders]);
  if (state === drawn) return;
  drawn = state;
  const names = parameter("folder").split("/").filter(Boolean);
  const crumbs = [rootName, ...names].map((name, depth) =>
    depth === names.length ? el("span", {}, name) : folderLink(names.slice(0, depth).join("/"), {}, name),
  );
  $("#crumbs").replaceChildren(...crumbs);
  $("#folders").replaceChildren();
  addFolders(folders);
}
