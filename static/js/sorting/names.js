// Class names as people type or paste them.

export const tidyName = (text) => text.normalize().trim().replace(/\s+/g, " ");

export const NONE_NAME = "None of these";

/** It is always there, and a class of that name could not be told from it. */
export const meansNone = (name) => name.toLowerCase() === NONE_NAME.toLowerCase();

/** One on each line or, on a single line, between commas. A name that comes again, in any case, is dropped. */
export function namesIn(text) {
  const names = text.trim().split(/[\r\n]/.test(text.trim()) ? /[\r\n]+/ : /[,\t]/).map(tidyName).filter((name) => name && !meansNone(name));
  return [...Map.groupBy(names, (name) => name.toLowerCase()).values()].map(([first]) => first);
}
