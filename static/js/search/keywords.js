// The dialog that writes keywords into sidecars. It writes only what it has previewed.

import { get, newestOnly, post } from "../api.js";
import { $, showText } from "../dom.js";
import { onPress } from "../keys.js";
import { read, write } from "../storage.js";
import { count, dateAndTime, number } from "../words.js";
import { drawReport } from "./keywords-report.js";
import { flush } from "./outbox.js";
import { search, searchId, searchPath, sorts } from "./search.js";

const TYPING_MS = 300;
const POLL_MS = 1000;
const SURE = 0.9;
/** The phrase "a photo of a dog" suggests the keyword "dog". */
const ARTICLE = /^(an? (photo|picture) of )?((an?|the) )?/i;
const PROGRAMS = {
  any: "The keyword goes into the sidecars that a picture has, or else a new IMG.jpg.xmp. The pictures do not change.",
  darktable: "Writes IMG.CR2.xmp. In darktable, turn on “look for updated XMP files on startup” and start it again, or it will overwrite the keyword.",
  digikam: "Writes IMG.CR2.xmp. In digiKam, turn on “Read from sidecar files”, and reread the pictures’ metadata.",
  lightroom: "Writes IMG.xmp, for RAW files only. In Lightroom, choose “Save Metadata to Files” first, and “Read Metadata from Files” afterwards.",
  "capture-one": "Writes IMG.xmp for every file. A RAW and its JPEG share it.",
};

const dialog = $("#keywords");
const form = $("#keywords-form");
const TAKING_BACK = "It is taken out wherever morelike wrote it, for any search or program. Where you or another program put it, it stays.";
const { keyword, program, which, takeBack } = form.elements;
const [writeButton, undoButton] = [$("#write-keywords"), $("#undo-keywords")];
/** {body, report}, while the preview is that of the form as it stands. */
let previewed = null;
let server = { refusal: null, last_run: null };
let busy = false;
let showsOutcome = false;
let previewing = Promise.resolve();
let timer;

const choice = () =>
  takeBack.checked
    ? { keyword: keyword.value.trim() }
    : { keyword: keyword.value.trim(), program: program.value, marked: which.value === "marked", min_confidence: which.value === "sure" ? SURE : 0 };
const runPath = () => (takeBack.checked ? "/keywords/take-back" : `${searchPath}/keywords`);

function drawButtons() {
  const { refusal, last_run: last } = server;
  const changed = previewed?.report.changed;
  writeButton.disabled = busy || !(changed || showsOutcome) || Boolean(refusal);
  const action = takeBack.checked ? "Take back" : changed ? `Write ${count(changed, "sidecar")}` : "Write";
  writeButton.textContent = showsOutcome ? "Preview again" : action;
  writeButton.classList.toggle("primary", !showsOutcome);
  undoButton.hidden = !last || Boolean(refusal);
  undoButton.disabled = keyword.disabled = takeBack.disabled = busy;
  program.disabled = which.disabled = busy || takeBack.checked;
  const name = last?.keyword ? `“${last.keyword}”` : "classes";
  $("#keywords-last").textContent = last ? `Last run${last.finished || busy ? "" : ", unfinished"}: ${name} ${last.took_back ? "taken back from" : "in"} ${count(last.changed, "sidecar")}, ${dateAndTime(last.started_at)}.` : "";
}

const showReason = (text) => ($("#keywords-reason").textContent = text ?? server.refusal ?? "");

async function fetchPreview() {
  const [path, body] = [runPath(), choice()];
  try {
    await flush();
    server = await get("/keywords");
    if (!body.keyword && (!sorts || takeBack.checked)) return {};
    return { body, report: await post(path, { ...body, dry_run: true }) };
  } catch (error) {
    return { error };
  }
}

const preview = newestOnly(fetchPreview, ({ body, report, error }) => {
  if (busy || (body && JSON.stringify(body) !== JSON.stringify(choice()))) return;
  previewed = report && { body, report };
  drawReport(report, report ? { ...body, takenBack: takeBack.checked && body.keyword } : { words: error ? "There is no preview." : "Type a keyword to see what would change." });
  showReason(error?.message);
  drawButtons();
});

function previewSoon(delay) {
  previewed = null;
  showsOutcome = false;
  $("#keywords-program").textContent = takeBack.checked ? TAKING_BACK : PROGRAMS[program.value];
  showText($("#keywords-words"), "Working out what would change…");
  drawButtons();
  clearTimeout(timer);
  // One at a time, and only the latest: each reads every sidecar.
  const mine = (timer = setTimeout(() => (previewing = previewing.then(() => mine === timer && preview())), delay));
}

/** A request that fails may still have been carried out, so what follows is a new preview. */
async function carryOut(path, body, doing) {
  const before = server.last_run?.id;
  clearTimeout(timer);
  timer = null;
  [busy, showsOutcome] = [true, false];
  previewed = null;
  $("#keywords-words").textContent = `${doing}…`;
  drawButtons();
  const polling = setInterval(async () => {
    const { last_run: run } = await get("/keywords");
    if (busy && run && !body.run && run.id !== before) $("#keywords-words").textContent = `${doing}: ${number(run.changed)} so far…`;
  }, POLL_MS);
  try {
    // A preview that came after the outcome would be out of date.
    await previewing;
    const report = await post(path, body);
    server = await get("/keywords");
    [busy, showsOutcome] = [false, true];
    drawReport(report, { ...body, words: body.run && `Undone: ${count(report.changed, "sidecar")} changed back.` });
    showReason();
  } catch (error) {
    busy = false;
    await preview();
    showReason(error.message);
  } finally {
    clearInterval(polling);
    drawButtons();
    // The button that was pressed is out of use now.
    if (dialog.open) $(".sheet-head button", dialog).focus();
  }
}

onPress(writeButton, () => {
  if (!previewed) return previewSoon(0);
  const { body, report } = previewed;
  if (takeBack.checked) return carryOut(runPath(), { ...body, plan: report.plan }, "Taking back");
  write(`${searchId}:keywords`, { keyword: body.keyword, which: which.value });
  write("keywords:program", body.program);
  return carryOut(runPath(), { ...body, plan: report.plan }, "Writing");
});
onPress(undoButton, () => carryOut("/keywords/undo", { run: server.last_run.id }, "Undoing"));

form.addEventListener("input", ({ target }) => previewSoon(target === keyword ? TYPING_MS : 0));
// Enter previews. Only the button writes.
form.addEventListener("submit", (event) => {
  event.preventDefault();
  previewSoon(0);
});

$("#open-keywords").addEventListener("click", () => {
  $("#export").close();
  dialog.showModal();
  if (busy) return;
  takeBack.checked = false;
  const kept = read(`${searchId}:keywords`);
  keyword.value ||= kept?.keyword ?? (sorts ? "" : (search.name || search.text || "").replace(ARTICLE, ""));
  which.value = kept?.which ?? which.value;
  program.value = read("keywords:program") ?? program.value;
  keyword.select();
  drawReport(null, { words: "" });
  previewSoon(0);
});
