// Finding rounds. The address holds the search, so Back returns to it and it can be passed on.

import { api } from "./api.js";
import { cards } from "./cards.js";
import { onSubmit } from "./dialogs.js";
import { count, el, field, line, roundLink, select, verdictBadge, when } from "./dom.js";
import { nameOf, tableChoices } from "./live.js";
import { go, paged } from "./paging.js";
import { periodFields } from "./period.js";
import { FINDINGS, REVIEWS } from "./words.js";

const VERDICTS = { error: "Error", unverified: "Unverified", clean: "Clean" };
export const HEADINGS = ["Time", "Table", "Dealer", "Verdict", "Dealer's hand", "What happened", "Status"];

export async function searchPage({ values }) {
  const [dealers, results] = await Promise.all([
    api("dealers"),
    paged("rounds", values, HEADINGS, row, "No round matches.").catch(({ message }) => el("p.empty", message)),
  ]);
  const period = periodFields(values, true);
  const choice = (label, name, choices) => field(label, select(name, [["", "Any"], ...choices], values[name]));
  const form = el(
    "form.filters",
    choice("Table", "table", tableChoices()),
    choice("Dealer", "dealer", dealers.map((name) => [name, name])),
    choice("Verdict", "verdict", Object.entries(VERDICTS)),
    choice("Finding", "finding", Object.entries(FINDINGS)),
    choice("Status", "status", Object.entries(REVIEWS)),
    field("Cards", el("input", { name: "cards", value: values.cards, placeholder: "AS 10h 8", size: 9, maxlength: 100 })),
    el("div.filters.whole", period.fields, el("button.primary", "Search")),
  );
  return [onSubmit(form, (wanted) => go("search", { ...wanted, ...period.read() })), results];
}

export function row(round) {
  const { verdict, reason, dealer, boxes, findings } = round.report;
  const story = findings.map(({ message }) => message).join(" ") || reason || el("small", count(boxes.length, "box", "boxes"));
  const node = line(
    el("a", { href: roundLink(round) }, when(round.time)),
    [el("b", nameOf(round.table)), " ", el("small", `No. ${round.round}`)],
    round.dealer_name,
    verdictBadge(verdict),
    cards(dealer),
    story,
    round.shadow ? el("small", "In shadow") : [...new Set(round.reviews.map(({ review }) => REVIEWS[review]))].join(", "),
  );
  node.className = "round";
  node.onclick = ({ target }) => target.closest("a") || (location.hash = roundLink(round));
  return node;
}
