// Follows the collection's state, and shows indexing progress and trouble on every page.

import { get, post } from "./api.js";
import { $ } from "./dom.js";
import { notify, toast } from "./notices.js";
import { number, timeLeft } from "./words.js";

const STAGES = {
  scanning: "Looking for pictures",
  reading: "Reading pictures",
  metadata: "Reading dates, places and keywords",
  comparing: "Comparing shots for bursts",
  downloading: "Downloading the model",
  model: "The model is studying the pictures",
  regions: "The model is studying the pictures’ regions",
  boxes: "The model is studying the detector’s boxes",
  tiles: "Tiling the large pictures",
  optimising: "Building the fast index",
};
const BUSY_POLL_MS = 1000;
const IDLE_POLL_MS = 5000;

const listeners = [];
let seen, timer;
export let status = null;

/** Calls `listener` when the collection or its model changes, or the connection comes back. */
export const onCollectionChange = (listener) => listeners.push(listener);

/** The words' strip moves the page, so among pictures to mark it comes and goes only when they do. */
export function makeRoomForProgress() {
  $("#indexing-words").hidden = $("#indexing").hidden;
}

function showProgress({ state, progress, model }) {
  $("#indexing").hidden = state !== "indexing" && !progress;
  const bar = $("#indexing progress");
  let words = model.state === "loading" ? "Loading the model" : "Indexing";
  if (progress) words = STAGES[progress.stage] ?? words;
  if (progress?.total) {
    bar.value = progress.done / progress.total;
    words += `: ${number(progress.done)} of ${number(progress.total)}`;
    if (progress.stage === "downloading") words += " MB";
    if (progress.seconds_left != null) words += `, about ${timeLeft(progress.seconds_left)}`;
  } else {
    bar.removeAttribute("value");
    words += progress?.done ? `: ${number(progress.done)} so far` : "…";
  }
  $("#indexing-words").textContent = $("#indexing").hidden ? "Indexing has ended." : words;
  if (!$(":is(.batch, .results) .tile")) makeRoomForProgress();
}

function showTrouble({ state, message, model }) {
  const words = [
    message ?? (state === "offline" && "The folder is out of reach. Nothing has been erased."),
    model.state === "failed" && `Searching goes on without the model. ${model.message}`,
  ].filter(Boolean).join(" ");
  $("#trouble").hidden = !words;
  if ($("#trouble p").textContent !== words) $("#trouble p").textContent = words;
}

export async function poll() {
  try {
    status = await get("/status");
  } catch (error) {
    notify("connection", error.status === 401 ? error.message : `${error.message} Trying again…`);
    seen = "lost";
    return;
  } finally {
    clearTimeout(timer);
    const calm = status?.state !== "indexing" && seen !== "lost";
    if (!document.hidden) timer = setTimeout(poll, calm ? IDLE_POLL_MS : BUSY_POLL_MS);
  }
  notify("connection", null);
  showProgress(status);
  showTrouble(status);
  const { state, revision, images, skipped, videos, model } = status;
  const now = JSON.stringify([state, revision, images, skipped, videos, model]);
  if (seen && now !== seen) listeners.forEach((listener) => listener());
  seen = now;
}

/** Resolves once `status` is known. */
export const statusKnown = new Promise((resolve) => {
  onCollectionChange(resolve);
  poll().then(() => status && resolve());
});

export async function rescan() {
  await post("/rescan?retry_skipped=true");
  toast("Looking for new and changed files.");
  setTimeout(poll, BUSY_POLL_MS / 2);
}

export async function getModel() {
  await post("/model");
  await poll();
}

document.addEventListener("visibilitychange", () => document.hidden || poll());
addEventListener("online", poll);
