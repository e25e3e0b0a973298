// The dialog for choosing the part of a picture that a search starts from.

import { $ } from "../dom.js";
import { onKeys } from "../keys.js";
import { toast } from "../notices.js";
import { showUntilBack } from "./back.js";
import { BoxEditor } from "./box-editor.js";
import { WHOLE, placeOf, resized } from "./boxes.js";

const dialog = $("#box");
const canvas = $("#box-canvas");
const picture = $("img", canvas);
const editor = new BoxEditor($("#box-stage"), $(".boxes", canvas), { most: 1, status: $("#box-place") });
let finish;

function use() {
  if (canvas.classList.contains("waiting")) return;
  dialog.close();
  finish(placeOf(editor.onShow[0]));
}

function nudge(event) {
  editor.choose(0);
  editor.nudge(event);
}

/** Calls `onChosen({x, y, width, height})`, in fractions of the picture, unless cancelled. */
export function chooseBox(url, onChosen, suggested) {
  finish = onChosen;
  canvas.classList.add("waiting");
  picture.src = url;
  editor.enabled = true;
  editor.show([], suggested ?? resized(WHOLE, 0.5, 0.5));
  showUntilBack(dialog);
}

picture.addEventListener("load", () => {
  canvas.style.setProperty("--aspect", picture.naturalWidth / picture.naturalHeight);
  canvas.classList.remove("waiting");
});
picture.addEventListener("error", () => {
  dialog.close();
  toast("This picture is out of reach, so no part of it can be searched for.");
});
$("#box-use").addEventListener("click", use);
onKeys(dialog, { ArrowLeft: nudge, ArrowRight: nudge, ArrowUp: nudge, ArrowDown: nudge, Enter: use });
