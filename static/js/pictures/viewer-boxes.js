// The boxes on the picture in the viewer, and the tools that put them on its mark.

import { $ } from "../dom.js";
import { onPress } from "../keys.js";
import { toast } from "../notices.js";
import { BoxEditor } from "./box-editor.js";
import { merged, sameBoxes } from "./boxes.js";

// A run of presses of the arrow keys is one change.
const KEY_PATIENCE_MS = 600;

export class ViewerBoxes {
  /** The changes made here to this picture while on show, each {before, after}. None is from elsewhere. */
  changes = [];
  note = ({ detail }) => detail.id === this.image.id && this.changes.push(detail);
  /** The list that the editor's change began from. The mark's may change under it, from elsewhere. */
  before = [];
  timer = null;

  constructor(stage, inView) {
    const bar = $("#viewer-boxes");
    this.editor = new BoxEditor(stage, $(".boxes", stage), {
      most: Number(bar.dataset.most),
      status: $("#viewer-box-place"),
      inView,
      onChange: (byKey) => this.saveSoon(byKey),
      onDraw: () => this.drawTools(),
    });
    $("#viewer-draw").addEventListener("click", () => this.toggle());
    onPress($("#box-add"), () => this.editor.add());
    onPress($("#box-remove"), () => this.editor.remove());
    onPress($("#box-accept"), () => this.accept());
    onPress($("#box-undo"), () => this.undo());
    addEventListener("pagehide", () => this.save());
    document.addEventListener("visibilitychange", () => this.save());
  }

  get drawing() {
    return this.editor.enabled;
  }

  set drawing(value) {
    this.save();
    this.editor.enabled = value;
  }

  /** `marks` is null where pictures take no boxes. */
  show(image, marks) {
    this.save();
    this.editor.cancel();
    this.marks?.removeEventListener("marked", this.note);
    marks?.addEventListener("marked", this.note);
    Object.assign(this, { image, marks, changes: [] });
    this.editor.choose(-1);
    this.follow();
  }

  /** Shows what the mark holds now, unless a change is under way. */
  follow() {
    const { editor, marks, image } = this;
    if (editor.drag || this.timer) return;
    this.before = marks?.boxesOf(image) ?? [];
    editor.show(this.before, marks?.proposedFor(image));
  }

  drawTools() {
    const { boxes, proposed, chosen } = this.editor;
    $("#viewer-draw").hidden = !this.marks;
    $("#viewer-draw").setAttribute("aria-pressed", this.drawing);
    $("#viewer-boxes").hidden = !this.drawing;
    // Not `disabled`, which would drop the focus of the button that was just pressed.
    $("#box-accept").setAttribute("aria-disabled", !proposed);
    $("#box-remove").setAttribute("aria-disabled", !boxes[chosen]);
    $("#box-undo").setAttribute("aria-disabled", !this.changes.length && !this.timer);
  }

  toggle() {
    if (!this.marks) return;
    this.drawing = !this.drawing;
    this.editor.surface.focus({ preventScroll: true });
    this.editor.say(this.drawing ? "Drawing boxes. A adds one, and Tab goes to each." : "No longer drawing boxes");
  }

  saveSoon(byKey) {
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.save(), KEY_PATIENCE_MS);
    if (byKey) this.drawTools();
    else this.save();
  }

  save() {
    if (!this.timer) return;
    clearTimeout(this.timer);
    this.timer = null;
    const { marks, image, editor } = this;
    const after = editor.drag?.before ?? editor.boxes;
    const boxes = merged(marks.boxesOf(image), this.before, after);
    this.before = after;
    if (!sameBoxes(boxes, marks.boxesOf(image))) marks.setBoxes(image, boxes);
  }

  accept() {
    this.save();
    if (this.marks?.accept([this.image]).length) this.editor.say("Accepted the outline");
  }

  undo() {
    this.save();
    if (!this.changes.length) return;
    const [last, earlier] = [this.changes.at(-1), this.changes.slice(0, -1)];
    const could = this.marks.takeBackChange(this.image, last);
    this.changes = could ? earlier : [];
    this.drawTools();
    if (could) this.editor.say("Took back the last change");
    else toast("This picture has been marked elsewhere since, so nothing was taken back.");
  }
}
