// The shift report and the dealers' scorecards. Only errors that staff have confirmed are counted.

import { api, exportLink, may, query } from "./api.js";
import { addDays, dayName, fromTheWall, gamingDay, house, onTheWall, periodOf, shiftAt, shiftName } from "./calendar.js";
import { onSubmit, sheet } from "./dialogs.js";
import { count, el, field, grid, line, named, select, when } from "./dom.js";
import { live, nameOf, pits } from "./live.js";
import { go } from "./paging.js";
import { periodFields } from "./period.js";
import { findingName } from "./words.js";

const HOUR = 3_600_000;
const SIDES = { player: "A player", house: "The house", neither: "Neither, or unknown" };

const hasPlay = ({ rounds, confirmed, waiting }) => rounds + confirmed + waiting > 0;
const percent = (share) => (share === null ? "–" : `${(Math.floor(share * 1000 + 1e-6) / 10).toFixed(1)}%`);
const range = (rate) => (rate ? `${rate.low.toFixed(1)} to ${rate.high.toFixed(1)}` : "no rounds");

/** The periods on offer, the usual one first. */
function presets() {
  const [shift, today] = [shiftAt(), gamingDay()];
  const last = shift && shiftAt(Date.parse(shift.since) - 1);
  const hours = { since: fromTheWall(`${onTheWall(Date.now() - 8 * HOUR).slice(0, 14)}00`) };
  const days = (number) => ({ since: periodOf(addDays(today, 1 - number)).since });
  return {
    ...(shift ? { "This shift": periodOf(shift.day, shift.name), "Last shift": periodOf(last.day, last.name) } : { "Last 8 hours": hours }),
    Today: periodOf(today),
    Yesterday: periodOf(addDays(today, -1)),
    "7 days": days(7),
    "30 days": days(30),
  };
}

export async function reportsPage({ values }) {
  const period = { ...(values.since ? { since: values.since, before: values.before } : Object.values(presets())[0]), pit: values.pit };
  const report = await api(`report?${query({ ...period, zone: house.zone })}`).catch(({ message }) => message);
  if (typeof report === "string") return [filters(period), el("p.empty", report)];
  const { floor, dealers, tables, shifts } = report;
  const exact = { ...period, before: report.before };
  const csv = (by) => exportLink(`report.csv?${query({ ...exact, by, zone: house.zone })}`, "Export CSV");
  const section = (by, title, name, scores, label) =>
    scores.length > 0 && el("section.stack", el("header", el("h2", title), csv(by)), scorecards(name, scores, floor, label));
  const patterns = dealers.flatMap(({ name, favoured_boxes: boxes }) => boxes.map((box) => pattern(box, name, exact)));
  return [
    filters(period),
    el("h2.title", "Shift report", el("small", `${period.pit ?? "Whole floor"} · ${when(report.since, true)} to ${when(report.before, true)} · ${house.zone}`)),
    [...live.tables.values()].some(({ status }) => status === "shadow") && el("p.meaning", "Rounds in shadow mode and imported rounds are left out. Surveillance has them under Accuracy."),
    figures(floor),
    patterns,
    el("div.panels", overTime(report), breakdown(floor)),
    settlements(floor, dealers),
    section("dealers", "Dealer scorecards", "Dealer", dealers, ({ name }) => name ?? "Not named"),
    section("tables", "Tables", "Table", tables, ({ name }) => nameOf(name)),
    shifts.length > 1 && section("shifts", "Shifts", "Shift", shifts.filter(hasPlay), shiftName),
  ];
}

function filters(period) {
  const chosen = periodFields(period, false);
  const preset = (label) => el("button", { type: "button", onclick: () => go("reports", { ...presets()[label], pit: form.pit?.value }) }, label);
  const form = el(
    "form.filters",
    el("div.chips.presets", Object.keys(presets()).map(preset)),
    chosen.fields,
    pits().length > 0 && field("Pit", select("pit", [["", "Whole floor"], ...pits().map((pit) => [pit, pit])], period.pit)),
    el("button.primary", "Show"),
    el("button", { type: "button", onclick: () => print() }, "Print"),
  );
  return onSubmit(form, ({ pit }) => go("reports", { ...chosen.read(), pit }));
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
  const label = (time) => (isHourly ? onTheWall(time).slice(11) : dayName(gamingDay(time)));
  const column = ({ time, rounds, confirmed }, place) =>
    el(
      "div.column",
      { title: `From ${when(time)}: ${count(rounds, "round")}, ${count(confirmed, "confirmed error")}` },
      el("b", confirmed > 0 && `✕${confirmed}`),
      el("i", { style: `height: ${(6 * rounds) / most}rem` }),
      el("small", place % Math.ceil(spans.length / 6) === 0 && label(time)),
    );
  const key = el("small", `The tallest is ${count(most, "round")}. ✕ marks confirmed errors.`);
  return el("section.stack", el("h2", `Rounds by ${isHourly ? "hour" : "gaming day"}`), el("div.columns", spans.map(column)), key);
}

function breakdown({ kinds, favoured, confirmed }) {
  const bar = (label) => ([name, errors]) => [el("span", label(name)), el("i", { style: `width: ${(100 * errors) / confirmed}%` }), el("b", errors)];
  const chart = (title, counts, label) =>
    el("section.stack", el("h2", title), confirmed ? el("div.bars", Object.entries(counts).map(bar(label))) : el("p.meaning", "No confirmed errors."));
  return [chart("Errors by kind", kinds, findingName), chart("Whom they favoured", favoured, (side) => SIDES[side])];
}

/** In stakes, since a camera cannot count chips. A loser that is paid is two stakes out. */
function settlements({ settlements: all, settlements_by_box: boxes }, dealers = []) {
  const stakes = (number) => Number(number.toFixed(1));
  const row = (name, { errors, to_player: player, to_house: house }) => line(name, errors, stakes(player), stakes(house));
  const table = (heading, rows) => rows.length > 0 && grid([heading, "Errors", "Stakes to players", "Stakes to the house"], rows);
  const erring = dealers.filter((dealer) => dealer.settlements.errors > 0);
  return (
    all.errors > 0 &&
    el(
      "section.stack.settlements",
      el("h2", "Wrong settlements"),
      table("Dealer", erring.map((dealer) => row(dealer.name ?? "Not named", dealer.settlements))),
      table("Box", boxes.map((each) => row(`${nameOf(each.table)}, box ${each.box}`, each))),
    )
  );
}

function scorecards(heading, scores, floor, label) {
  // One dealer with a handful of rounds must not flatten everybody else's interval.
  const highs = scores.map((score) => score.per_thousand?.high ?? 0).sort((a, b) => a - b);
  const top = Math.max(1, 1.25 * highs[Math.floor(highs.length / 2)], ...scores.map((score) => 1.25 * (score.per_thousand?.rate ?? 0)));
  const at = (rate) => Math.min(100, (100 * rate) / top);
  const interval = ({ low, rate, high }) =>
    el("div.interval", { style: `--low: ${at(low)}%; --rate: ${at(rate)}%; --high: ${at(high)}%; --floor: ${at(floor.per_thousand.rate)}%` }, el("i"), el("b"));
  const open = (score) => sheet(named(label(score)), figures(score), el("div.panels", breakdown(score)), settlements(score)).classList.add("wide");
  const row = (score) =>
    line(
      el("button.plain", { onclick: () => open(score) }, label(score)),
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
