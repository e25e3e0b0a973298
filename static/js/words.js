// Numbers, times and labels in plain words.

export const LABELS = {
  relevant: "Match",
  irrelevant: "No match",
  skip: "Skipped",
  mixed: "Mixed",
};

export const number = (value) => Math.round(value).toLocaleString();
export const percent = (share) => `${Math.round(share * 100)}%`;
export const count = (n, one, many = `${one}s`) =>
  `${number(n)} ${Math.round(n) === 1 ? one : many}`;
export const matches = (n) => count(n, "match", "matches");
export const fileName = (path) => path.split("/").at(-1);

export const dateAndTime = (iso) =>
  new Date(iso).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

export function timeLeft(seconds) {
  if (seconds < 55) return `${count(Math.max(1, Math.ceil(seconds / 5)) * 5, "second")} left`;
  if (seconds < 5400) return `${count(seconds / 60, "minute")} left`;
  return `${count(seconds / 3600, "hour")} left`;
}

export const searchName = ({ name, text, created_at }) =>
  name || text || `Search of ${dateAndTime(created_at)}`;
