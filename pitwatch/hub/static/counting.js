// How each box's play followed the count.

import { signed } from "./charts.js";
import { sheet } from "./dialogs.js";
import { badge, count, el, grid, line, roundLink, when } from "./dom.js";

const HEADINGS = ["Box", "Stay", "Hands", "Departures from basic strategy", "Coming and going", "By chance", ""];

export function counting({ table, stays, caution, shoes, shoes_without_count: uncounted }) {
  const row = (stay) =>
    line(
      el("button.plain", { onclick: () => details(table, stay, caution) }, `Box ${stay.box}`),
      `${when(stay.began)} to ${when(stay.ended)}`,
      stay.hands,
      stay.departures ? leanings(stay.departures, "for a high count", "for a low count") : el("small", "No strategy guide for this game"),
      leanings(stay.coming_and_going, "coming in", "going out"),
      odds(stay.chance),
      stay.is_lead && badge("warn", "Worth a look"),
    );
  const left = uncounted > 0 && ` ${count(uncounted, "shoe")} had no count: the game is unknown to the hub, or has a continuous shuffler.`;
  return [
    stays.length ? grid(HEADINGS, stays.map(row)) : el("p.empty", "No box was played from a shoe in this period."),
    el("p.meaning", `From ${count(shoes, "shoe")}. `, caution, left),
  ];
}

function odds(chance) {
  if (chance === null) return el("small", "No sign either way");
  if (chance < 1e-6) return "Under 1 in a million";
  return chance > 0.5 ? "More often than not" : `1 in ${Number((1 / chance).toPrecision(chance > 0.1 ? 1 : 2)).toLocaleString()}`;
}

function leanings({ high, low }, whenHigh, whenLow) {
  const part = ({ choices, mean_true_count: mean }, word) =>
    choices.length > 0 && el("div", `${choices.length} ${word} `, el("small", `(true count ${signed(mean, 1)} on average)`));
  return high.choices.length + low.choices.length ? [part(high, whenHigh), part(low, whenLow)] : el("small", "None");
}

function details(table, stay, caution) {
  const row = ({ round, what, true_count: trueCount }) =>
    line(el("a", { href: roundLink({ table, journal: stay.journal, round }) }, `No. ${round}`), what, signed(trueCount, 1));
  const panel = (title, evidence) => {
    const choices = [...evidence.high.choices, ...evidence.low.choices].sort((a, b) => a.round - b.round);
    const chance = el("p", "By chance: ", odds(evidence.chance));
    return el("section.stack", el("h2", title), chance, choices.length > 0 && grid(["Round", "Choice", "True count"], choices.map(row)));
  };
  const facts = `${count(stay.hands, "hand")} and ${count(stay.decisions, "decision")}, from round ${stay.first} to ${stay.last}. ${caution}`;
  const panels = el("div.panels", stay.departures && panel(HEADINGS[3], stay.departures), panel(HEADINGS[4], stay.coming_and_going));
  sheet(`Box ${stay.box}`, el("p.meaning", facts), panels).classList.add("wide");
}
