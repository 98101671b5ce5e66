// The dealer's mark, the boxes, and the corners of areas: click to add, drag or use the arrow keys to move.

import { drawAreas, drawPin } from "./overlay.js";

const MOST_BOXES = 20;
const ARROWS = { ArrowLeft: [-2, 0], ArrowRight: [2, 0], ArrowUp: [0, -2], ArrowDown: [0, 2] };
const WITH_SHIFT = 10; // times as far

export class Pins {
  corners = []; // of a measured rectangle
  areCornersShown = false;
  drawing = null; // the area that is being drawn

  constructor(group, areaGroup, places, unit, onChange) {
    Object.assign(this, { group, areaGroup, unit, onChange, svg: group.ownerSVGElement });
    this.svg.addEventListener("click", (event) => event.target === this.svg && this.add(this.pixel(event)));
    this.load(places);
  }

  load({ dealer, boxes, ignore }) {
    this.dealer = dealer && { at: dealer };
    this.boxes = Object.entries(boxes).map(([number, at]) => ({ number: Number(number), at }));
    this.areas = ignore.map((area) => area.map((at) => ({ at })));
    this.chosen = this.drawing = null;
    this.draw();
  }

  get places() {
    return {
      dealer: this.dealer?.at,
      boxes: Object.fromEntries(this.boxes.map((box) => [box.number, box.at])),
      ignore: this.areas.filter((area) => area.length > 2).map((area) => area.map((corner) => corner.at)),
    };
  }

  get wantsCorner() {
    return this.areCornersShown && this.corners.length < 4;
  }

  // Numbers that a person chose, or that a saved layout gave, are never changed unasked.
  get isInOrder() {
    return this.fromTheLeft().every((box, index) => box.number === index + 1);
  }

  showCorners(areShown) {
    this.areCornersShown = areShown;
    this.draw();
    this.onChange({ moved: false });
  }

  add(at) {
    const pin = { at };
    if (this.wantsCorner) this.corners.push(pin);
    else if (this.drawing) this.drawing.push(pin);
    else if (!this.dealer) this.dealer = pin;
    else if (this.boxes.length < MOST_BOXES) this.changeBoxes([...this.boxes, Object.assign(pin, { number: this.freeNumber() })]);
    else return null;
    this.chosen = pin;
    this.changed();
    return pin;
  }

  addInMiddle() {
    const { width, height } = this.svg.viewBox.baseVal;
    this.add([width / 2, height / 2])?.node.focus();
  }

  remove() {
    const others = (pins) => pins.filter((pin) => pin !== this.chosen);
    const place = this.all().indexOf(this.chosen);
    if (this.chosen === this.dealer) this.dealer = null;
    if (this.chosen.number) this.changeBoxes(others(this.boxes));
    if (this.drawing?.includes(this.chosen)) this.drawing = null;
    this.corners = others(this.corners);
    this.areas = this.areas.filter((area) => !area.includes(this.chosen));
    this.chosen = null;
    this.changed();
    return this.all()[Math.max(place - 1, 0)];
  }

  clear() {
    this.dealer = this.chosen = null;
    this.boxes = [];
    this.changed();
  }

  toggleDrawing() {
    this.areas = this.areas.filter((area) => area.length > 2);
    this.drawing = this.drawing ? null : [];
    if (this.drawing) this.areas.push(this.drawing);
    this.changed();
  }

  // Gives the chosen box this number, swapping with a box that has it.
  number(number) {
    const holder = this.boxes.find((box) => box.number === number);
    if (holder) holder.number = this.chosen.number;
    this.chosen.number = number;
    this.changed();
  }

  renumber() {
    this.fromTheLeft().forEach((box, index) => (box.number = index + 1));
    this.changed();
  }

  changeBoxes(boxes) {
    const wasInOrder = this.isInOrder;
    this.boxes = boxes;
    if (wasInOrder) this.fromTheLeft().forEach((box, index) => (box.number = index + 1));
  }

  freeNumber() {
    let number = 1;
    while (this.boxes.some((box) => box.number === number)) number++;
    return number;
  }

  // The dealer's left, whichever way up the camera hangs.
  fromTheLeft() {
    if (!this.dealer) return this.boxes.toSorted((one, other) => one.number - other.number);
    const from = (box) => box.at.map((value, axis) => value - this.dealer.at[axis]);
    const [x, y] = this.boxes.map(from).reduce((sum, each) => [sum[0] + each[0], sum[1] + each[1]], [0, 0]);
    const bearing = ([dx, dy]) => Math.atan2(x * dy - y * dx, x * dx + y * dy);
    return this.boxes.toSorted((one, other) => bearing(from(one)) - bearing(from(other)));
  }

  pixel(event) {
    const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [x, y];
  }

  all() {
    const named = (pin, name, label, letter) => Object.assign(pin, { name, label, letter });
    return [
      ...(this.areCornersShown ? this.corners : []).map((pin, index) => named(pin, "corner", `Corner ${"ABCD"[index]}`, "ABCD"[index])),
      ...(this.dealer ? [named(this.dealer, "the dealer", "Dealer", "D")] : []),
      ...this.boxes.map((pin) => named(pin, `box ${pin.number}`, `Box ${pin.number}`, String(pin.number))),
      ...this.areas.flatMap((area, index) => area.map((pin) => named(pin, "area", `Corner of area ${index + 1}`, ""))),
    ];
  }

  changed() {
    this.draw();
    this.onChange();
  }

  draw() {
    this.group.replaceChildren(...this.all().map((pin) => this.handle(pin)));
    drawAreas(this.areaGroup, this.areas);
  }

  move(pin, [x, y]) {
    const { width, height } = this.svg.viewBox.baseVal;
    pin.at = [Math.min(Math.max(x, 0), width), Math.min(Math.max(y, 0), height)];
    pin.node.setAttribute("transform", `translate(${pin.at})`);
    drawAreas(this.areaGroup, this.areas);
  }

  handle(pin) {
    const node = (pin.node = drawPin(pin, this.unit));
    node.classList.toggle("chosen", pin === this.chosen);
    node.addEventListener("focus", () => {
      this.chosen = pin;
      this.group.querySelector(".chosen")?.classList.remove("chosen");
      node.classList.add("chosen");
      this.onChange({ moved: false });
    });
    let dragged = false;
    node.onpointerdown = (event) => node.setPointerCapture(event.pointerId);
    node.onpointermove = (event) => {
      if (!node.hasPointerCapture(event.pointerId)) return;
      dragged = true;
      this.move(pin, this.pixel(event));
    };
    node.onpointerup = () => {
      if (dragged) this.onChange();
      dragged = false;
    };
    node.onkeydown = (event) => {
      if (["Delete", "Backspace"].includes(event.key)) this.remove()?.node.focus();
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      this.move(pin, pin.at.map((value, axis) => value + ARROWS[event.key][axis] * (event.shiftKey ? WITH_SHIFT : 1)));
      this.onChange();
    };
    return node;
  }
}
