// A table's decks, and notices of cards that come up too seldom or too often.

import { api, change, query } from "./api.js";
import { rankChart } from "./charts.js";
import { ask } from "./dialogs.js";
import { count, dotted, el, field, named, say, when } from "./dom.js";
import { nameOf } from "./live.js";

const LOOK_EVERY = 60_000; // milliseconds

/** Keep the number of open notices beside the page's link. */
export function watchDecks() {
  const look = () => openNotices().catch(() => {});
  setInterval(look, LOOK_EVERY);
  look();
}

export async function openNotices() {
  const notices = await api("deck-notices");
  say("deck-notices", String(notices.filter((each) => !each.could_be_unread).length || ""));
  return notices;
}

export function deckNotice(notice) {
  const { table, message, time, unread, could_be_unread: isUnclear, closed } = notice;
  const advice = isUnclear
    ? `The ${count(unread, "card")} that went unread could account for it, so check the card reader first.`
    : "Have the decks counted down. This counts against no dealer.";
  return el(
    `div.notice.deck.${closed ? "quiet" : isUnclear ? "doubt" : "warn"}`,
    el(
      "p",
      el("a", { href: `#shoes?${query({ table })}` }, named(nameOf(table))),
      `: ${message}`,
      el("small", dotted(when(time), closed ? `${named(closed.user)}: ${closed.text}` : advice)),
    ),
    !closed && el("button", { onclick: () => askOutcome(notice) }, "Say what was found"),
  );
}

function askOutcome({ key, message }) {
  const fields = [el("p", message), field("What was found", el("textarea", { name: "text", required: true, maxlength: 2000, rows: 3 }))];
  ask("Close the notice", fields, "Close the notice", async (outcome) => {
    const isClosed = await change(`deck-notices/${key}/outcome`, "POST", outcome, "The notice is closed.");
    if (isClosed) dispatchEvent(new Event("hashchange"));
    return isClosed;
  });
}

export function decksInUse({ changed, shoes, unread, ranks, is_checked: isChecked }) {
  const since = changed ? `since ${named(changed.user)} marked a change of decks at ${when(changed.time)}` : "with no change of decks marked";
  return [
    shoes > 0 && rankChart(ranks),
    el("p.meaning", `${count(shoes, "finished shoe")} ${since}. ${count(unread, "card")} went unread.`),
    !isChecked && el("p.notice.doubt", "The hub does not know this game's decks, so it cannot notice missing cards. Add its file under rules in hub.toml."),
  ];
}

export function askChangeOfDecks({ name }, tell) {
  const meaning = el("p.meaning", "From the next shoe on, the check for missing cards starts afresh. Mark the shuffle as usual.");
  ask(`Decks at ${named(name)}`, meaning, "Mark a change of decks", () => tell("POST", "decks", {}, "The change of decks is marked.", "good"));
}
