// A round's cards and findings as the reviewer is putting them right, one selected card at a time.

import { cards } from "./cards.js";
import { ask } from "./dialogs.js";
import { badge, el, field, fill, select } from "./dom.js";
import { FINDINGS, findingName } from "./words.js";

const [RANKS, SUITS] = ["A23456789TJQK", "SHDC"];
const ALIASES = { 0: "T", 1: "T" };
const NO_ERRORS = ["notice", "off"];

export class Corrections {
  node = el("div.corrections");
  #hands;
  #findings;
  #row = 0; // the hands come first, then the findings
  #place = 0;

  /** `onSelect` gets when the selected card or finding was seen, and `onChange` is told of every drawing. */
  constructor(round, label, onSelect, onChange) {
    Object.assign(this, { round, onSelect, onChange });
    this.reset(label);
  }

  reset(label = null) {
    const { report, steps, alerts } = this.round;
    const [truth, unused] = [label ?? report, [...steps]];
    const timed = (box) => (card) => {
      const place = unused.findIndex(({ move }) => (parseInt(move) || 0) === box && move.split(":").includes(card));
      return { card, at: place < 0 ? null : unused.splice(place, 1)[0].at };
    };
    this.#hands = handsOf(truth).map(({ box, cards: held }) => ({ box, held: held.map(timed(box)) }));
    const real = errorsOf(truth).map(({ code }) => code);
    const isReal = (code) => real.includes(code) && real.splice(real.indexOf(code), 1).length > 0;
    const at = (code) => Math.min(alerts.find(({ finding }) => finding.code === code)?.at ?? Infinity, steps.at(-1)?.at ?? 0);
    this.#findings = errorsOf(report).map(({ code, message }) => ({ code, message, at: at(code), isReal: isReal(code) }));
    this.#findings.push(...real.map((code) => ({ code, isReal: true })));
    [this.#row, this.#place] = [0, 0];
    this.#draw();
  }

  get label() {
    const [dealer, ...others] = this.#hands.map(({ box, held }) => ({ box, cards: held.map(({ card }) => card) }));
    const boxes = Map.groupBy(others.filter((hand) => hand.cards.length), ({ box }) => box);
    return {
      dealer: dealer.cards,
      boxes: [...boxes].map(([box, hands]) => ({ box, hands: hands.map((hand) => ({ cards: hand.cards })) })),
      findings: this.#findings.filter(({ isReal }) => isReal).map(({ code }) => ({ code })),
    };
  }

  get isChanged() {
    const gist = (round) => JSON.stringify([handsOf(round), errorsOf(round).map(({ code }) => code)]);
    return gist(this.label) !== gist(this.round.report);
  }

  /** Whether the key meant anything here. */
  press(key) {
    const sign = ALIASES[key] ?? key.toUpperCase();
    const action = this.#actions()[key] ?? this.#actions()[sign];
    if (action) action();
    else if (sign.length === 1 && RANKS.includes(sign)) this.#rename((card) => sign + card[1]);
    else if (sign.length === 1 && SUITS.includes(sign)) this.#rename((card) => (card[0] === "?" ? card : card[0] + sign));
    else return false;
    this.#draw();
    return true;
  }

  #actions() {
    const [add, remove] = [() => this.#add(), () => this.#remove()];
    return {
      ArrowLeft: () => this.#walk(-1),
      ArrowRight: () => this.#walk(1),
      ArrowUp: () => this.#go(this.#row - 1, this.#place),
      ArrowDown: () => this.#go(this.#row + 1, this.#place),
      "?": () => this.#rename(() => "??"),
      "+": add, "=": add, Insert: add,
      X: remove, Delete: remove, Backspace: remove,
      F: () => this.#findings.length && ((this.#row = Math.max(this.#row, this.#hands.length)), remove()),
      N: () => this.#askForHand(),
      M: () => this.#askForError(),
      Z: () => [...this.#hands.map((hand) => (hand.held = [])), ...this.#findings.map((each) => (each.isReal = false))],
      Escape: () => this.reset(),
    };
  }

  get #held() {
    return this.#hands[this.#row]?.held ?? [];
  }

  #go(row, place) {
    this.#row = Math.min(Math.max(row, 0), this.#hands.length + this.#findings.length - 1);
    this.#place = Math.max(Math.min(place, this.#held.length - 1), 0);
    const at = (this.#held[this.#place] ?? this.#findings[this.#row - this.#hands.length])?.at;
    if (at !== null && at !== undefined) this.onSelect(at);
  }

  #walk(step) {
    const place = this.#place + step;
    const isEdge = step < 0 ? this.#row === 0 : this.#row === this.#hands.length + this.#findings.length - 1;
    if (isEdge || place in this.#held) this.#go(this.#row, place);
    else this.#go(this.#row + step, step < 0 ? Infinity : 0);
  }

  #rename(change) {
    if (this.#row < this.#hands.length && !this.#held.length) this.#add();
    const chosen = this.#held[this.#place];
    if (chosen) chosen.card = change(chosen.card);
  }

  #add() {
    this.#place = Math.min(this.#place + 1, this.#held.length);
    this.#held.splice(this.#place, 0, { card: "??", at: null });
  }

