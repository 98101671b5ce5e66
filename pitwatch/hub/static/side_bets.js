// What the table's side bets would pay at each box. Stakes are not seen.

import { el, grid, line } from "./dom.js";

const TITLES = { "perfect-pairs": "Perfect Pairs", "lucky-ladies": "Lucky Ladies", "match-the-dealer": "Match the Dealer", buster: "Buster" };

export function sideBets({ boxes }) {
  const names = [...new Set(boxes.flatMap((box) => (box.side_bets ?? []).map(({ name }) => name)))];
  const row = ({ box, side_bets: bets = [] }) => line(`Box ${box}`, ...names.map((name) => prize(bets.find((bet) => bet.name === name))));
  const headings = ["If staked", ...names.map((name) => (Object.hasOwn(TITLES, name) ? TITLES[name] : name))];
  return names.length > 0 && el("div.side-bets", grid(headings, boxes.map(row)));
}

function prize({ pays = null, tiers = [] } = {}) {
  if (pays === null) return "Supervisor rules";
  if (pays < 0) return el("small", "Loses");
  return [el("b", `Pays ${Number(pays.toFixed(3))} to 1`), " ", el("small", tiers.join(" and ").replaceAll("_", " "))];
}
