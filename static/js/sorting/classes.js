// The classes of the search on show: their names, keys and colours, and changes to them.

import { ApiError, newKey, post } from "../api.js";
import { toast } from "../notices.js";
import { classIn, classLabel } from "../search/class-labels.js";
import { flush } from "../search/outbox.js";
import { accept, catchUp, madeRound, onSearch, search, searchPath } from "../search/search.js";
import { NONE_NAME, folded } from "./names.js";

export const NONE = "irrelevant";
export const SKIP = "skip";
export const NUMBERED = 9;
const OTHER_NAMES = { [NONE]: NONE_NAME, [SKIP]: "Skipped" };
const OTHER_KEYS = { [NONE]: "0", [SKIP]: "." };
// However many classes there are, neighbours in the list are far apart in hue.
const [FIRST_HUE, GOLDEN_ANGLE] = [150, 137.5];

/** The label of each class, in the search's order. */
export let classes = [];
/** label → its place among them */
let places = new Map();
/** former label → the one that stands for it now */
const successors = new Map();
let formerNames = {};
const listeners = [];
/** label → the request that adds its class */
const arriving = new Map();

export const nameOf = (label) => classIn(label) ?? OTHER_NAMES[label];
export const placeOf = (label) => places.get(label) ?? classes.length + (label === NONE ? 0 : 1);
export const keyOf = (label) => OTHER_KEYS[label] ?? (places.get(label) < NUMBERED ? String(places.get(label) + 1) : null);
export const onClassesChange = (listener) => listeners.push(listener);

/** What a label has become, after any renaming and merging. Null if its class is gone. */
export function current(label) {
  if (!classIn(label) || places.has(label)) return label ?? null;
  return places.has(successors.get(label)) ? successors.get(label) : null;
}

export function tint(node, label) {
  node.classList.add("tinted");
  node.classList.toggle("grey", !places.has(label));
  node.style.setProperty("--hue", FIRST_HUE + GOLDEN_ANGLE * placeOf(label));
  return node;
}

onSearch("data", () => {
  const [before, now] = [classes, search.classes.map(classLabel)];
  if (before.length && JSON.stringify(before) === JSON.stringify(now)) return;
  // The server keeps no name that an undo took back, or that only changed its case. Such a class keeps its place.
  const isSame = (old, label) => formerNames[classIn(label)] === classIn(old) || isNamed(classIn(old))(label);
  if (before.length === now.length) before.forEach((old, at) => !places.has(now[at]) && isSame(old, now[at]) && successors.set(old, now[at]));
  formerNames = search.renamed;
  for (const [old, name] of Object.entries(formerNames)) successors.set(classLabel(old), classLabel(name));
  for (const label of now) successors.delete(label);
  [classes, places] = [now, new Map(now.map((label, at) => [label, at]))];
  for (const listener of listeners) listener();
});

const isNamed = (name) => (label) => folded(classIn(label)) === folded(name);

/** The classes, and those that are being added. */
export const classesToCome = () => [...new Set([...classes, ...arriving.keys()])];
export const classNamed = (name) => classesToCome().find(isNamed(name));

/** One round, which Undo takes back: {add, rename, merge or remove}. */
export async function changeClasses(change) {
  await flush();
  try {
    const { made_round, ...changed } = await post(`${searchPath}/classes`, { ...change, key: newKey() });
    madeRound(made_round);
    accept(changed);
  } catch (error) {
    // Another tab may have changed them, or only the answer was lost.
    await catchUp();
    throw error;
  }
}

async function add(label) {
  try {
    await changeClasses({ add: [classIn(label)] });
    toast(`Added the class “${classIn(label)}”.`);
  } catch (error) {
    const words = `The class “${classIn(label)}” could not be added, so nothing was marked with it. ${error.message}`;
    if (!classes.some(isNamed(classIn(label)))) throw new ApiError(words, error.status);
  } finally {
    arriving.delete(label);
  }
  return classes.find(isNamed(classIn(label)));
}

/** Calls `use` with a label: at once or, if its class is new, when that has been added. */
export function withClass(label, use) {
  if (current(label) === label) return use(label);
  if (!arriving.has(label)) arriving.set(label, add(label));
  return arriving.get(label).then(use);
}

/** Resolves after those calls. Rejects if a class could not be added, and so a mark was not made. */
export const classesAdded = () => Promise.all(arriving.values());
