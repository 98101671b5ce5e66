// Finding shoes. Once a table is chosen, its decks and the evidence of counting come too.

import { api, query } from "./api.js";
import { counting } from "./counting.js";
import { deckNotice, decksInUse, openNotices } from "./decks.js";
import { onSubmit } from "./dialogs.js";
import { el, field, line, select, when } from "./dom.js";
import { nameOf, tableChoices } from "./live.js";
import { go, paged } from "./paging.js";
import { periodFields } from "./period.js";
import { depthOf, shoeLink, startOf } from "./shoe.js";

const HEADINGS = ["Began", "Table", "Game", "Rounds", "Dealt", "Shuffle", "Unread"];

export async function shoesPage({ values }) {
  const { table } = values;
  const [notices, shoes, ofTable] = await Promise.all([
    openNotices(),
    paged("shoes", { table }, HEADINGS, row, "No round has ended yet."),
    table && tableSections(values),
  ]);
  const choice = select("table", [["", "All tables"], ...tableChoices()], table);
  choice.onchange = () => go("shoes", { ...values, table: choice.value });
  return [
    el("div.filters", field("Table", choice), !table && el("p.meaning.hint", "Choose a table to see its decks and the evidence of counting.")),
    ofTable || notices.map(deckNotice),
    el("section.stack", el("h2", "Shoes"), shoes),
  ];
}

async function tableSections({ table, since, before }) {
  const path = `tables/${encodeURIComponent(table)}`;
  const [decks, evidence] = await Promise.all([
    api(`${path}/decks`),
    api(`${path}/counting?${query({ since, before })}`).catch(({ message }) => ({ message, since, before })),
  ]);
  const period = periodFields({ since: evidence.since, before }, false);
  const form = onSubmit(el("form.filters", period.fields, el("button.primary", "Show")), () => go("shoes", { table, ...period.read() }));
  const isOpen = ({ closed }) => !closed;
  return [
    decks.notices.filter(isOpen).map(deckNotice),
    el("section.stack", el("h2", "Evidence of counting"), form, evidence.message ? el("p.empty", evidence.message) : counting(evidence)),
    el("section.stack.decks", el("h2", "The decks in use"), decksInUse(decks), decks.notices.filter((each) => !isOpen(each)).slice(0, 5).map(deckNotice)),
  ];
}

function row(shoe) {
  return line(
    el("a", { href: shoeLink({ ...shoe, round: shoe.first }) }, when(shoe.began)),
    el("b", nameOf(shoe.table)),
    shoe.game,
    shoe.first === shoe.last ? shoe.first : `${shoe.first} to ${shoe.last}`,
    [depthOf(shoe), !shoe.end && el("small", " so far")],
    startOf(shoe),
    shoe.unread,
  );
}
