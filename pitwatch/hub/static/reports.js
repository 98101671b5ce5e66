// The shift report and the dealers' scorecards. Only errors that staff have confirmed are counted.

import { api, may, query } from "./api.js";
import { onSubmit, sheet } from "./dialogs.js";
import { count, el, field, grid, line, named, select, when } from "./dom.js";
import { nameOf, pits } from "./live.js";
import { inUtc, timeInput } from "./paging.js";
import { findingName } from "./words.js";

const HOUR = 3_600_000;
const PERIODS = { "Last 8 hours": 8, "24 hours": 24, "7 days": 168, "30 days": 720 };
const SIDES = { player: "A player", house: "The house", neither: "Neither, or unknown" };

const hoursAgo = (hours) => new Date(new Date(Date.now() - hours * HOUR).setMinutes(0, 0, 0)).toISOString();
const percent = (share) => (share === null ? "–" : `${(Math.floor(share * 1000 + 1e-6) / 10).toFixed(1)}%`);
const range = (rate) => (rate ? `${rate.low.toFixed(1)} to ${rate.high.toFixed(1)}` : "no rounds");

export async function reportsPage({ values }) {
  const period = { since: values.since ?? hoursAgo(8), before: values.before, pit: values.pit };
  const report = await api(`report?${query(period)}`).catch(({ message }) => message);
  if (typeof report === "string") return [filters(period), el("p.empty", report)];
  const { floor, dealers, tables } = report;
  const exact = { ...period, before: report.before };
  const csv = (by) => el("a.button", { href: `api/v1/report.csv?${query({ ...exact, by })}`, download: "" }, "Export CSV");
  const section = (by, title, name, scores, label) =>
    scores.length > 0 && el("section.stack", el("header", el("h2", title), csv(by)), scorecards(name, scores, floor, label));
  const patterns = dealers.flatMap(({ name, favoured_boxes: boxes }) => boxes.map((box) => pattern(box, name, exact)));
  return [
    filters(period),
    el("h2.title", "Shift report", el("small", `${period.pit ?? "Whole floor"} · ${when(report.since, true)} to ${when(report.before, true)}`)),
    figures(floor),
    patterns,
    el("div.panels", overTime(report), breakdown(floor)),
    section("dealers", "Dealer scorecards", "Dealer", dealers, (name) => name ?? "Not named"),
    section("tables", "Tables", "Table", tables, nameOf),
  ];
}

function filters(period) {
  const go = (wanted) => (location.hash = `reports?${query(wanted)}`);
  const preset = ([label, hours]) => el("button", { type: "button", onclick: () => go({ since: hoursAgo(hours), pit: period.pit }) }, label);
  const form = el(
    "form.filters",
    Object.entries(PERIODS).map(preset),
    field("From", timeInput("since", period.since)),
    field("To", timeInput("before", period.before)),
    pits().length > 0 && field("Pit", select("pit", [["", "Whole floor"], ...pits().map((pit) => [pit, pit])], period.pit)),
    el("button.primary", "Show"),
    el("button", { type: "button", onclick: () => print() }, "Print"),
  );
  return onSubmit(form, ({ since, before, pit }) => go({ since: inUtc(since), before: inUtc(before), pit }));
}

function figures(score) {
  const figure = (value, label, detail) => el("div.figure", el("strong", value), label, el("small", detail));
  return el(
    "div.figures",
    figure(score.rounds.toLocaleString(), "Rounds observed", `${percent(score.verified_share)} verified`),
    figure(score.rounds_an_hour?.toFixed(0) ?? "–", "Rounds an hour", "at a table, while dealing"),
    figure(score.confirmed, "Confirmed errors", `${score.waiting} undecided, ${score.dismissed} dismissed, ${count(score.deck_faults, "deck fault")}`),
    figure(score.per_thousand?.rate.toFixed(1) ?? "–", "Errors in 1,000 rounds", `95% interval: ${range(score.per_thousand)}`),
  );
}

function pattern({ table, box, errors }, dealer, { since, before }) {
  const link = el("a", { href: `#search?${query({ table, dealer, since, before, status: "confirmed" })}` }, "See the rounds");
  const by = dealer ? ` by ${named(dealer)}` : "";
  return el("p.notice.warn", `${errors} confirmed errors${by} favoured box ${box} at ${named(nameOf(table))}. `, may("investigate") && link);
}

function overTime({ spans, span }) {
  const most = Math.max(1, ...spans.map(({ rounds }) => rounds));
  const isHourly = span === 3600;
  const format = isHourly ? { hour: "2-digit", minute: "2-digit", hourCycle: "h23" } : { day: "numeric", month: "short" };
  const column = ({ time, rounds, confirmed }, place) =>
    el(
      "div.column",
      { title: `From ${when(time)}: ${count(rounds, "round")}, ${count(confirmed, "confirmed error")}` },
      el("b", confirmed > 0 && `✕${confirmed}`),
      el("i", { style: `height: ${(6 * rounds) / most}rem` }),
      el("small", place % Math.ceil(spans.length / 6) === 0 && new Date(time).toLocaleString([], format)),
    );
  const key = el("small", `The tallest is ${count(most, "round")}. ✕ marks confirmed errors.`);
  return el("section.stack", el("h2", `Rounds by ${isHourly ? "hour" : "day"}`), el("div.columns", spans.map(column)), key);
}

function breakdown({ kinds, favoured, confirmed }) {
  const bar = (label) => ([name, errors]) => [el("span", label(name)), el("i", { style: `width: ${(100 * errors) / confirmed}%` }), el("b", errors)];
  const chart = (title, counts, label) =>
    el("section.stack", el("h2", title), confirmed ? el("div.bars", Object.entries(counts).map(bar(label))) : el("p.meaning", "No confirmed errors."));
  return [chart("Errors by kind", kinds, findingName), chart("Whom they favoured", favoured, (side) => SIDES[side])];
}

function scorecards(heading, scores, floor, label) {
  // One dealer with a handful of rounds must not flatten everybody else's interval.
  const highs = scores.map((score) => score.per_thousand?.high ?? 0).sort((a, b) => a - b);
  const top = Math.max(1, 1.25 * highs[Math.floor(highs.length / 2)], ...scores.map((score) => 1.25 * (score.per_thousand?.rate ?? 0)));
  const at = (rate) => Math.min(100, (100 * rate) / top);
  const interval = ({ low, rate, high }) =>
    el("div.interval", { style: `--low: ${at(low)}%; --rate: ${at(rate)}%; --high: ${at(high)}%; --floor: ${at(floor.per_thousand.rate)}%` }, el("i"), el("b"));
  const open = (score) => sheet(named(label(score.name)), figures(score), el("div.panels", breakdown(score))).classList.add("wide");
  const row = (score) =>
    line(
      el("button.plain", { onclick: () => open(score) }, label(score.name)),
      score.rounds.toLocaleString(),
      score.rounds_an_hour?.toFixed(0) ?? "–",
      percent(score.verified_share),
      score.waiting,
      score.confirmed,
      `${score.favoured.player} / ${score.favoured.house}`,
      [el("b", score.per_thousand?.rate.toFixed(1)), " ", el("small", `(${range(score.per_thousand)})`)],
      score.per_thousand && interval(score.per_thousand),
    );
  const headings = [heading, "Rounds", "An hour", "Verified", "Undecided", "Errors", "For player / house", "In 1,000 rounds", "95% interval; dashes mark the average"];
  return grid(headings, scores.map(row));
}
