// The keys that give a picture its class. Letters always spell a class, so they do nothing else.

import { NONE, NUMBERED, SKIP, classes } from "./classes.js";

/** give(label), agree() to what the picture shows, and choose(typed) from the list. */
export function classKeys({ give, agree, choose }) {
  const numbered = Array.from({ length: NUMBERED }, (_, at) => [at + 1, () => classes[at] && give(classes[at])]);
  return {
    ...Object.fromEntries(numbered),
    0: () => give(NONE),
    ".": () => give(SKIP),
    Backspace: () => give(null),
    Delete: () => give(null),
    " ": () => agree(),
    "/": () => choose(""),
    letter: ({ key }) => choose(key),
  };
}
