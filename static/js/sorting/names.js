// Class names as people type or paste them.

export const tidyName = (text) => text.normalize().trim().replace(/\s+/g, " ");

export const NONE_NAME = "None of these";

/** Equal for names that are one class. By way of capitals, "Straße" is "STRASSE" too. */
export const folded = (name) => tidyName(name).toUpperCase().toLowerCase();

/** It is always there, and a class of that name could not be told from it. */
export const meansNone = (name) => folded(name).replace(/^[()]+|[()]+$/g, "") === folded(NONE_NAME);

const ON_A_LINE = /\s*"([^"]+)"\s*(?=[,\t]|$)|[^,\t]+/g;

/**
 * One on each line or, on a single line, between commas, where quotes keep one whole. The commands
 * have the same rule, in `names_in`. A name that comes again, in any case, is dropped.
 */
export function namesIn(text) {
  const lines = text.trim().split(/[\r\n]+/);
  const typed = lines.length > 1 ? lines : [...lines[0].matchAll(ON_A_LINE)].map(([all, quoted]) => quoted ?? all);
  const names = typed.map(tidyName).filter((name) => name && !meansNone(name));
  return [...Map.groupBy(names, folded).values()].map(([first]) => first);
}
