// A finished round, with what each box is owed.

import { api, may } from "./api.js";
import { boxHands, dealerHand } from "./cards.js";
import { sheet } from "./dialogs.js";
import { dotted, el, fill, named, roundLink, showList, verdictBadge, when } from "./dom.js";
import { sideBets } from "./side_bets.js";

const LOOK_EVERY = 1000; // milliseconds
const LATER = {
  playing: (round) => `Round ${round} is in play now. This is the one before it.`,
  not_arrived: (round) => `Round ${round} came after this one, and its result has not reached the hub.`,
  unknown: () => "The hub is not hearing all from this table, so there may be a later round.",
};

export function showRound(name, path) {
  const section = el("section.stack.settlement");
  api(path).then((ended) => fill(section, result(ended, "Round")), ({ message }) => fill(section, el("p.empty", message)));
  sheet(named(name), section);
}

/** The round stays while staff are reading it. A notice says when it is no longer the last. */
export function lastRound(table, signal) {
  const [notices, body] = [el("div.stack.later", { role: "status" }), el("div.stack")];
  let shown, latest;

  function draw(problem) {
    const isOvertaken = shown.key !== latest.key;
    const { status, round } = latest.later ?? {};
    const warning = isOvertaken ? `Round ${latest.round} has ended since this one.` : (problem ?? LATER[status]?.(round));
    const button = () => el("button", { onclick: () => ((shown = latest), draw()) }, "Show it");
    showList(notices, warning ? [warning] : [], (text) => el("p.notice.warn", el("span", text), isOvertaken && button()));
    if (!isOvertaken) shown = latest;
    showList(body, [{ ...shown, later: Boolean(warning) }], (ended) => el("div.stack", result(ended, warning ? "Earlier round" : "Last round")));
  }

  async function look() {
    try {
      latest = await api(`tables/${table}/last-round`);
      shown ??= latest;
      draw();
    } catch ({ message }) {
      if (shown) draw(`${message} There may be a later round.`);
      else showList(body, [message], (text) => el("p.empty", text));
    }
    if (!signal.aborted) setTimeout(() => signal.aborted || look(), LOOK_EVERY);
  }

  look();
  return el("section.stack.settlement", notices, body);
}

function result(ended, title) {
  const { report, round, time, dealer_name: dealer } = ended;
  const box = (each) => el("div.owed", el("div.hands", boxHands(each, undefined, report.wagers, true)), el("strong", owed(each.net)));
  return [
    el(
      "header",
      el("h3", title, el("small", dotted(`No. ${round}`, when(time), dealer && named(dealer)))),
      verdictBadge(report.verdict),
      may("investigate") && el("a.button", { href: roundLink(ended) }, "Replay"),
    ),
    report.findings.map((finding) => notice(finding, ended.reviews)),
    report.reason && el("p.notice.doubt", report.reason),
    el("div.felt", el("div.row", dealerHand(report)), el("div.row.boxes", report.boxes.map(box))),
    sideBets(report),
    el("small", `Chips are not ${report.wagers ? "counted" : "read"}, so Pay and Take are multiples of the box's first stake, without insurance or side bets.`),
  ];
}

function notice({ code, message, remedy, severity }, reviews) {
  const own = reviews.filter((each) => each.code === code).map(({ review }) => review);
  const isDismissed = own.length > 0 && own.every((review) => review === "dismissed");
  const tone = isDismissed || severity === "off" ? "quiet" : severity === "discrepancy" ? "doubt" : "bad";
  return el(`p.notice.${tone}`, message, el("small", isDismissed ? "Staff dismissed this finding." : severity === "off" ? "This house has turned the finding off." : remedy));
}

function owed(net) {
  if (typeof net !== "number") return "Supervisor rules";
  if (net === 0) return "Push";
  return `${net > 0 ? "Pay" : "Take"} ${Number(Math.abs(net).toFixed(3))} ×`;
}
