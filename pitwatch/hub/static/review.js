// The review queue: one round after another, marked right or corrected, from the keyboard.

import { api, change, roundPath } from "./api.js";
import { prettyCard } from "./cards.js";
import { Corrections } from "./corrections.js";
import { count, dotted, el, fill, named, roundLink, verdictBadge, when } from "./dom.js";
import { nameOf } from "./live.js";
import { doubt, screenFor } from "./screen.js";
import { Timeline } from "./timeline.js";

const SETTLED = 0.25; // seconds after a card was first seen, at which it is shown
const TOOLS = [
  ["X", "Remove card"], ["+", "Add card"], ["N", "New hand"], ["F", "False finding"], ["M", "Missed error"],
  ["Z", "No round at all"], ["Escape", "Undo all"],
];

export const reviewLink = ({ table, journal, round }) => `#review/${table}/${journal}/${round}`;

export async function reviewPage({ parts: [table, journal, number], signal }) {
  const queue = await api(`tables/${encodeURIComponent(table)}/review-queue`);
  const at = journal ? { table, journal, round: Number(number) } : queue.next[0];
  const toReport = el("a.button", { href: `#accuracy/${table}` }, "Accuracy");
  if (!at) return el("div.empty.stack", el("p", `No round at ${named(nameOf(table))} is waiting for a review.`), el("p", toReport));
  const path = roundPath(at);
  const [round, earlier] = await Promise.all([api(`${path}/replay`), api(`${path}/review`)]);
  if (!round.report) throw new Error("This round has not ended.");
  if (signal.aborted) return null;
  history.replaceState(null, "", reviewLink(at)); // so that Back returns to this round
  const isMe = (other) => roundPath(other) === path;
  for (const each of [at, ...queue.next.filter((other) => !isMe(other))]) prepare(roundPath(each));

  const timeline = new Timeline(round, signal, "Space plays · O shows what the camera saw");
  const { screen, clues } = screenFor(path, timeline, signal, () => {});
  const save = el("button.primary", { onclick: () => send(corrections.label) });
  const relabel = ({ isChanged }) => fill(save, el("span", isChanged ? "Save as corrected " : "All is right ", el("kbd", "Enter")));
  const corrections = new Corrections(round, earlier?.label, (time) => timeline.pauseAt(time + SETTLED), relabel);
  let isSending = false;

  async function send(label) {
    if (isSending) return;
    isSending = true;
    if (await change(`${path}/review`, "PUT", { label })) location.hash = `#review/${table}`;
    else isSending = false;
  }

  function press(event) {
    const { key, target, repeat } = event;
    if (target.closest("dialog, select") || event.altKey || event.ctrlKey || event.metaKey) return;
    if (key === "Enter" && target.closest("a, button:not(.timeline *, .clues *)")) return;
    const finish = { enter: () => send(corrections.label), u: () => send(null), b: () => history.back() }[key.toLowerCase()];
    if (finish && !repeat) finish();
    if (!finish && !corrections.press(key)) return;
    event.preventDefault();
    event.stopImmediatePropagation(); // the arrows are not for the timeline here
  }

  addEventListener("keydown", press, { signal, capture: true });
  const button = (key, label, onclick = () => corrections.press(key)) => el("button", { onclick }, el("span", label, " ", el("kbd", key.replace("Escape", "Esc"))));
  const sign = (key, face) => el("button", { onclick: () => corrections.press(key) }, face);
  const why = queue.next.length && isMe(queue.next[0]) ? (queue.next[0].is_flagged ? "It has a finding" : "Drawn at random") : "Not the next in the queue";
  const facts = dotted(when(round.time, true), earlier ? `Reviewed by ${earlier.user}, ${when(earlier.time)}` : why);
  return el(
    "div.replay.review",
    el(
      "header",
      el("div.heading", el("h2", `${named(nameOf(table))} · round ${round.round}`, el("small", facts)), verdictBadge(round.report.verdict)),
      el("small", `${count(queue.flagged, "flagged round")} and ${count(queue.others, "other")} have no review`),
      el("div.actions", el("a.button", { href: roundLink(round) }, "Replay"), toReport),
    ),
    el(
      "div.desk",
      el("div.stack", screen, timeline.controls),
      el(
        "section.stack.repeats",
        { onmousedown: (event) => event.preventDefault() }, // Enter must not press the last button again
        el("div.actions", save, button("U", "Cannot tell", () => send(null)), button("B", "Back", () => history.back())),
        corrections.node,
        el("small", "The arrows choose a card, and the video goes to it. Type its rank or suit to change it."),
        el("div.signs", [..."A23456789TJQK"].map((rank) => sign(rank, rank.replace("T", "10"))), [..."SHDC"].map((suit) => sign(suit, prettyCard(` ${suit}`).trim())), sign("?", "?")),
        el("div.actions.tools", TOOLS.map(([key, label]) => button(key, label))),
        doubt(round.report, clues),
      ),
    ),
  );
}

const prepared = new Set();

/** Have the table send the video, and the hub make its clip, before it is wanted. */
async function prepare(path) {
  if (prepared.has(path)) return;
  prepared.add(path);
  await api(`${path}/evidence`, "POST").catch(() => prepared.delete(path));
}
