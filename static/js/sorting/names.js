// Class names as people type or paste them.

export const tidyName = (text) => text.normalize().trim().replace(/\s+/g, " ");

/** One on each line or, on a single line, between commas. A name that comes again, in any case, is dropped. */
export function namesIn(text) {
  const names = text.trim().split(/[\r\n]/.test(text.trim()) ? /[\r\n]+/ : /[,\t]/).map(tidyName).filter(Boolean);
  return [...Map.groupBy(names, (name) => name.toLowerCase()).values()].map(([first]) => first);
}
