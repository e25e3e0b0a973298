// Importing labels from a CSV file, with a report of the rows that matched nothing.

import { post } from "../api.js";
import { $, showRows } from "../dom.js";
import { count, number } from "../words.js";
import { flush } from "./outbox.js";
import { refreshSearch, searchPath, tellOtherTabs } from "./search.js";

const chooser = $("#import-file");

function report(words, unmatched = []) {
  $("#import-words").textContent = words;
  showRows($("#import-report table"), unmatched.map(({ line, value, reason }) => [line, value, reason]));
  $("#import-report").showModal();
}

async function importLabels(file) {
  await flush();
  const { imported, blank, unmatched, unmatched_total } = await post(`${searchPath}/labels/import`, file);
  const listed = unmatched.length < unmatched_total ? ` The first ${number(unmatched.length)}:` : "";
  const rest = unmatched_total ? ` ${count(unmatched_total, "row")} matched nothing.${listed}` : "";
  const blanks = blank ? ` ${count(blank, "row")} had no label.` : "";
  report(`Imported ${count(imported, "label")} from ${file.name}.${blanks}${rest}`, unmatched);
}

export function offerImport(onImported) {
  $("#import").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", async () => {
    const [file] = chooser.files;
    chooser.value = "";
    await importLabels(file).catch((error) => report(`Nothing was imported. ${error.message}`));
    await refreshSearch();
    tellOtherTabs();
    onImported();
  });
}
