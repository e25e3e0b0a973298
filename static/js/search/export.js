// The export dialog.

import { apiUrl, get } from "../api.js";
import { $, el } from "../dom.js";
import { number } from "../words.js";
import { flush } from "./outbox.js";
import { search, searchPath } from "./search.js";

const form = $("#export-form");

export async function openExport() {
  $("#export").showModal();
  await flush();
  const { above_cut, sampled, trained } = await get(`${searchPath}/progress`);
  const { relevant } = search.pools;
  $("#export-matches").textContent = `${sampled ? "about " : ""}${number(relevant + above_cut)}`;
  $("#export-marked").textContent = number(relevant);
  $("#export-concept").hidden = !trained;
}

form.elements.k.addEventListener("input", () => (form.elements.select.value = "top"));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const { format, select, k } = Object.fromEntries(new FormData(form));
  await flush();
  const href = apiUrl(`${searchPath}/export`, { format, select, k: select === "top" ? k : null });
  el("a", { href, download: "" }).click();
});
