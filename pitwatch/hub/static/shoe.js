// One shoe: how deep it was dealt, its count, its cards and its rounds.

import { api, query } from "./api.js";
import { cards } from "./cards.js";
import { countChart, rankChart, signed } from "./charts.js";
import { count, dotted, el, grid, line, named, roundLink, verdictBadge, when } from "./dom.js";
import { nameOf } from "./live.js";

const STARTS = { marked: "Marked by staff", inferred: "Inferred", unknown: "Not seen" };
const DOUBTS = {
  inferred: "Nobody marked this shoe's shuffle. It is placed by the pauses and the cards, and may be a round or two out.",
  unknown: "This shoe's shuffle was not seen, so its depth and count cover only these rounds.",
};

export const shoeLink = ({ table, journal, round }) => `#shoe/${table}/${journal}/${round}`;
export const startOf = ({ start }) => STARTS[start];
export const depthOf = ({ depth }) => (depth === null ? "–" : `${Math.round(100 * depth)}%`);

export async function shoePage({ parts }) {
  const shoe = await api(`shoes/${parts.slice(0, 3).map(encodeURIComponent).join("/")}`);
  const neighbour = (round, label) => round && el("a.button.plain", { href: shoeLink({ ...shoe, round }) }, label);
  return [
    el(
      "header.shoe",
      el("h2.title", `${named(nameOf(shoe.table))} · shoe from round ${shoe.first}`, el("small", dotted(`${when(shoe.began, true)} to ${when(shoe.ended)}`, shoe.game))),
      neighbour(shoe.previous, "‹ Previous shoe"),
      neighbour(shoe.next, "Next shoe ›"),
      el("a.button", { href: `#shoes?${query({ table: shoe.table })}` }, "Decks and counting"),
    ),
    doubts(shoe).map((doubt) => el("p.notice.doubt", doubt)),
    figures(shoe),
    el(
      "div.panels.wide",
      shoe.depth !== null && el("section.stack", el("h2", "The count"), countChart(shoe)),
      el("section.stack", el("h2", "Cards by rank"), rankChart(shoe.ranks)),
    ),
    el("section.stack", el("h2", "Rounds"), rounds(shoe)),
  ];
}

function doubts({ size, depth, game, start, rounds_missing: missing }) {
  const gap = missing > 0 && `${count(missing, "round")} of this shoe did not reach the hub, so the depth and the count leave out their cards.`;
  if (size === null) return [`The hub does not know the decks of ${game ?? "this game"}. Add its file under rules in hub.toml.`, gap].filter(Boolean);
  if (depth === null) return ["A continuous shuffler has no depth and no count. This is about a shoe's worth of its rounds.", gap].filter(Boolean);
  return [DOUBTS[start], gap].filter(Boolean);
}

function figures(shoe) {
  const figure = (value, label, detail) => el("div.figure", el("strong", value), label, el("small", detail));
  const trues = shoe.rounds.map((each) => each.true_count);
  const seen = shoe.ranks.reduce((sum, rank) => sum + rank.seen, 0);
  return el(
    "div.figures",
    figure(shoe.rounds.length, "Rounds", shoe.end ? "The shoe has ended" : "Still being dealt"),
    figure(depthOf(shoe), shoe.end ? "Dealt" : "Dealt so far", shoe.size ? `${shoe.dealt} of ${shoe.size} cards` : count(shoe.dealt, "card")),
    figure(seen, "Cards seen", dotted(`${shoe.unread} unread`, !shoe.is_unsealed && "only cards that were shown")),
    shoe.depth !== null && figure(`${signed(Math.min(...trues), 1)} to ${signed(Math.max(...trues), 1)}`, "True count", "between rounds"),
  );
}

function rounds(shoe) {
  const counts = (each) => (shoe.depth === null ? [] : [signed(each.running_count), signed(each.true_count, 1)]);
  const row = (each) =>
    line(
      el("a", { href: roundLink({ ...shoe, round: each.round }) }, `No. ${each.round}`),
      when(each.time),
      verdictBadge(each.verdict),
      cards(each.dealer),
      each.boxes.join(", "),
      each.dealt,
      ...counts(each),
    );
  const headings = ["Round", "Ended", "Verdict", "Dealer's hand", "Boxes", "Cards dealt", ...(shoe.depth === null ? [] : ["Running count after", "True count after"])];
  return grid(headings, shoe.rounds.map(row));
}