  /** A finding of the table's is marked false, or true again. */
  #remove() {
    const place = this.#row - this.#hands.length;
    if (place < 0) this.#held.splice(this.#place, 1);
    else if (this.#findings[place].message) this.#findings[place].isReal = !this.#findings[place].isReal;
    else this.#findings.splice(place, 1);
    this.#go(this.#row, this.#place);
  }

  #askForHand() {
    const number = el("input", { name: "box", type: "number", min: 1, max: 99, required: true });
    ask("Add a hand", field("Box", number), "Add it", ({ box }) => {
      this.#row = this.#hands.findLastIndex((hand) => hand.box <= Number(box)) + 1;
      this.#hands.splice(this.#row, 0, { box: Number(box), held: [] });
      return this.press("+");
    });
    number.focus();
  }

  #askForError() {
    const code = select("code", Object.entries(FINDINGS).filter(([code]) => code !== "side_bet_prize"));
    const form = ask("An error that was missed", field("Error", code), "Add it", (values) => {
      this.#findings.push({ code: values.code, isReal: true });
      this.#go(Infinity, 0);
      this.#draw();
      return true;
    });
    code.onkeydown = (event) => void (event.key === "Enter" && (event.preventDefault(), form.requestSubmit()));
    code.focus();
  }

  #draw() {
    const before = handsOf(this.round.report);
    const choose = (row, place) => () => (this.#go(row, place), this.#draw());
    const hand = ({ box, held }, row) => {
      const turn = this.#hands.slice(0, row).filter((other) => other.box === box).length;
      const isSplit = this.#hands.filter((other) => other.box === box).length > 1;
      const faces = cards(held.map(({ card }) => card), before.filter((other) => other.box === box)[turn]?.cards ?? []);
      [...faces.children].forEach((face, place) => {
        face.onclick = choose(row, place);
        if (row === this.#row && place === this.#place) face.ariaCurrent = true;
      });
      const name = box ? `Box ${box}${isSplit ? String.fromCharCode(97 + turn) : ""}` : "Dealer";
      return el("div.entry", { "aria-current": row === this.#row }, el("span", { onclick: choose(row, 0) }, name), faces);
    };
    const finding = ({ code, message, isReal }, place) => {
      const row = this.#hands.length + place;
      const verdict = message ? (isReal ? badge("good", "True") : badge("bad", "False")) : badge("warn", "Missed");
      return el("div.entry.finding", { "aria-current": row === this.#row, onclick: choose(row, 0) }, verdict, message ?? findingName(code));
    };
    fill(this.node, this.#hands.map(hand), this.#findings.map(finding), !this.#findings.length && el("p.meaning", "No error was found."));
    this.onChange(this);
  }
}

const errorsOf = ({ findings }) => findings.filter(({ severity }) => !NO_ERRORS.includes(severity));
const handsOf = ({ dealer, boxes }) => [{ box: 0, cards: dealer }, ...boxes.flatMap(({ box, hands }) => hands.map((hand) => ({ box, cards: hand.cards })))];
