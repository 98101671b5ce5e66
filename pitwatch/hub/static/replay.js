// One stored round for surveillance: what was seen, what was concluded, and what is in doubt.

import { entry, lookOf } from "./alerts.js";
import { api, change, exportLink } from "./api.js";
import { cards } from "./cards.js";
import { askReassignment } from "./dealers.js";
import { ask, onSubmit, toast } from "./dialogs.js";
import { count, dotted, el, field, fill, named, roundLink, verdictBadge, when } from "./dom.js";
import { drafted } from "./drafts.js";
import { nameOf } from "./live.js";
import { reviewLink } from "./review.js";
import { doubt, NO_VIDEO, screenFor } from "./screen.js";
import { shoeLink } from "./shoe.js";
import { Timeline } from "./timeline.js";
import { REVIEWS } from "./words.js";

export async function replayPage({ parts, signal }) {
  const path = `rounds/${parts.slice(0, 3).map(encodeURIComponent).join("/")}`;
  const round = await api(`${path}/replay`);
  const timeline = new Timeline(round, signal);
  const [heading, findings, played, remarks] = [el("div.heading"), el("div.stack"), el("div.stack"), el("ol.remarks")];
  const { screen, clues, tools, signature } = evidence(path, timeline, signal);
  const refresh = () => api(`${path}/replay`).then(show, ({ message }) => toast(message, "bad"));

  function show(now) {
    if (now.report && !timeline.round.report) timeline.load(now);
    fill(heading, title(now), verdictBadge(now.report?.verdict), neighbours(now));
    fill(findings, conclusions(now, clues));
    fill(played, choices(now, timeline));
    fill(remarks, now.remarks.map(remark));
    reassign.hidden = !now.report;
  }

  // Each fetch of the replay is logged, so it is the round's end that is watched for.
  const awaitEnd = () => signal.aborted || api(path).then(refresh, () => setTimeout(awaitEnd, 2000));
  const reassign = el("button", { onclick: () => askReassignment(round, refresh) }, "Reassign");
  addEventListener("answered", refresh, { signal });
  show(round);
  if (!round.report) awaitEnd();
  return el(
    "div.replay",
    el("header", heading, el("div.actions", tools, reassign)),
    el("div.views", screen, timeline.felt),
    timeline.controls,
    el(
      "div.panels",
      el("section.stack", el("h2", "Findings and doubt"), findings),
      el("section.stack.choices", el("h2", "Players' choices"), played),
      el("section.stack", el("h2", "Notes"), remarks, noteForm(path, refresh), signature),
    ),
  );
}

function title({ table, round, time, game, dealer_name: dealer, recorded_dealer: recorded }) {
  const asRecorded = recorded === undefined ? "" : ` (the table had ${recorded ? named(recorded) : "no name"})`;
  const facts = dotted(when(time, true), (dealer || asRecorded) && `${dealer ? named(dealer) : "Dealer not named"}${asRecorded}`, game);
  return el("h2", `${named(nameOf(table))} · round ${round}`, el("small", facts));
}

function neighbours(round) {
  const link = (step, label) => el("a.button.plain", { href: roundLink({ ...round, round: round.round + step }) }, label);
  const whole = [el("a.button.plain", { href: shoeLink(round) }, "Shoe"), el("a.button.plain", { href: reviewLink(round) }, "Review")];
  return el("nav", round.round > 1 && link(-1, "‹ Previous round"), link(1, "Next round ›"), round.report && whole);
}

