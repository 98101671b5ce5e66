// One stored round for surveillance: what was seen, what was concluded, and what is in doubt.

import { entry, lookOf } from "./alerts.js";
import { api, change, exportLink } from "./api.js";
import { cards } from "./cards.js";
import { askReassignment } from "./dealers.js";
import { ask, onSubmit, toast } from "./dialogs.js";
import { count, dotted, el, field, fill, named, roundLink, verdictBadge, when } from "./dom.js";
import { drafted } from "./drafts.js";
import { nameOf } from "./live.js";
import { shoeLink } from "./shoe.js";
import { Timeline } from "./timeline.js";
import { REVIEWS } from "./words.js";

const NO_VIDEO = {
  here: "The table had no video of this round.",
  asked: "Waiting for the table to send the video…",
  absent: "The table has not sent this round's video.",
  expired: "This round's video has expired.",
};

export async function replayPage({ parts, signal }) {
  const path = `rounds/${parts.slice(0, 3).map(encodeURIComponent).join("/")}`;
  const round = await api(`${path}/replay`);
  const timeline = new Timeline(round, signal);
  const [heading, findings, played, remarks] = [el("div.heading"), el("div.stack"), el("div.stack"), el("ol.remarks")];
  const refresh = () => api(`${path}/replay`).then(show, ({ message }) => toast(message, "bad"));

  function show(now) {
    if (now.report && !timeline.round.report) timeline.load(now);
    fill(heading, title(now), verdictBadge(now.report?.verdict), neighbours(now));
    fill(findings, conclusions(now));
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
  const { screen, tools, signature } = evidence(path, timeline, signal);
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
  return el("nav", round.round > 1 && link(-1, "‹ Previous round"), link(1, "Next round ›"), round.report && el("a.button.plain", { href: shoeLink(round) }, "Shoe"));
}

function conclusions({ table, report, alerts, gaps }) {
  const doubts = [
    report ? report.reason : "This round has no verdict: it is still being played, or its end has not arrived.",
    ...gaps.map(({ sensor, start, end, reason }) => `No ${sensor} for ${(end - start).toFixed(1)} s. ${reason}`),
  ].filter(Boolean);
  // The verdict can be here before the alert that tells of it.
  const unannounced = (report?.findings ?? []).filter(({ code }) => !alerts.some(({ finding }) => finding.code === code));
  const all = [
    doubts.map((doubt) => el("p.notice.doubt", doubt)),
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
  const [screen, tools, signature] = [el("div.screen"), el("div.actions"), el("details.signature")];
  let shown, video;

  async function look() {
    const now = await api(`${path}/evidence`).catch(() => null);
    if (!now || JSON.stringify(now) === shown) return;
    shown = JSON.stringify(now);
    const { status, has_clip: hasClip, is_unsealed: isUnsealed, hold, hold_at_table: atTable, hub_key: key } = now;
    fill(signature, el("summary", "Notes and decisions go into the export, signed."), "The hub's key is ", el("code", key));
    const fetchIt = el("button", { onclick: () => change(`${path}/evidence`, "POST").then(look) }, "Fetch it from the table");
    if (!hasClip) fill(screen, el("p", NO_VIDEO[status]), (status === "absent" || status === "expired") && fetchIt);
    else if (!video) play();
    fill(
      tools,
      hold && el("small", { title: hold.reason }, `Held by ${hold.by} since ${when(hold.time)}`),
      hold ? el("small", HOLD_AT_TABLE[atTable]) : atTable === "waiting" && el("small", "The table has not had the release yet."),
      el("button", { onclick: unseal, disabled: !isUnsealed, title: "Sealed until the shoe ends. Each look is logged." }, "Show shoe reads"),
      el("button", { onclick: () => askHold(!hold) }, hold ? "Release hold" : "Place a hold"),
      status === "here" ? exportLink(`${path}/export`, "Export evidence") : el("button", { disabled: true, title: NO_VIDEO[status] }, "Export evidence"),
    );
  }

  function play() {
    video = el("video", { src: `api/v1/${path}/clip`, playsinline: true, preload: "auto" });
    video.muted = true;
    video.onerror = () => fill(screen, el("p", "This browser could not play the video. It is in the evidence file too."));
    timeline.useVideo(video);
    fill(screen, video);
  }

  const unseal = () => api(`${path}/sealed`).then((reads) => timeline.showReads(reads), ({ message }) => toast(message, "bad"));

  function askHold(held) {
    const title = held ? "Place a hold" : "Release the hold";
    const reason = field("Reason", drafted(`hold ${path}`, el("input", { name: "reason", required: true, maxlength: 2000, autofocus: true })));
    ask(title, reason, title, async (values) => (await change(`${path}/hold`, "PUT", { held, ...values })) && (look(), true));
  }

  const watch = () => signal.aborted || look().finally(() => setTimeout(watch, 2000));
  watch();
  return { screen, tools, signature };
}
