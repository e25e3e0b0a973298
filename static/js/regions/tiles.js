// Tiling the large pictures. Nothing starts before its cost is on the page.

import { get, newestOnly, put, remove } from "../api.js";
import { $, $$, showText } from "../dom.js";
import { onCollectionChange, poll, status, statusKnown } from "../status.js";
import { count, duration, fileSize, number } from "../words.js";

const BUSY_POLL_MS = 2000;

const form = $("#tiling-form");
const choices = $$("[name=side]", form);
const costs = new Map();
let tiling, timer, costed;

const chosen = () => Number(form.elements.side.value);

function drawButton() {
  const button = $("button", form);
  button.disabled = !costs.get(chosen())?.images || chosen() === tiling.side;
  button.textContent = tiling.side ? "Tile anew at this size" : "Start tiling";
}

/** One at a time, as each is timed. It stops when the costs of a changed collection are asked for. */
async function showCosts(collection) {
  for (const choice of choices) {
    const { error, ...cost } = await get("/tiling/plan", { side: choice.value }).catch((error) => ({ error }));
    if (costed !== collection) return;
    costs.set(Number(choice.value), cost);
    choice.disabled = cost.images === 0;
    const words = cost.images ? `${count(cost.images, "picture")}, about ${duration(cost.seconds)} and ${fileSize(cost.bytes)}` : "No picture is large enough";
    $(".note", choice.parentNode).textContent = error?.message ?? words;
    drawButton();
  }
  if ([...costs.values()].some(({ side }) => !side)) costed = null;
}

function draw(now) {
  const { side, images, done, bytes, obstacle } = now;
  if (side !== tiling?.side) for (const choice of choices) choice.checked = Number(choice.value) === side;
  tiling = now;
  const isBusy = side && done < images && status.state === "indexing";
  const howFar = done < images ? `${number(done)} of ${count(images, "large picture")}` : count(images, "large picture");
  const rest = done < images && !isBusy ? "The others could not be read yet." : "New pictures get theirs as they come.";
  $("#tiling-now").hidden = !side;
  if (side) showText($("#tiling-now p"), `Tiles of ${number(side)} pixels cover ${howFar}, and take ${fileSize(bytes)}. ${isBusy ? "" : rest}`);
  $("#tiling-stop").textContent = isBusy ? "Stop, and delete the tiles" : "Delete the tiles";
  showText($("#tiling-obstacle"), obstacle);
  form.hidden = Boolean(obstacle);
  drawButton();
  clearTimeout(timer);
  if (isBusy) timer = setTimeout(showTiling, BUSY_POLL_MS);
  const collection = JSON.stringify([status.images, status.model.state]);
  if (!obstacle && costed !== collection) {
    costed = collection;
    showCosts(collection);
  }
}

const showTiling = newestOnly(() => statusKnown.then(() => get("/tiling")), draw);

async function change(request, thenFocus) {
  $("#tiling-error").textContent = "";
  await request.catch((error) => ($("#tiling-error").textContent = error.message));
  await poll();
  await showTiling();
  thenFocus?.focus();
}

const mayDelete = () =>
  !tiling.done || confirm(`Delete the tiles of ${count(tiling.done, "picture")}? Making them again takes as long as it did.`);

form.addEventListener("change", drawButton);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  if (mayDelete()) change(put("/tiling", { side: chosen() }), $(":checked", form));
});
$("#tiling-stop").addEventListener("click", () => mayDelete() && change(remove("/tiling"), $("input:enabled", form)));
onCollectionChange(showTiling);
showTiling();
