// Comparing images for duplicates, which a page starts and then follows.

import { get, pause, post } from "./api.js";
import { number, timeLeft } from "./words.js";

const POLL_MS = 500;
const STAGES = {
  signing: "Reading pictures",
  pairing: "Looking for likely pairs",
  verifying: "Comparing likely pairs",
};

export const duplicatesStatus = () => get("/duplicates/status");

export function progressWords(progress) {
  if (!progress?.total) return "Looking for edited copies…";
  const left = progress.seconds_left == null ? "" : `, about ${timeLeft(progress.seconds_left)}`;
  return `${STAGES[progress.stage]}: ${number(progress.done)} of ${number(progress.total)}${left}`;
}

/** Tells `show` each status until the comparing ends, and returns the last. */
export async function followComparing(status, show) {
  while (status.state === "comparing") {
    show(status);
    await pause(POLL_MS);
    status = await duplicatesStatus();
  }
  return status;
}

export const compareAll = async (show) => followComparing(await post("/duplicates"), show);
