// An entry on the error feed, and answering it. Only what is proven is red.

import { change, may, roundPath, session } from "./api.js";
import { boxHands, dealerHand } from "./cards.js";
import { ask, sheet } from "./dialogs.js";
import { showRound } from "./dispute.js";
import { badge, dotted, el, field, named, roundLink, when } from "./dom.js";
import { drafted } from "./drafts.js";
import { REVIEWS } from "./words.js";

export const LOOKS = {
  proven: ["bad", "Dealer error"],
  discrepancy: ["doubt", "Discrepancy", "Equipment can cause this. It counts against no dealer unless confirmed."],
  decks: ["bad", "Deck fault", "The fault is in the cards. It counts against no dealer."],
  provisional: ["warn", "Provisional", "Not an error yet: there is still time to put it right."],
  dismissed: ["quiet", "Dismissed"],
  withdrawn: ["quiet", "Withdrawn"],
  notice: ["doubt", "For surveillance", "It counts against no dealer."],
  closed: ["quiet", "Table closed", "The table was closed, so this raised no alarm."],
  shadow: ["doubt", "Finding in shadow", "The pit was not told, and it counts against no dealer."],
  lapsed: ["quiet", "Unconfirmed", "The hub has not heard how this warning ended. It counts against no dealer."],
  unheard: ["doubt", "No news", "This display has lost touch with the table, so the warning may still stand."],
};
const REASONS = ["A card was misread", "Supervisor's instruction", "Put right at the table", "Equipment fault"];
const STILL_TRIES = 5;

export function lookOf({ status, review, finding, closed, shadow }, hasNews = true) {
  if (shadow && status === "proven") return "shadow";
  if (closed && review === "open" && status !== "withdrawn") return "closed";
  if (status === "provisional" && !hasNews) return "unheard";
  if (status !== "proven") return status;
  if (review === "dismissed") return review;
  if (["discrepancy", "notice"].includes(finding.severity)) return finding.severity;
  return finding.against_dealer === false ? "decks" : "proven";
}

export const isWaiting = ({ status, review, closed, shadow }) => status === "proven" && !closed && !shadow && !["confirmed", "dismissed"].includes(review);

/** `alert` also bears its table's `name` and its `look`. Beside its own replay it is drawn `inReplay`. */
export function entry(alert, inReplay = false) {
  const { finding, look, answer, review } = alert;
  const [tone, word, meaning] = LOOKS[look];
  const isLive = isWaiting(alert) || look === "provisional" || look === "unheard";
  const where = dotted(!inReplay && named(alert.name), finding.box && `Box ${finding.box}`);
  return el(
    `li.alert.${look === "notice" || look === "shadow" ? "discrepancy" : look}${isLive ? "" : ".settled"}`,
    { "data-code": finding.code, "data-review": review },
    alert.escalated && el("p.escalated", "▲ Unanswered: escalated to surveillance"),
    el("header", badge(tone, word), !inReplay && look !== "provisional" && opener(alert), el("time", { datetime: alert.time }, when(alert.time))),
    !inReplay && el("h3", where, el("small", alert.dealer_name ? named(alert.dealer_name) : "Dealer not named")),
    el("p.message", finding.message),
    isLive && !inReplay && proof(alert),
    (alert.withdrawal || meaning) && el("p.meaning", alert.withdrawal ?? meaning),
    (isWaiting(alert) || inReplay) && tone !== "quiet" && finding.remedy && el("p.remedy", el("b", "Remedy "), finding.remedy),
    answer && el("p.answer", el("b", REVIEWS[review]), ` by ${answer.user}, ${when(answer.time)}`, answer.text && el("q", answer.text)),
    review === "dismissal_asked" && !may("investigate") && el("p.meaning", "It stands until surveillance agrees."),
    el("div.actions", (isLive || inReplay) && answers(alert)),
  );
}

function proof(alert) {
  const { view, finding } = alert;
  const box = view.boxes.find((each) => each.box === finding.box);
  return el("div.proof", el("div.hands", view.dealer.length > 0 && dealerHand(view), box && boxHands(box)), still(alert));
}

/** It reaches the hub a moment after its alert, if at all. */
function still({ key, name, time }) {
  const picture = () => el("img", { loading: "lazy", src: `api/v1/alerts/${key}/still`, alt: "The table at the alert" });
  const enlarge = () => sheet(dotted(named(name), when(time)), picture()).classList.add("wide");
  const button = el("button.still", { disabled: true, onclick: enlarge });
  const load = (tries) => {
    const image = picture();
    image.onload = () => (button.disabled = false);
    image.onerror = () => tries < STILL_TRIES && setTimeout(() => button.isConnected && load(tries + 1), 1000 * 2 ** tries);
    button.replaceChildren(image);
  };
  load(0);
  return button;
}

function opener(alert) {
  return may("investigate")
    ? el("a.button.plain", { href: roundLink(alert) }, "Replay")
    : el("button.plain", { onclick: () => showRound(alert.name, roundPath(alert)) }, "Round");
}

function answers(alert) {
  const { status, review } = alert;
  const isUndecided = review === "open" || review === "acknowledged";
  if (status !== "proven" || alert.shadow || !may(isUndecided ? "answer" : "investigate")) return [];
  const button = (label, answer, title) => review !== answer && el("button", { onclick: () => decide(alert, answer, title) }, label);
  return [
    review === "open" && el("button.primary", { onclick: () => send(alert, "acknowledged") }, "Acknowledge"),
    review === "dismissal_asked" && button("Agree", "dismissed", "Agree to dismiss it"),
    button("Confirm", "confirmed", "Confirm the finding"),
    review !== "dismissal_asked" && button("Dismiss", "dismissed", "Dismiss the finding"),
    !may("investigate") && button("Pass on", "passed", "Pass to surveillance"),
  ];
}

/** The feed can move under a finger, so a decision first repeats whom it is about. */
function decide(alert, answer, title) {
  const isDismissal = answer === "dismissed";
  const text = drafted(`${answer} ${alert.key}`, el("input", { name: "text", maxlength: 2000, required: isDismissal, autocomplete: "off" }));
  if (isDismissal && alert.review === "dismissal_asked") text.value ||= alert.answer.text;
  const chip = (reason) => el("button", { type: "button", onclick: () => (text.value = reason) }, reason);
  const fields = [
    el("p.meaning", dotted(named(alert.name), alert.dealer_name && named(alert.dealer_name), when(alert.time))),
    el("p.message", alert.finding.message),
    isDismissal && el("div.chips", REASONS.map(chip)),
    field(isDismissal ? "Reason" : "Note, if any", text),
    isDismissal && session.separate_duties && !may("investigate") && el("p.meaning", "It will stand until surveillance agrees."),
  ];
  ask(title, fields, title, (values) => send(alert, answer, values.text));
}

async function send({ key }, answer, text) {
  const isTaken = await change(`alerts/${key}/answer`, "POST", { answer, text });
  dispatchEvent(new Event("answered"));
  return isTaken;
}
