// Undo and Redo. Each press names its round and carries a key, so it acts once and on that round.

import { newKey, post } from "../api.js";
import { $ } from "../dom.js";
import { onKeys, onPress } from "../keys.js";
import { toast } from "../notices.js";
import { count } from "../words.js";
import { flush } from "./outbox.js";
import { accept, catchUp, onSearch, search, searchPath } from "./search.js";

const TIMEOUT_MS = 30_000;
const MADE_ELSEWHERE = "The last round was made in another tab or on another device. Undo again to take it back.";

/** Rounds made since this page opened that the person knows of. */
const known = new Set();
let lastAtOpening;
/** A request that may or may not have reached the server. The next press repeats it. */
let unanswered = null;

onSearch("data", () => (lastAtOpening ??= search.round_id ?? 0));
onSearch("round", (id) => {
  known.add(id);
  unanswered = null;
});

/** Says so, once, if Undo would now take back a round that was not made here. */
function warnedOfRound() {
  const id = search.round_id;
  if (!id || id <= lastAtOpening || known.has(id)) return false;
  known.add(id);
  toast(MADE_ELSEWHERE);
  return true;
}

// Undo stands beside the cut, and would otherwise surprise by taking back marks.
let cutBefore;
let cutCameLast = false;
onSearch("data", () => {
  // A cut that a preference places moves by itself with every round.
  const cut = JSON.stringify([search.prefer, search.cut_moved && search.cut, search.line?.images]);
  if (cutBefore !== undefined && cut !== cutBefore) cutCameLast = true;
  cutBefore = cut;
});
onSearch("round", () => (cutCameLast = false));

function warnedOfCut() {
  if (!cutCameLast) return false;
  cutCameLast = false;
  toast("Undo takes back marks, not the cut. Undo again to take back the last round of marks.");
  return true;
}

const roundFor = (action) => search?.[action === "undo" ? "round_id" : "redo_id"];

/** Gives the server's answer, or nothing if no round moved. */
async function request(action) {
  if (unanswered?.action !== action) {
    if (!roundFor(action) || (action === "undo" && (warnedOfCut() || warnedOfRound()))) return null;
    unanswered = { action, body: { round_id: roundFor(action), key: newKey() } };
  }
  const { body } = unanswered;
  try {
    const answer = await post(`${searchPath}/${action}`, body, AbortSignal.timeout(TIMEOUT_MS));
    unanswered = null;
    known.add(body.round_id);
    return answer;
  } catch (error) {
    if (!error.refused) {
      toast(`${error.message} It is safe to ${action} again: only this one round will move.`);
      return null;
    }
    unanswered = null;
    if (error.status === 409) await catchUp();
    if (error.status === 409 && action === "undo" && warnedOfRound()) return null;
    throw error;
  }
}

function describe({ undone, redone, message }) {
  if (message) return message;
  const { length } = undone ?? redone;
  const what = length ? count(length, "mark") : "an import that changed nothing";
  return undone ? `Took back ${what}.` : `Put back ${what}.`;
}

/**
 * Wires #undo, #redo and their keys. onChanged({undone or redone, source}) follows each change.
 * allows(roundId) keeps rounds out of this page's reach; whileBusy(work) runs the work, or drops it.
 */
export function offerUndo(onChanged, { allows = () => true, whileBusy = (work) => work() } = {}) {
  const buttons = { undo: $("#undo"), redo: $("#redo") };
  let working = false;

  function draw() {
    for (const [action, button] of Object.entries(buttons)) {
      const id = roundFor(action);
      button.disabled = unanswered?.action !== action && !(id && allows(id));
    }
  }

  async function move(action) {
    const answer = await request(action);
    if (!answer) return;
    accept(answer.session);
    toast(describe(answer));
    await onChanged(answer);
  }

  async function press(action) {
    if (working || !search) return;
    working = true;
    try {
      // A mark that is still on its way is the round to take back.
      await flush();
      if (!buttons[action].disabled) await whileBusy(() => move(action));
    } finally {
      working = false;
      draw();
    }
  }

  for (const [action, button] of Object.entries(buttons)) onPress(button, () => press(action));
  const byKey = ({ shiftKey }) => press(shiftKey ? "redo" : "undo");
  onKeys(document, { u: byKey, "Control+z": byKey });
  onSearch("data", draw);
}
