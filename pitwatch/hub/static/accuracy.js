// How often Pitwatch was right at each table, going by surveillance's reviews.

import { api, exportLink, query } from "./api.js";
import { onSubmit } from "./dialogs.js";
import { badge, count, dotted, el, field, fill, grid, line, named, select, when } from "./dom.js";
import { live, nameOf, tableChoices } from "./live.js";
import { go, paged } from "./paging.js";
import { periodFields } from "./period.js";
import { HEADINGS, row } from "./search.js";
import { statusBadge } from "./status.js";
import { findingName } from "./words.js";

const REFRESH = 3000; // milliseconds, while a recording is being imported
const MEASURES = {
  exact: ["Rounds exact", "at least"],
  false: ["Rounds with a false finding", "at most"],
  missed: ["Rounds with a missed error", "at most"],
};
const STATUSES = { holds: ["good", "Proved"], fails: ["bad", "Disproved"], open: ["doubt", "Not proved yet"] };

/** An interval's ends are rounded outward, so that it never looks better than it is. */
function percent(share, round = Math.round) {
  const scale = Math.min(share, 1 - share) < 0.01 ? 100 : 10;
  return `${round(Math.round(share * 1e9 * scale) / 1e7) / scale}%`;
}

const interval = ({ low, high }) => `${percent(low, Math.floor)} to ${percent(high, Math.ceil)}`;
const minutes = (seconds) => (seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`);
const reviewButton = (table, kind = "") => el(`a.button${kind}`, { href: `#review/${table}` }, "Review");

export async function accuracyPage({ parts: [table], values, signal }) {
  const asked = query({ ...values, table });
  const [report, csv] = [await api(`accuracy?${asked}`), exportLink(`accuracy.csv?${asked}`, "Export CSV")];
  if (!table) return [filters(table, values, report[0]), el("header", el("h2.title", "Accuracy"), report.length > 0 && csv), overview(report, values)];
  const [title, summary, rounds] = [el("h2.title"), el("div.stack"), el("div")];
  let listed = null;

  async function show([figures]) {
    fill(title, named(nameOf(table)), el("small", standing(table, figures.recordings)));
    fill(summary, figures.recordings.map(recording), whatCame(figures, values), proofs(figures));
    if (listed !== figures.rounds) fill(rounds, await paged("rounds", { table, since: values.since, before: values.before }, HEADINGS, row, "No round yet."));
    listed = figures.rounds;
    const isGrowing = figures.recordings.some(({ is_finished: isFinished }) => !isFinished) || !live.tables.has(table);
    if (isGrowing) setTimeout(() => signal.aborted || api(`accuracy?${asked}`).then(show, () => {}), REFRESH);
  }

  await show(report);
  const choices = el("details", { open: Object.keys(values).length > 0 }, el("summary", "Period and claims"), filters(table, values, report[0]));
  return [el("header", title, el("div.actions", csv, reviewButton(table, ".primary"))), summary, choices, rounds];
}

function filters(table, values, figures) {
  const period = periodFields(values, false);
  const claim = ([name, [label, bound]]) =>
    field(`${label}, ${bound} (%)`, el("input", { name, type: "number", step: "any", min: 0.001, max: 99.999, value: figures && Number((100 * figures[name].claim).toFixed(3)) }));
  const tables = field("Table", select("table", [["", "All on trial"], ...tableChoices()], table));
  const form = el("form.filters.claims", tables, period.fields.slice(-2), Object.entries(MEASURES).map(claim), el("button.primary", "Show"));
  return onSubmit(form, ({ table: chosen, ...claims }) => go(chosen ? `accuracy/${chosen}` : "accuracy", { ...claims, ...period.read() }));
}

function standing(table, recordings) {
  const status = live.tables.get(table)?.status_in_shadow;
  if (recordings ? recordings.length : table.startsWith("recorded-")) return "Imported video";
  return status ? ["In shadow mode ", statusBadge(status)] : "Live";
}

function overview(report, values) {
  if (!report.length) return el("p.empty", "No table is in shadow mode or has a review. Choose one above to begin.");
  const cell = (measure) => (measure.share === null ? "–" : [el("b", percent(measure.share)), " ", el("small", `(${interval(measure)})`), el("p", badge(...STATUSES[measure.status]))]);
  const entry = (figures) =>
    line(
      el("a", { href: `#accuracy/${figures.table}?${query(values)}` }, nameOf(figures.table)),
      standing(figures.table),
      figures.rounds.toLocaleString(),
      figures.reviews.reviewed.toLocaleString(),
      ...Object.keys(MEASURES).map((name) => cell(figures[name])),
      reviewButton(figures.table),
    );
  return grid(["Table", "Status", "Rounds", "Reviews", ...Object.values(MEASURES).map(([label]) => label), ""], report.map(entry));
}

function recording({ source, game, began, seconds, watched, is_finished: isFinished, problem }) {
  const facts = dotted(named(source), `${minutes(seconds)} from ${when(began, true)}`, game);
  const progress = !isFinished && [" · Imported so far: ", el("progress", { max: seconds, value: watched }), ` ${minutes(watched)}`];
  return el(problem ? "p.notice.warn" : "p.meaning", facts, progress, problem && el("small", problem));
}

function whatCame({ table, rounds, verdicts, findings, reasons }, { since, before }) {
  const link = (label, wanted) => el("a", { href: `#search?${query({ table, since, before, ...wanted })}` }, label);
  const list = (counts, name) => el("ul", Object.entries(counts).slice(0, 4).map(([key, times]) => el("li", el("small", `${times} × `, name(key)))));
  const figure = (value, label, details) => el("div.figure", el("strong", value.toLocaleString()), label, details);
  const total = Object.values(findings).reduce((sum, times) => sum + times, 0);
  return el(
    "div.figures",
    figure(rounds, "Rounds", el("small", `${verdicts.clean.toLocaleString()} clean`)),
    figure(total, "Findings", list(findings, (code) => link(findingName(code), { finding: code }))),
    figure(verdicts.unverified, link("Unverified", { verdict: "unverified" }), list(reasons, (reason) => reason)),
  );
}

function proofs(figures) {
  const { flagged, others, reviews } = figures;
  const [found, made] = [reviews.true_findings + reviews.false_findings, reviews.true_findings + reviews.missed];
  const counts = {
    exact: `${reviews.exact} of ${count(reviews.reviewed, "reviewed round")}`,
    false: `${reviews.false_findings} of ${count(found, "reviewed finding")} false`,
    missed: `${reviews.missed} of ${count(made, "error")} in reviewed rounds missed`,
  };
  const proof = ([name, [label, bound]]) => {
    const measure = figures[name];
    return el(
      "div.figure",
      { "data-measure": name },
      el("strong", measure.share === null ? "–" : percent(measure.share)),
      label,
      el("small", measure.share === null ? "Too few reviews to say" : `95% interval: ${interval(measure)}`),
      el("small", counts[name]),
      el("p.claim", `Claim: ${bound} ${Number((100 * measure.claim).toFixed(3))}% `, badge(...STATUSES[measure.status])),
      el("small", needs(measure)),
    );
  };
  const basis = [
    `Reviewed: ${flagged.reviewed} of ${count(flagged.rounds, "flagged round")}, and ${others.reviewed} of ${count(others.rounds, "other")} drawn at random.`,
    reviews.unclear > 0 && ` Left out, since the video did not tell: ${reviews.unclear}.`,
    reviews.out_of_turn > 0 && ` Left out until their turn comes in the queue: ${reviews.out_of_turn}.`,
  ];
  return [el("div.figures", Object.entries(MEASURES).map(proof)), el("p.meaning", basis)];
}

function needs({ share, status, more_reviews: reviews, more_rounds: rounds }) {
  if (status !== "open") return "";
  if (reviews === null) return "At this rate, no number of reviews would prove it.";
  const wanted = [reviews > 0 && count(reviews, "more review"), rounds > 0 && `${count(rounds, "more round")} of play`];
  return `${share === null ? "At best" : "At this rate"} it needs ${wanted.filter(Boolean).join(" and ")}.`;
}
