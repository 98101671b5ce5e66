// One clock for a round's video, felt and marks. The video keeps the time when there is one.

import { cardName, cards, felt } from "./cards.js";
import { el, fill, select, when } from "./dom.js";
import { LOOKS, lookOf } from "./alerts.js";
import { describe, findingName } from "./words.js";

const BARE = { dealer: [], boxes: [] };
const SPEEDS = [0.25, 0.5, 1, 2, 4].map((speed) => [speed, `${speed}×`]);
const NUDGE = 0.002; // seconds: a video may land a hair before where it was sent
const AT_THE_END = 0.001;

export class Timeline {
  felt = el("div.rebuilt");
  #caption = el("p.caption", { "aria-live": "polite" });
  #play = el("button.primary", { onclick: () => this.#toggle() }, "Play");
  #speed = select("speed", SPEEDS, 1);
  #lanes = el("div.lanes");
  #scrubber = el("input", { type: "range", min: 0, step: "any", "aria-label": "Time in the round" });
  #time = 0;
  #place = null;
  #frame = null;
  #video = null;
  #overlay = null;
  #isFresh = true; // nobody has yet chosen a moment

  constructor(round, signal, keys = "Space plays · ← → step a card · Home, End") {
    this.#scrubber.oninput = () => this.seek(Number(this.#scrubber.value));
    this.#speed.ariaLabel = "Speed";
    this.#speed.onchange = () => this.#video && (this.#video.playbackRate = Number(this.#speed.value));
    const back = el("button", { onclick: () => this.step(this.#place - 1) }, "‹ Card");
    const next = el("button", { onclick: () => this.step(this.#place + 1) }, "Card ›");
    const hint = el("small.hint", keys);
    this.controls = el("section.timeline.repeats", el("div.transport", this.#play, back, next, this.#speed, this.#caption, hint), this.#lanes);
    addEventListener("keydown", (event) => this.#press(event), { signal });
    signal.addEventListener("abort", () => this.#pause());
    this.load(round);
  }

  /** Again when a round that was opened in play has ended. The moment that staff have chosen stays. */
  load(round) {
    const isFresh = this.#isFresh;
    this.round = round;
    this.#scrubber.max = this.length = Math.max(round.duration, ...round.steps.map(({ at }) => at + NUDGE), 0.1);
    this.#place = null;
    this.showReads(round.shoe_reads);
    if (isFresh) this.step(Infinity);
    else this.#show(this.#time);
    this.#isFresh = isFresh;
  }

  useVideo(video) {
    this.#pause();
    this.#video = video;
    // Sent there any sooner, Chromium goes on showing the first picture.
    video.addEventListener("loadeddata", () => (video.currentTime = this.#time), { once: true });
    video.ondblclick = () => (document.fullscreenElement ? document.exitFullscreen() : video.parentNode.requestFullscreen());
    video.onclick = () => this.#toggle();
    video.addEventListener("error", () => (this.#video = null));
  }

  addOverlay(overlay) {
    this.#overlay = overlay;
    this.#speed.after(overlay.control);
    overlay.show(this.#time);
  }

  pauseAt(time) {
    this.#pause();
    this.seek(Math.min(Math.max(time, 0) + NUDGE, this.length));
  }

  /** Several moves may share a moment, so a step names its move and not just its time. */
  step(wanted) {
    const place = Math.min(Math.max(wanted, 0), this.round.steps.length - 1);
    this.#pause();
    this.seek(Math.max(this.round.steps[place]?.at ?? 0, 0) + NUDGE, place);
  }

  seek(time, place) {
    this.#isFresh = false;
    if (this.#video) this.#video.currentTime = time;
    if (this.#frame && time < this.#video?.duration) this.#video.play().catch(() => {});
    this.#show(time, place);
  }

  showReads(reads) {
    const { steps, gaps, alerts, choices } = this.round;
    const share = (at) => `${(100 * Math.min(Math.max(at, 0), this.length)) / this.length}%`;
    const mark = (kind, at, title, face, go = () => this.seek(Math.max(at, 0))) =>
      el(`button.mark.${kind}`, { title, "aria-label": title, tabindex: -1, style: `left: ${share(at)}`, onclick: go }, face);
    const odd = new Set((choices ?? []).filter(({ followed }) => !followed).map(({ move }) => move));
    const move = ({ move, at }, place) => {
      const card = move.match(/:([A2-9TJQK?][SHDC?])/)?.[1];
      return mark(odd.has(place) ? "move.odd" : "move", at, describe(move), card ? cards([card]) : "◆", () => this.step(place));
    };
    const read = ({ at, card }) => (card === "??" ? mark("tick", at, "A card left the shoe") : mark("read", at, `The shoe read the ${cardName(card)}`, cards([card])));
    const gap = ({ sensor, start, end, reason }) => el("span.gap", { title: reason, style: `left: ${share(start)}; width: ${share(end - Math.max(start, 0))}` }, `No ${sensor}`);
    const alert = (each) => mark(`flag.${LOOKS[lookOf(each)][0]}${each.at > this.length / 2 ? ".late" : ""}`, each.at, each.finding.message, findingName(each.finding.code));
    const lane = (label, marks, nothing) => [el("small", label), el("div.lane", marks.length ? marks : el("small", nothing))];
    fill(
      this.#lanes,
      lane("Felt", steps.map(move), "No moves"),
      lane("Shoe", reads.map(read), "No reads"),
      lane("Findings", alerts.map(alert), "None"),
      gaps.length > 0 && lane("Gaps", gaps.map(gap)),
      el("div.scrubber", el("div.head"), this.#scrubber),
    );
  }

  #show(time, place = this.round.steps.findLastIndex(({ at }) => at <= time + NUDGE)) {
    const { steps, report } = this.round;
    this.#time = this.#scrubber.value = Math.min(time, this.length);
    this.#lanes.style.setProperty("--now", this.#time / this.length);
    this.#overlay?.show(this.#time);
    if (place === this.#place) return;
    this.#place = place;
    const step = steps[place];
    const view = (place === steps.length - 1 && report) || step?.view || BARE; // the report adds each outcome
    fill(this.felt, felt(view, steps[place - 1]?.view ?? BARE));
    fill(this.#caption, step ? [describe(step.move), el("small", `${place + 1} of ${steps.length} · ${when(step.time)}`)] : "Before the first card");
  }

  #toggle() {
    if (this.#frame) return this.#pause();
    if (this.#isFresh || this.#time >= this.length - AT_THE_END) this.seek(0);
    const speed = () => Number(this.#speed.value);
    // Past its own end, a video would start again from the beginning.
    if (this.#hasPicture()) Object.assign(this.#video, { playbackRate: speed() }).play().catch(() => {});
    this.#play.textContent = "Pause";
    let before = performance.now();
    const advance = () => {
      const now = performance.now();
      const time = this.#hasPicture() ? this.#videoTime() : this.#time + (speed() * (now - before)) / 1000;
      this.#show(time, this.#placeOnward(time));
      before = now;
      this.#frame = requestAnimationFrame(advance);
      if (this.#time >= this.length) this.#pause();
    };
    advance();
  }

  #hasPicture() {
    return this.#video && !(this.#time >= this.#video.duration);
  }

  /** It waits for a video that is still loading or seeking. */
  #videoTime() {
    const { readyState, seeking, currentTime, HAVE_CURRENT_DATA } = this.#video;
    return readyState < HAVE_CURRENT_DATA || seeking ? this.#time : Math.max(currentTime, this.#time);
  }

  /** Moves that the tracker has put in order may not be in order of time, so playing takes them one by one. */
  #placeOnward(time) {
    let place = this.#place;
    while (this.round.steps[place + 1]?.at <= time) place++;
    return place;
  }

  #pause() {
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    this.#video?.pause();
    this.#play.textContent = "Play";
  }

  #press(event) {
    const { key, target } = event;
    if (target.closest("dialog, textarea, select, input:not([type=range], .switch *)") || event.altKey || event.ctrlKey || event.metaKey) return;
    const place = { ArrowLeft: this.#place - 1, ArrowRight: this.#place + 1, Home: 0, End: Infinity }[key];
    if (place !== undefined) this.step(place);
    else if (key === " " && !target.matches("button:not(.timeline *)")) this.#toggle();
    else if (key.toLowerCase() === "o") this.#overlay?.toggle();
    else return;
    event.preventDefault();
  }
}
