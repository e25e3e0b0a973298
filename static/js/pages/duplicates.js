// Identical files and edited copies, group by group.

import { go, onAddressChange, parameter } from "../address.js";
import { apiUrl, get, newestOnly, pictureUrl } from "../api.js";
import { $, el, showEmpty } from "../dom.js";
import { compareAll, duplicatesStatus, followComparing, progressWords } from "../duplicates.js";
import "../frame.js";
import { loadPage, showPager } from "../pager.js";
import { onCollectionChange, status as collection, statusKnown } from "../status.js";
import { suggestFolders } from "../suggestions.js";
import { count, fileSize, number } from "../words.js";

const PAGE_SIZE = 40;
const COMPARED_UNASKED = 20_000; // about a minute's work
const RETRY_MS = 1000;
const KINDS = { best: "Best", identical: "Identical", edited: "Edited copy" };

const form = $("#across");
const panel = $("#comparing");
/** Null until it is known. */
let uncompared = null;
let busy = false;
let drawn;

const folders = () => ({ across: parameter("across"), to: parameter("to") });

function card(file, frame, size) {
  const { path, kind, flaws, width, height, bytes } = file;
  const flawWords = flaws.join(", ").replace(/^./, (first) => first.toUpperCase());
  frame.append(el("img", { src: pictureUrl(file, size), alt: "", loading: "lazy" }));
  return el(
    "li",
    { "data-kind": kind },
    frame,
    el("span", { class: "kind" }, (kind === "edited" && flawWords) || KINDS[kind]),
    el("p", { class: "path" }, path),
    el("p", { class: "note" }, [width && `${width} × ${height}`, fileSize(bytes)].filter(Boolean).join(" · ")),
  );
}

function openPair(pair) {
  $("#compare .copies").replaceChildren(...pair.map((file) => card(file, el("span", { class: "frame" }), "preview")));
  $("#compare").showModal();
}

function groupItem({ group, total, items }) {
  const cards = items.map((file, at) => {
    const onclick = () => openPair([items[0], items[at || 1]]);
    const label = `Enlarge ${file.path} beside ${at ? "the best" : "the next"} copy`;
    return card(file, el("button", { type: "button", class: "frame", "aria-label": label, onclick }), "thumbnail");
  });
  const more = total > items.length ? `, of which the downloaded list has the other ${number(total - items.length)}` : "";
  return el("li", {}, el("h2", {}, `Group ${number(group)} · ${count(total, "file")}${more}`), el("ul", { class: "copies" }, ...cards));
}

function drawList({ list, error }) {
  const { across, to } = folders();
  $("#across-error").textContent = error?.message ?? "";
  // Drawing the same again would take the keyboard's place away.
  const items = list?.items ?? [];
  if (drawn !== (drawn = JSON.stringify(items))) $("#groups").replaceChildren(...items.map(groupItem));
  const isFinal = uncompared === 0 && collection.state !== "indexing";
  $("#groups").setAttribute("aria-busy", busy || uncompared === null);
  $("#summary").textContent = list?.total
    ? `${count(list.total, "group")}${isFinal ? "" : " so far"}, with ${count(list.extra, "extra file")} of ${fileSize(list.extra_bytes)}`
    : "";
  $("#download").hidden = !list?.total || uncompared !== 0;
  $("#download").href = apiUrl("/duplicates/export", folders());
  const none = across ? ["No leaks", `No picture in ${across} has a copy in ${to}.`] : ["No duplicates", "Every picture is here just once."];
  showEmpty(list && !list.total && isFinal ? none : null);
  showPager(list ?? { total: 0, size: PAGE_SIZE, page: 1 });
}

const showList = newestOnly(async () => {
  await statusKnown;
  try {
    return { list: await loadPage(PAGE_SIZE, (range) => get("/duplicates", { ...range, ...folders() })) };
  } catch (error) {
    if (!error.refused) throw error;
    return { error };
  }
}, drawList);

function drawStatus(status) {
  const { state, progress, message } = status;
  const isComparing = state === "comparing";
  uncompared = status.uncompared;
  panel.hidden = !isComparing && !uncompared;
  const waiting = `${count(uncompared, "picture has", "pictures have")} not been compared, so edited copies may be lacking.`;
  $("p", panel).textContent = isComparing ? progressWords(progress) : [message, waiting].filter(Boolean).join(" ");
  $("button", panel).hidden = isComparing;
  const bar = $("progress", panel);
  bar.hidden = !isComparing;
  if (progress?.total) bar.value = progress.done / progress.total;
  else bar.removeAttribute("value");
}

async function update(asked = false) {
  if (busy) return showList();
  busy = true;
  try {
    await statusKnown;
    const status = await duplicatesStatus();
    drawStatus(status);
    showList();
    const isQuick = status.uncompared <= COMPARED_UNASKED && collection.state === "ready";
    const starts = status.state === "idle" && status.uncompared && (asked || isQuick);
    drawStatus(await (starts ? compareAll(drawStatus) : followComparing(status, drawStatus)));
  } catch (error) {
    if (error.status !== 0) throw error;
    // The comparing goes on without the connection.
    return setTimeout(update, RETRY_MS);
  } finally {
    busy = false;
  }
  await showList();
}

function drawForm() {
  for (const [name, folder] of Object.entries(folders())) form.elements[name].value = folder;
  $("#everywhere").hidden = !parameter("across") && !parameter("to");
  $("#leaks").open ||= !$("#everywhere").hidden;
}

[form.elements.across, form.elements.to].forEach(suggestFolders);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  go({ ...Object.fromEntries(new FormData(form)), page: null });
});
$("#everywhere").addEventListener("click", () => {
  go({ across: null, to: null, page: null });
  form.elements.across.focus();
});
$("button", panel).addEventListener("click", () => update(true));
onAddressChange(drawForm);
onAddressChange(showList);
onCollectionChange(() => update());
drawForm();
update();
