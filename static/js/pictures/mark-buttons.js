// The Match, No match and Skip buttons of a dialog.

import { $$ } from "../dom.js";

/** `subject()` gives {marks, images}. Returns a function that brings the buttons up to date. */
export function markButtons(dialog, subject) {
  const buttons = $$("[data-label]", dialog);
  const draw = () => {
    const { marks, images } = subject();
    for (const button of buttons) {
      const pressed = images.every((image) => marks.labelOf(image) === button.dataset.label);
      button.setAttribute("aria-pressed", pressed);
    }
  };
  for (const button of buttons) {
    button.addEventListener("click", () => {
      const { marks, images } = subject();
      marks.toggle(images, button.dataset.label);
      draw();
    });
  }
  return draw;
}
