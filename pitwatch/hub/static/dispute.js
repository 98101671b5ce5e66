// A finished round with what each box is owed, and what the pit can tell a table.

import { api, change, may } from "./api.js";
import { boxHands, dealerHand } from "./cards.js";
import { onSubmit, sheet } from "./dialogs.js";
import { dotted, el, fill, named, roundLink, verdictBadge, when } from "./dom.js";

const RECENT_DEALERS = 6;

export const showRound = (name, path) => sheet(named(name), settlement(path));

export function showTable(table) {
  const dialog = sheet(named(table.name));
  const tell = async (what, body, success) => {
    if (await change(`tables/${table.table}/${what}`, "POST", body, success)) dialog.close();
  };
  if (may("answer")) dialog.append(controls(table, tell));
  dialog.append(settlement(`tables/${table.table}/last-round`, "Last round"));
}

function controls({ dealer_name: current }, tell) {
  const recent = JSON.parse(localStorage.dealers ?? "[]");
  const seat = (name) => {
    localStorage.dealers = JSON.stringify([...new Set([name, current, ...recent])].filter(Boolean).slice(0, RECENT_DEALERS));
    return tell("dealer", { name }, `Told the table that ${named(name)} is dealing.`);
  };
  const known = el("datalist", { id: "dealers" });
  api("dealers").then((names) => fill(known, names.map((value) => el("option", { value }))), () => {});
  const name = el("input", {
    name: "name", list: "dealers", required: true, maxlength: 80, autocomplete: "off",
    "aria-label": "New dealer", placeholder: current ? `In place of ${current}` : "Dealer's name",
  });
  const shuffle = () => tell("shuffle", {}, "Told the table that the shoe is fresh.");
  const form = el("form.inline", name, known, el("button", "Change dealer"), el("button", { type: "button", onclick: shuffle }, "Mark a shuffle"));
  const chips = recent.filter((each) => each !== current).map((each) => el("button", { onclick: () => seat(each) }, each));
  return el("section.stack", onSubmit(form, (values) => seat(values.name)), chips.length > 0 && el("div.chips", el("small", "Hand over to"), chips));
}

function settlement(path, title = "Round") {
  const section = el("section.stack.settlement");
  api(path).then((ended) => fill(section, result(ended, title)), ({ message }) => fill(section, el("p.empty", message)));
  return section;
}

function result(ended, title) {
  const { report, round, time, dealer_name: dealer } = ended;
  const box = (each) => el("div.owed", el("div.hands", boxHands(each)), el("strong", owed(each.net)));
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
    el("small", "Chips are not read, so these are multiples of the box's first stake, without insurance or side bets."),
  ];
}

function notice({ code, message, remedy, severity }, reviews) {
  const own = reviews.filter((each) => each.code === code).map(({ review }) => review);
  const isDismissed = own.length > 0 && own.every((review) => review === "dismissed");
  const tone = isDismissed ? "quiet" : severity === "discrepancy" ? "doubt" : "bad";
  return el(`p.notice.${tone}`, message, el("small", isDismissed ? "Staff dismissed this finding." : remedy));
}

function owed(net) {
  if (typeof net !== "number") return "Supervisor rules";
  if (net === 0) return "Push";
  return `${net > 0 ? "Pay" : "Take"} ${Number(Math.abs(net).toFixed(3))} ×`;
}
