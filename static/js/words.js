// Numbers, times and labels in plain words.

const LONGEST_NAME = 100;
const NAMED_CLASSES = 3;

export const LABELS = {
  relevant: "Match",
  irrelevant: "No match",
  skip: "Skipped",
  mixed: "Mixed",
};

export const number = (value) => Math.round(value).toLocaleString();
export const range = ({ low, high }) => (low === high ? number(high) : `${number(low)} to ${number(high)}`);
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (n, one, many = `${one}s`) =>
  `${number(n)} ${Math.round(n) === 1 ? one : many}`;
export const matches = (n) => count(n, "match", "matches");
export const markedLater = (n) =>
  `${count(n, "picture was", "pictures were")} marked again elsewhere since. The later mark stands.`;
export const turnedSince = (n) =>
  `${count(n, "file was", "files were")} turned or cropped meanwhile, so the mark was stored without your new boxes. Reload to draw them again.`;
export const boxedElsewhere = (n) =>
  `The boxes of ${count(n, "picture")} were also changed elsewhere. Both changes are kept.`;
export const notStored = (n) =>
  `${count(n, "mark was", "marks were")} not stored: elsewhere, the class was removed or the picture marked again.`;

export function fileSize(bytes) {
  const rounded = Number(bytes.toPrecision(3));
  const power = Math.min(4, Math.max(1, Math.floor(Math.log10(rounded) / 3)));
  return `${(rounded / 1000 ** power).toLocaleString()} ${["kB", "MB", "GB", "TB"][power - 1]}`;
}

export const unbroken = (words) => words.replaceAll(" ", "\u00a0");
export const fileName = (path) => path.split("/").at(-1);

export const day = (iso) => new Date(iso).toLocaleDateString(undefined, { dateStyle: "medium" });
export const dateAndTime = (iso) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function duration(seconds) {
  if (seconds < 55) return count(Math.max(1, Math.ceil(seconds / 5)) * 5, "second");
  return seconds < 5400 ? count(seconds / 60, "minute") : count(seconds / 3600, "hour");
}

export const timeLeft = (seconds) => `${duration(seconds)} left`;
export const classCount = (n) => count(n, "class", "classes");

function classNames(classes) {
  const others = classes.length - NAMED_CLASSES;
  return classes.slice(0, NAMED_CLASSES).join(", ") + (others > 0 ? ` and ${number(others)} more` : "");
}

export const searchName = ({ name, text, classes, created_at }) =>
  name || text || (classes && classNames(classes)) || dateAndTime(created_at);

/** A first name for a search that starts from pictures with these names. */
export const likeName = ([first, ...others]) =>
  `Like ${[...first].slice(0, LONGEST_NAME).join("")}${others.length ? ` and ${number(others.length)} more` : ""}`;