function conclusions({ table, report, alerts, gaps }, clues) {
  const doubts = [
    !report && "This round has no verdict: it is still being played, or its end has not arrived.",
    ...gaps.map(({ sensor, start, end, reason }) => `No ${sensor} for ${(end - start).toFixed(1)} s. ${reason}`),
  ].filter(Boolean);
  // The verdict can be here before the alert that tells of it.
  const unannounced = (report?.findings ?? []).filter(({ code }) => !alerts.some(({ finding }) => finding.code === code));
  const all = [
    doubt(report, clues) || [],
    doubts.map((text) => el("p.notice.doubt", text)),
    unannounced.map(({ message }) => el("p.notice.quiet", message)),
    alerts.length ? el("ol.stack", alerts.map((alert) => entry({ ...alert, name: nameOf(table), look: lookOf(alert) }, true))) : [],
  ].flat();
  return all.length ? all : el("p.meaning", "Nothing was found, and nothing is in doubt.");
}

function choices({ choices: made, game, report }, timeline) {
  if (!made) return el("p.meaning", report ? `The hub has no guide for this round of ${game ?? "an unknown game"}.` : "The round has not ended.");
  const odd = made.filter(({ followed }) => !followed);
  const choice = ({ box, cards: held, played, advised, guide, move }) =>
    el(
      "button.choice",
      { onclick: () => timeline.step(move ?? Infinity) },
      cards(held),
      el("span", `Box ${box} chose to ${played}`, el("small", `By ${guide}: ${advised}`)),
    );
  const summary = `${made.length - odd.length} of ${count(made.length, "choice")} followed the guide.`;
  return [odd.map(choice), el("p.meaning", summary, odd.length > 0 && " A player's choice is never an error.")];
}

function remark({ time, user, kind, text }) {
  const label = { note: "Note", correction: "Correction", ...REVIEWS }[kind];
  return el("li", el("small", dotted(label, user, when(time))), el("p", text));
}

function noteForm(path, refresh) {
  const form = el(
    "form.stack",
    drafted(path, el("textarea", { name: "text", required: true, maxlength: 2000, rows: 2, "aria-label": "Note", placeholder: "Once added, it cannot be changed." })),
    el("div.actions", ["note", "correction"].map((value) => el("button", { name: "kind", value }, `Add ${value}`))),
  );
  return onSubmit(form, async (values) => (await change(`${path}/remarks`, "POST", values)) && (form.reset(), refresh()));
}

const HOLD_AT_TABLE = {
  waiting: "The table does not have this hold yet.",
  confirmed: "The table has this hold.",
  refused: "The table has begun another journal since this round.",
};

/** The video and the buttons beside the title, which follow what the table has sent so far. */
function evidence(path, timeline, signal) {
  const [tools, signature] = [el("div.actions"), el("details.signature")];

  function show({ status, is_unsealed: isUnsealed, hold, hold_at_table: atTable, hub_key: key }, look) {
    fill(signature, el("summary", "Notes and decisions go into the export, signed."), "The hub's key is ", el("code", key));
    fill(
      tools,
      hold && el("small", { title: hold.reason }, `Held by ${hold.by} since ${when(hold.time)}`),
      hold ? el("small", HOLD_AT_TABLE[atTable]) : atTable === "waiting" && el("small", "The table has not had the release yet."),
      el("button", { onclick: unseal, disabled: !isUnsealed, title: "Sealed until the shoe ends. Each look is logged." }, "Show shoe reads"),
      el("button", { onclick: () => askHold(!hold, look) }, hold ? "Release hold" : "Place a hold"),
      status === "here" ? exportLink(`${path}/export`, "Export evidence") : el("button", { disabled: true, title: NO_VIDEO[status] }, "Export evidence"),
    );
  }

  const unseal = () => api(`${path}/sealed`).then((reads) => timeline.showReads(reads), ({ message }) => toast(message, "bad"));

  function askHold(held, look) {
    const title = held ? "Place a hold" : "Release the hold";
    const reason = field("Reason", drafted(`hold ${path}`, el("input", { name: "reason", required: true, maxlength: 2000, autofocus: true })));
    ask(title, reason, title, async (values) => (await change(`${path}/hold`, "PUT", { held, ...values })) && (look(), true));
  }

  return { ...screenFor(path, timeline, signal, show), tools, signature };
}
