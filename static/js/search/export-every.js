// The dialog that exports a row for every picture, of this search or of several.

import { apiUrl, get } from "../api.js";
import { $, $$, el } from "../dom.js";
import { searchName } from "../words.js";
import { flush } from "./outbox.js";
import { search, searchPath } from "./search.js";

const SEARCHES_LISTED = 99;

const form = $("#every-form");
const others = $("#every-others");
const { format } = form.elements;

$("#open-every").addEventListener("click", async () => {
  const { items } = await get("/sessions", { limit: SEARCHES_LISTED });
  const choices = items
    .filter(({ id }) => id !== search.id)
    .map((each) => el("label", { class: "check" }, el("input", { type: "checkbox", value: each.id }), searchName(each)));
  $("div", others).replaceChildren(...choices);
  others.hidden = !choices.length;
  $("#export").close();
  $("#every").showModal();
});

format.addEventListener("change", () => (others.disabled = format.value !== "table"));
form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await flush();
  const joined = others.disabled ? [] : $$(":checked", others).map((box) => box.value);
  const href = joined.length
    ? apiUrl("/table", { search: [search.id, ...joined] })
    : apiUrl(`${searchPath}/export`, { format: format.value });
  el("a", { href, download: "" }).click();
});
