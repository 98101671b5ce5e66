// The error feed. Only what is proven is red.

import { boxHands, dealerHand } from "./cards.js";
import { badge, byId, el, roundLink, showList, when } from "./dom.js";

const LOOKS = {
  proven: ["bad", "Dealer error"],
  discrepancy: ["doubt", "Discrepancy", "Equipment can cause this. It counts against no dealer."],
  decks: ["bad", "Deck fault", "The fault is in the cards. It counts against no dealer."],
  provisional: ["warn", "Provisional", "Not an error yet: there is still time to put it right."],
  withdrawn: ["quiet", "Withdrawn"],
  lapsed: ["quiet", "Unconfirmed", "The table never confirmed this warning. It counts against no dealer."],
};

const RECENT = 120_000; // milliseconds for which an error also marks its table

/** The badge for what needs attention at this table, if anything does. */
export function flagOf(table, alerts) {
  const isRecent = ({ status, time }) => status === "proven" && Date.now() - new Date(time) < RECENT;
  const own = alerts.filter((alert) => alert.table === table);
  const alert = own.find(({ status }) => status === "provisional") ?? own.find(isRecent);
  if (!alert) return null;
  const [tone, word] = LOOKS[look(alert, true)];
  return [tone, `${word} · round ${alert.round}`];
}

export function showAlerts(alerts, nameOf, hasNews) {
  const named = alerts.map((alert) => ({ ...alert, name: nameOf(alert.table), look: look(alert, hasNews) }));
  // A live warning comes first, since it is the one that can still be acted on.
  named.sort((a, b) => (b.look === "provisional") - (a.look === "provisional"));
  showList(byId("alerts"), named, entry);
}

function look({ status, finding }, hasNews) {
  if (status === "provisional" && !hasNews) return "lapsed";
  if (status !== "proven") return status;
  if (finding.severity === "discrepancy") return "discrepancy";
  return finding.against_dealer === false ? "decks" : "proven";
}

function entry(alert) {
  const { finding, view, look } = alert;
  const [tone, word, meaning] = LOOKS[look];
  const box = view.boxes.find((each) => each.box === finding.box);
  const isOver = tone === "quiet";
  return el(
    `li.alert.${look}`,
    { "data-code": finding.code },
    el("header", badge(tone, word), el("time", { datetime: alert.time }, when(alert.time))),
    el("h3", alert.name, finding.box ? ` · box ${finding.box}` : ""),
    el("p.message", finding.message),
    !isOver && el("div.hands", view.dealer.length > 0 && dealerHand(view), box && boxHands(box)),
    (alert.withdrawal || meaning) && el("p.meaning", alert.withdrawal?.reason ?? meaning),
    !isOver && look !== "provisional" && finding.remedy && el("p.remedy", el("b", "Remedy "), finding.remedy),
    el("a", { href: roundLink(alert) }, `Step through round ${alert.round}`),
  );
}
