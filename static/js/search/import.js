// Importing labels from a CSV file, with a report of the rows that matched nothing.

import { newKey, pause, post } from "../api.js";
import { $, showRows } from "../dom.js";
import { notify } from "../notices.js";
import { count, number } from "../words.js";
import { flush } from "./outbox.js";
import { madeRound, refreshSearch, searchPath, tellOtherTabs } from "./search.js";

const MOST_TRIES = 4;
const RETRY_STEP_MS = 500;
const NOT_KNOWN = "The labels may have been imported all the same. It is safe to import the file again.";

const chooser = $("#import-file");

function report({ message, unmatched = [] }) {
  $("#import-words").textContent = message;
  showRows($("#import-report table"), unmatched.map(({ line, value, reason }) => [line, value, reason]));
  $("#import-report").showModal();
}

/** Sends the file until an answer comes. Its key makes that one import, however many arrive. */
async function upload(file) {
  const path = `${searchPath}/labels/import?key=${newKey()}`;
  for (let tries = 1; ; tries++) {
    try {
      return await post(path, file);
    } catch (error) {
      // A lock that comes between two tries says nothing about the first.
      if (error.refused && (tries === 1 || error.status !== 401)) throw new Error(`Nothing was imported. ${error.message}`);
      if (tries === MOST_TRIES) throw new Error(`${error.message} ${NOT_KNOWN}`);
      notify("import", `${error.message} Trying the import again…`);
      await pause(tries * RETRY_STEP_MS);
    }
  }
}

function describe({ imported, changed, blank, unmatched, unmatched_total }, name) {
  const listed = unmatched.length < unmatched_total ? ` The first ${number(unmatched.length)}:` : "";
  const rest = unmatched_total ? ` ${count(unmatched_total, "row")} matched nothing.${listed}` : "";
  const blanks = blank ? ` ${count(blank, "row")} had no label.` : "";
  const same = imported > changed ? ` ${count(imported - changed, "was", "were")} there already.` : "";
  return { message: `Imported ${count(imported, "label")} from ${name}.${same}${blanks}${rest}`, unmatched };
}

export const reportImport = (answer, name) => report(describe(answer, name));

async function importLabels(file) {
  const answer = await upload(file).finally(() => notify("import", null));
  madeRound(answer.made_round);
  return describe(answer, file.name);
}

export function offerImport(onImported) {
  $("#import").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", async () => {
    const [file] = chooser.files;
    chooser.value = "";
    await flush();
    const outcome = await importLabels(file).catch((error) => error);
    await refreshSearch().finally(() => report(outcome));
    tellOtherTabs();
    onImported();
  });
}
