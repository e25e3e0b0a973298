// Pictures from outside the collection: chosen, dropped or pasted.

import { $ } from "../dom.js";

const chooser = $("#picture-file");
const curtain = $("#drop");

export function onIncomingFiles(receive) {
  $("#add-picture").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    receive([...chooser.files]);
    chooser.value = "";
  });

  addEventListener("paste", (event) => {
    if (!event.clipboardData.files.length) return;
    event.preventDefault();
    receive([...event.clipboardData.files]);
  });

  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    curtain.hidden = false;
  });
  curtain.addEventListener("dragleave", () => (curtain.hidden = true));
  addEventListener("drop", (event) => {
    curtain.hidden = true;
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    receive([...event.dataTransfer.files]);
  });
}
