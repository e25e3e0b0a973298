// Offers the model where there is none yet. Nothing is downloaded before the click.

import { $ } from "./dom.js";
import { getModel, onCollectionChange, status, statusKnown } from "./status.js";

const panel = $("#offer");
const button = $("button", panel);

function show() {
  const { offer, state } = status.model;
  panel.hidden = !offer;
  if (!offer) return;
  const size = `${(offer.megabytes / 1000).toFixed(1)} GB`;
  button.textContent = state === "failed" ? "Try again" : offer.cached ? "Use the model" : "Get the model";
  $("#offer-cost").textContent = offer.cached
    ? "SigLIP 2 is on this machine already."
    : `SigLIP 2 is a ${size} download from ${offer.source}, and runs here.`;
}

button.addEventListener("click", async () => {
  button.disabled = true;
  try {
    await getModel();
  } finally {
    button.disabled = false;
  }
});
onCollectionChange(show);
statusKnown.then(show);
