// Zooming and panning a picture in a scrolling stage. Touch screens pinch and scroll by themselves.

const MOST = 16;
const ONE_CLICK = 2.5;
const DRAG_PIXELS = 4;

export class Zoom {
  scale = 1;

  constructor(stage, onChange) {
    Object.assign(this, { stage, onChange });
    stage.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    stage.addEventListener("pointerdown", () => (this.dragged = 0));
    stage.addEventListener("pointermove", (event) => this.drag(event));
    stage.addEventListener("click", (event) => this.dragged > DRAG_PIXELS || this.toggle(event));
  }

  /** Keeps the spot under `pointer`, or the middle, where it is. */
  to(scale, pointer) {
    const { stage } = this;
    const box = stage.getBoundingClientRect();
    const x = pointer ? pointer.clientX - box.left : box.width / 2;
    const y = pointer ? pointer.clientY - box.top : box.height / 2;
    const next = Math.min(Math.max(scale, 1), MOST);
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
    if (buttons !== 1 || pointerType !== "mouse") return;
    this.dragged += Math.abs(movementX) + Math.abs(movementY);
    this.stage.scrollBy(-movementX, -movementY);
  }
}
