// The list of stored rounds.

import { cards } from "./cards.js";
import { byId, el, roundLink, showList, verdictBadge, when } from "./dom.js";

const PAGE = 20;

let rounds = [];
let names = new Map();
let latest = 0; // the newest request; an older one's answer is dropped
let isPaging = false;

export function nameTables(tables) {
  names = new Map(tables.map(({ table, name }) => [table, name]));
  const choices = [["", "All tables"], ...names];
  showList(byId("which-table"), choices, ([value, name]) => el("option", { value }, name));
  draw();
}

/** Show the newest rounds, unless someone is reading older ones. */
export function refreshRounds() {
  if (!isPaging) load();
}

async function load(before) {
  const filters = { limit: PAGE, table: byId("which-table").value, verdict: byId("which-verdict").value, before };
  const query = new URLSearchParams(Object.entries(filters).filter(([, value]) => value));
  const request = ++latest;
  const response = await fetch(`api/v1/rounds?${query}`).catch(() => null);
  const page = response?.ok && (await response.json());
  if (!page || request !== latest) return; // the banner tells of a lost hub
  isPaging = Boolean(before);
  rounds = before ? [...rounds, ...page] : page;
  byId("older").hidden = page.length < PAGE;
  byId("newest").hidden = !isPaging;
  draw();
}

function draw() {
  showList(byId("rounds"), rounds.map((round) => ({ ...round, name: names.get(round.table) ?? round.table })), row);
}

function row(round) {
  const { verdict, reason, dealer, boxes, findings } = round.report;
  const played = `${boxes.length} ${boxes.length === 1 ? "box" : "boxes"}`;
  const link = el(
    "a",
    { href: roundLink(round) },
    el("time", when(round.time)),
    el("span.which", el("b", round.name), ` round ${round.round}`),
    verdictBadge(verdict),
    cards(dealer),
    el("span.story", findings[0]?.message ?? reason ?? played),
  );
  return el("li.round", link);
}

for (const id of ["which-table", "which-verdict"]) byId(id).onchange = () => load();
byId("older").onclick = () => load(rounds.at(-1).time);
byId("newest").onclick = () => load();
