// What the browser keeps across reloads. Where it refuses (private mode, no space), the page
// carries on from memory.

const PREFIX = "morelike:";
const refused = new Map();

function attempt(action, otherwise) {
  try {
    return action();
  } catch {
    return otherwise();
  }
}

export function read(key) {
  if (refused.has(key)) return refused.get(key);
  return attempt(() => JSON.parse(localStorage.getItem(PREFIX + key)), () => null);
}

export function write(key, value) {
  refused.delete(key);
  attempt(
    () => localStorage.setItem(PREFIX + key, JSON.stringify(value)),
    () => refused.set(key, value),
  );
}

export function erase(key) {
  refused.delete(key);
  attempt(() => localStorage.removeItem(PREFIX + key), () => null);
}

export function keysUnder(start) {
  const kept = attempt(() => Object.keys(localStorage), () => [])
    .filter((key) => key.startsWith(PREFIX))
    .map((key) => key.slice(PREFIX.length));
  return [...kept, ...refused.keys()].filter((key) => key.startsWith(start)).sort();
}

export function onWrittenElsewhere(key, listener) {
  addEventListener("storage", (event) => event.key === PREFIX + key && listener());
}
