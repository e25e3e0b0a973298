// What a picture's file and sidecars say of it, as the viewer shows it.

import { get, startSearch } from "../api.js";
import { el } from "../dom.js";
import { withKey } from "../once.js";
import { count, fileName } from "../words.js";

const MOST_STARS = 5;
const inSearch = Boolean(document.querySelector("#limit"));
let latest;

const degrees = (value, sides) => `${Math.abs(value).toFixed(4)}° ${sides[value < 0 ? 1 : 0]}`;
export const placeWords = ({ latitude, longitude }) => `${degrees(latitude, "NS")}, ${degrees(longitude, "EW")}`;

function stars(rating) {
  if (rating < 0) return "Rejected";
  const drawn = "★".repeat(rating).padEnd(MOST_STARS, "☆");
  return el("span", { class: "stars", role: "img", "aria-label": count(rating, "star") }, drawn);
}

/** A search takes the limit itself. Elsewhere it starts one, with nothing marked. */
function nearButton({ path, place }) {
  const onclick = async ({ target }) => {
    if (!inSearch) return startSearch(withKey("near", { name: `Near ${fileName(path)}`, scope: { near: place } }));
    target.closest("dialog").close();
    document.dispatchEvent(new CustomEvent("near", { detail: place }));
  };
  return el("button", { type: "button", class: "link", onclick }, `${inSearch ? "Limit to" : "Search"} near this picture`);
}

function draw(image, node) {
  const { rating, camera, camera_serial: serial, keywords, place } = image;
  const details = [
    rating && stars(rating),
    camera && (serial ? `${camera} #${serial}` : camera),
    keywords?.length && `Keywords: ${keywords.join(", ")}`,
    place && placeWords(place),
    place && nearButton(image),
  ].filter(Boolean);
  node.hidden = !details.length;
  node.replaceChildren(...details.flatMap((detail, at) => (at ? [" · ", detail] : [detail])));
}

export async function showDetails(image, node) {
  latest = image;
  draw(image, node);
  // Lists of labels name their pictures, and no more.
  const whole = !image.keywords && (await get(`/images/${image.id}`).catch(() => null));
  if (whole && latest === image) draw(whole, node);
}
