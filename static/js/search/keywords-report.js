// What a run of keywords would do, or has done, as the server counted it.

import { $, showLines, showText } from "../dom.js";
import { count, number } from "../words.js";
import { roughly, showFigures } from "./chances.js";
import { searchId, sorts } from "./search.js";

const spelt = (keyword) => keyword.replaceAll("|", " › ");
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

function change({ path, added, removed, created, deleted }) {
  const words = [...added.map((keyword) => `+${keyword}`), ...removed.map((keyword) => `−${keyword}`), created && "(new)", deleted && "(deleted)"];
  return `${path}  ${words.filter(Boolean).join(" ")}`;
}

function exiftool(keyword, marked) {
  const tag = quoted(keyword.split("|").at(-1));
  const files = ["jpg", "jpeg", "dng", "heic", "tif"].map((ending) => `-ext ${ending}`).join(" ");
  return `morelike export FOLDER -s ${searchId}${marked ? " --marked" : ""} -0 | xargs -0r exiftool ${files} -XMP-dc:Subject-=${tag} -XMP-dc:Subject+=${tag}`;
}

function headline({ dry_run: dry, changed, keywords }, takenBack) {
  const pictures = Object.values(keywords).reduce((sum, each) => sum + each, 0);
  if (!dry) return `Done: ${count(changed, "sidecar")} changed.`;
  if (takenBack) return changed ? `Preview: “${spelt(takenBack)}” goes from ${count(changed, "sidecar")}.` : `Preview: no sidecar would lose “${spelt(takenBack)}”.`;
  const names = Object.keys(keywords);
  const what = names.length === 1 ? `“${spelt(names[0])}”` : count(names.length, "keyword");
  return pictures ? `Preview: ${what} for ${count(pictures, "picture")}.` : "Preview: no picture gets a keyword.";
}

/** Without a report, `words` say why there is none. */
export function drawReport(report, { words, marked, takenBack } = {}) {
  const classes = sorts ? Object.entries(report?.keywords ?? {}).sort(([, a], [, b]) => b - a) : [];
  showLines($("#keywords-classes"), `List the ${count(classes.length, "keyword")}`, classes.map(([name, pictures]) => `${spelt(name)}: ${count(pictures, "picture")}`), classes.length);
  const figure = (name) => (report ? number(report[name]) : "–");
  $("#keywords-words").textContent = words ?? headline(report, takenBack);
  showFigures($("#keywords-preview dl"), [
    ["New sidecars", figure("created")],
    ["Merged into", figure("merged")],
    ["Taken back", figure("taken_back")],
    ["Had it already", figure("unchanged")],
  ]);
  const { predicted, expected_wrong: wrong, notice, not_read: unread, keywords = {} } = report ?? {};
  const { changes = [], changed, left_alone: left = [], left_alone_total: leftTotal } = report ?? {};
  $("#keywords-whose").textContent = predicted ? `You have not marked ${number(predicted)} of the pictures. Estimated wrong: ${roughly(wrong)}.` : "";
  showText($("#keywords-notice"), notice);
  $("#keywords-unread").hidden = !unread;
  $("#keywords-unread p").textContent = `Lightroom reads no sidecar for a JPEG, DNG, HEIC or TIFF, so ${count(unread, "picture gets", "pictures get")} no keyword.`;
  $("#keywords-unread details").hidden = sorts;
  $("#keywords-exiftool").textContent = exiftool(Object.keys(keywords)[0] ?? "", marked);
  showLines($("#keywords-left"), `${count(leftTotal, "file is", "files are")} left alone`, left.map(({ path, reason }) => `${path}: ${reason}`), leftTotal);
  showLines($("#keywords-changes"), `List the ${count(changed, "sidecar")}`, changes.map(change), changed);
}
