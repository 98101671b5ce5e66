// What the camera saw, laid over a round's video: each card's outline, and its name beside its box.

import { prettyCard } from "./cards.js";
import { el, fill } from "./dom.js";

const WIDTH = 1000; // of the picture, in the drawing's own units
const LINE = 23;
const LETTER = 10.5; // at the most

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return fill(node, children);
}

export class Overlay {
  picture = shape("svg", { class: "overlay", role: "img", "aria-label": "What the camera saw" });
  #box = el("input", { type: "checkbox", onchange: () => this.#switched() });
  control = el("label.switch", { hidden: true, title: "O turns it on and off" }, this.#box, "Show what the camera saw");
  #seen = null;
  #height = 0;
  #time = 0;
  #drawn = "";

  constructor() {
    this.#box.checked = localStorage.overlay !== "off";
    this.#switched();
  }

  load(seen, video) {
    const fit = () => {
      this.#height = (WIDTH * video.videoHeight) / video.videoWidth;
      this.picture.setAttribute("viewBox", `0 0 ${WIDTH} ${this.#height}`);
      [this.#seen, this.control.hidden] = [seen, false];
      this.show(this.#time);
    };
    if (video.videoWidth) fit();
    else video.addEventListener("loadedmetadata", fit, { once: true });
  }

  toggle() {
    this.#box.click();
  }

  show(time) {
    this.#time = time;
    const isDuring = ([since, until]) => since <= time && time < until;
    const lying = (this.#seen?.cards ?? []).filter(({ since, until }) => isDuring([since, until]));
    const cards = lying.map((card) => ({ ...card, isCovered: card.covered.some(isDuring) }));
    const state = JSON.stringify(cards);
    if (state === this.#drawn) return;
    this.#drawn = state;
    const strays = cards.filter(({ owner, isCovered }) => !owner && !isCovered);
    const boxes = Map.groupBy(cards.filter(({ owner }) => owner), ({ box }) => box);
    fill(
      this.picture,
      cards.map((card) => this.#outline(card)),
      strays.map((card) => this.#list(middle(card), [card])),
      [...boxes].map(([box, held]) => this.#list(this.#seen.labels[box], held)),
    );
  }

  #switched() {
    localStorage.overlay = this.#box.checked ? "on" : "off";
    this.picture.toggleAttribute("hidden", !this.#box.checked);
  }

  #tone({ face, confidence }) {
    return face !== "up" ? "doubt" : confidence >= this.#seen.sure ? "good" : "warn";
  }

  #outline(card) {
    const points = card.outline.map((corner) => corner.map((value) => value * WIDTH)).join(" ");
    return shape("polygon", { points, class: `${this.#tone(card)} ${card.isCovered ? "covered" : ""}`, "data-card": card.card });
  }

  #list([x, y], cards) {
    const hands = [...Map.groupBy(cards, ({ owner }) => owner ?? "No hand")].sort(([a], [b]) => a.localeCompare(b));
    const rows = hands.flatMap(([owner, held]) => [[owner, "owner"], ...held.map((card) => [named(card), this.#tone(card)])]);
    const [width, height] = [LETTER * Math.max(...rows.map(([text]) => text.length)) + 14, LINE * rows.length + 6];
    const within = (middle, size, room) => Math.max(Math.min(middle * WIDTH - size / 2, room - size), 0);
    const texts = rows.map(([text, tone], place) => shape("text", { x: 5, y: LINE * (place + 0.9), class: tone }, text));
    const transform = `translate(${within(x, width, WIDTH)} ${within(y, height, this.#height)})`;
    return shape("g", { transform }, shape("rect", { width, height, rx: 5 }), texts);
  }
}

const middle = ({ outline: [a, , c] }) => [(a[0] + c[0]) / 2, (a[1] + c[1]) / 2];

/** Rounded down, so that nothing is ever called certain. */
function named({ face, card, confidence }) {
  return `${{ down: "back", cut: "cut card" }[face] ?? prettyCard(card)} ${Math.min(Math.floor(100 * confidence), 99)}%`;
}
