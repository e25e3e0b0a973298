// How many pictures each class holds.

import { get, newestOnly } from "../api.js";
import { classLabel } from "../search/class-labels.js";
import { searchPath } from "../search/search.js";
import { number } from "../words.js";
import { NONE } from "./classes.js";

/** label → {labelled, predicted, total, covers} */
export let counts = new Map();
export let unsorted = 0;
export let estimated = false;
const listeners = [];

export const onCounts = (listener) => listeners.push(listener);

/** The API names "None of these" by null. */
export const labelNamed = (name) => (name == null ? NONE : classLabel(name));

/** A large collection's counts come from a sample, and are good to about two digits. */
export const about = (total, isEstimated = estimated, word = "about") =>
  isEstimated ? `${word} ${number(Number(total.toPrecision(2)))}` : number(total);

export const recount = newestOnly(
  () => get(`${searchPath}/classes`),
  (answer) => {
    counts = new Map([...answer.items, answer.none].map((each) => [labelNamed(each.name), each]));
    ({ unsorted, estimated } = answer);
    for (const listener of listeners) listener();
  },
);
