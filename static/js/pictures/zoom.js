// Zooming and panning a picture in a scrolling stage. Touch screens pinch and scroll by themselves.

import { clamp, inside } from "./boxes.js";

const MOST = 16;
const MOST_PIXELS_A_PIXEL = 4;
const REGION_FILLS = 0.8;
const ONE_CLICK = 2.5;
const DRAG_PIXELS = 4;

export class Zoom {
  scale = 1;
  /** The picture's width in its own pixels, if known. */
  fullWidth = 0;

  /** `frame` lies exactly on the picture. While `isDrawing()`, the main button is not for zooming. */
  constructor(stage, frame, { onChange, isDrawing }) {
    Object.assign(this, { stage, frame, onChange, isDrawing });
    stage.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    stage.addEventListener("pointerdown", () => (this.dragged = 0));
    stage.addEventListener("pointermove", (event) => this.drag(event));
    stage.addEventListener("click", (event) => this.dragged > DRAG_PIXELS || isDrawing() || this.toggle(event));
    stage.addEventListener("contextmenu", (event) => isDrawing() && event.preventDefault());
  }

  /** The part of the picture that is on the screen. A pinch counts too. */
  get inView() {
    const [all, stage] = [this.frame, this.stage].map((node) => node.getBoundingClientRect());
    const { offsetLeft, offsetTop, width, height } = visualViewport;
    const across = (at) => clamp((at - all.left) / all.width, 0, 1);
    const down = (at) => clamp((at - all.top) / all.height, 0, 1);
    const [x, y] = [across(Math.max(stage.left, offsetLeft)), down(Math.max(stage.top, offsetTop))];
    const [right, bottom] = [across(Math.min(stage.right, offsetLeft + width)), down(Math.min(stage.bottom, offsetTop + height))];
    return inside({ x, y, width: right - x, height: bottom - y });
  }

  get most() {
    const fitted = this.frame.offsetWidth / this.scale;
    return Math.max(MOST, fitted && (MOST_PIXELS_A_PIXEL * this.fullWidth) / fitted);
  }

  /** Fills the stage with a box, or at least goes to its middle. */
  toRegion({ x, y, width, height }) {
    const { stage, frame } = this;
    const room = Math.min(stage.clientWidth / (width * frame.offsetWidth), stage.clientHeight / (height * frame.offsetHeight));
    this.to(Math.max(REGION_FILLS * room * this.scale, 1.25));
    const [all, view] = [frame, stage].map((node) => node.getBoundingClientRect());
    stage.scrollBy(
      all.left + (x + width / 2) * all.width - view.left - view.width / 2,
      all.top + (y + height / 2) * all.height - view.top - view.height / 2,
    );
  }

  /** Keeps the spot under `pointer`, or the middle, where it is. */
  to(scale, pointer) {
    const { stage } = this;
    const box = stage.getBoundingClientRect();
    const x = pointer ? pointer.clientX - box.left : box.width / 2;
    const y = pointer ? pointer.clientY - box.top : box.height / 2;
    const next = clamp(scale, 1, this.most);
    const growth = next / this.scale;
    const [left, top] = [(stage.scrollLeft + x) * growth - x, (stage.scrollTop + y) * growth - y];
    this.scale = next;
    stage.style.setProperty("--zoom", next);
    stage.classList.toggle("zoomed", next > 1);
    stage.scrollTo(left, top);
    this.onChange(next > 1);
  }

  by(factor, pointer) {
    this.to(this.scale * factor, pointer);
  }

  toggle(pointer) {
    this.to(this.scale > 1 ? 1 : ONE_CLICK, pointer);
  }

  wheel(event) {
    event.preventDefault();
    this.by(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), event);
  }

  drag({ buttons, pointerType, movementX, movementY }) {
    if (!buttons || (buttons === 1) === this.isDrawing() || pointerType !== "mouse") return;
    this.dragged += Math.abs(movementX) + Math.abs(movementY);
    this.stage.scrollBy(-movementX, -movementY);
  }
}
