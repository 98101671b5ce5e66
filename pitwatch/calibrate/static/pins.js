// The dealer's spot and the boxes: click to add, drag or use the arrow keys to move.

import { drawPin } from "./overlay.js";

const MOST_BOXES = 20;
const ARROWS = { ArrowLeft: [-2, 0], ArrowRight: [2, 0], ArrowUp: [0, -2], ArrowDown: [0, 2] };

export class Pins {
  dealer = null;
  boxes = [];
  chosen = null;

  constructor(group, places, unit, onChange) {
    Object.assign(this, { group, unit, onChange, svg: group.ownerSVGElement });
    this.dealer = places.dealer && { at: places.dealer };
    this.boxes = Object.entries(places.boxes).map(([number, at]) => ({ number: Number(number), at }));
    this.svg.addEventListener("click", (event) => event.target === this.svg && this.add(this.pixel(event)));
    this.draw();
  }

  get places() {
    return { dealer: this.dealer?.at, boxes: Object.fromEntries(this.boxes.map((box) => [box.number, box.at])) };
  }

  add(at) {
    if (!this.dealer) this.dealer = { at };
    else if (this.boxes.length < MOST_BOXES) this.boxes.push((this.chosen = { at }));
    this.renumber();
  }

  remove() {
    this.boxes = this.boxes.filter((box) => box !== this.chosen);
    this.chosen = null;
    this.renumber();
  }

  clear() {
    this.dealer = this.chosen = null;
    this.boxes = [];
    this.renumber();
  }

  // From the dealer's left, whichever way up the camera hangs.
  renumber() {
    const from = (box) => box.at.map((value, axis) => value - this.dealer.at[axis]);
    const [x, y] = this.boxes.map(from).reduce((sum, each) => [sum[0] + each[0], sum[1] + each[1]], [0, 0]);
    const bearing = ([dx, dy]) => Math.atan2(x * dy - y * dx, x * dx + y * dy);
    this.boxes.sort((one, other) => bearing(from(one)) - bearing(from(other)));
    this.boxes.forEach((box, index) => (box.number = index + 1));
    this.draw();
    this.onChange();
  }

  pixel(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    const { width, height } = this.svg.viewBox.baseVal;
    return [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)];
  }

  draw() {
    this.group.replaceChildren(...[this.dealer, ...this.boxes].filter(Boolean).map((pin) => this.handle(pin)));
  }

  handle(pin) {
    const node = drawPin(pin, this.unit);
    const move = (at) => node.setAttribute("transform", `translate(${(pin.at = at)})`);
    let dragged = false;
    node.classList.toggle("chosen", pin === this.chosen);
    node.onfocus = () => {
      this.chosen = pin.number ? pin : null;
      this.group.querySelector(".chosen")?.classList.remove("chosen");
      node.classList.add("chosen");
      this.onChange({ moved: false });
    };
    node.onpointerdown = (event) => node.setPointerCapture(event.pointerId);
    node.onpointermove = (event) => {
      if (!node.hasPointerCapture(event.pointerId)) return;
      dragged = true;
      move(this.pixel(event));
    };
    node.onpointerup = () => dragged && this.renumber();
    node.onkeydown = (event) => {
      if (["Delete", "Backspace"].includes(event.key) && pin.number) this.remove();
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      move(pin.at.map((value, axis) => value + ARROWS[event.key][axis]));
      this.onChange();
    };
    return node;
  }
}
