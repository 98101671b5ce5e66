// Cards, hands and the felt.

import { count, dotted, el } from "./dom.js";

const PIPS = { S: "♠", H: "♥", D: "♦", C: "♣" };
const SUITS = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };
const RANKS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };
const OUTCOMES = { super_blackjack: "blackjack", even_money: "even money", charlie: "Charlie", rescue: "rescued" };

export function cardName([rank, suit]) {
  if (rank === "?") return "a card not shown";
  return (RANKS[rank] ?? rank) + (SUITS[suit] ? ` of ${SUITS[suit]}` : "");
}

export const prettyCard = ([rank, suit]) => `${rank.replace("T", "10")}${PIPS[suit] ?? "?"}\ufe0e`;

function card(code, isNew) {
  const [rank, suit] = code;
  const pip = PIPS[suit] ? `${PIPS[suit]}\ufe0e` : ""; // as text, never as an emoji
  const face = rank === "?" ? [] : [el("b", rank === "T" ? "10" : rank), el("i", pip)];
  const node = el("span.card", { role: "img", "aria-label": cardName(code), "data-card": code }, face);
  node.classList.toggle("new", isNew);
  return node;
}

/** `before` is the same hand a move earlier; the cards that differ from it are marked. */
export function cards(codes, before = codes) {
  return el("span.cards", codes.map((code, place) => card(code, code !== before[place])));
}

/** The station does the counting; this only says whether an ace went into it as 11. */
function totalText(codes, total) {
  const hard = codes.reduce((sum, [rank]) => sum + (rank === "A" ? 1 : Number(rank) || 10), 0);
  return total > hard && total < 21 ? `soft ${total}` : String(total);
}

/** A camera counts stacks, not chips. A payout is drawn beside the wager, and a taken wager as its outline. */
function wager(stacks, settled) {
  const discs = (kind) => Array.from({ length: stacks }, () => el(`i.${kind}`));
  return el(
    "span.wager",
    { role: "img", "aria-label": dotted(`Wager of ${count(stacks, "stack")}`, settled) },
    discs(settled === "taken" ? "taken" : "staked"),
    settled === "paid" && discs("payout"),
    settled,
  );
}

function hand(label, { cards: codes, total, doubled, surrendered, outcome, bonus }, before, chips) {
  const notes = [doubled && "doubled", OUTCOMES[outcome] ?? outcome ?? (surrendered && "surrender"), bonus && `bonus for ${bonus.replace("_", " ")}`];
  return el(
    "div.hand",
    cards(codes, before),
    el("span.label", label, total && el("b", totalText(codes, total))),
    notes.some(Boolean) && el("span.note", notes.filter(Boolean).join(", ")),
    chips,
  );
}

export const dealerHand = (view, before) =>
  hand("Dealer", { cards: view.dealer, total: view.dealer_total }, before?.dealer);

/** `wagers` are given where chips are watched. Once a round is over, a settlement that was not seen says so. */
export function boxHands({ box, hands }, before, wagers, isOver) {
  const stacks = wagers?.find((each) => each.box === box)?.stacks;
  const chips = ({ settled, doubled }) => {
    const said = settled ?? (wagers && isOver ? "not seen" : null);
    return stacks || settled ? wager(doubled ? 2 : 1, said) : said && el("span.note", "chips not seen");
  };
  const earlier = before?.boxes.find((other) => other.box === box)?.hands ?? [];
  return hands.map((each, place) => {
    const letter = hands.length > 1 ? String.fromCharCode(97 + place) : "";
    return hand(`Box ${box}${letter}`, each, before && (earlier[place]?.cards ?? []), chips(each));
  });
}

/** Seen as the camera sees it: the dealer at the top, and box 1 at the dealer's left. */
export function felt(view, before) {
  const waiting = (view.wagers ?? []).filter(({ box }) => !view.boxes.some((other) => other.box === box));
  const bet = ({ box, stacks }) => el("div.hand", cards([]), el("span.label", `Box ${box}`), wager(stacks));
  const boxes = [...view.boxes, ...waiting].sort((one, other) => one.box - other.box);
  const hands = boxes.flatMap((box) => (box.hands ? boxHands(box, before, view.wagers) : bet(box)));
  return el(
    "div.felt",
    { style: `--hands: ${Math.max(hands.length, 3)}` },
    el("div.row.dealer", view.dealer.length > 0 && dealerHand(view, before)),
    el("div.row.boxes", hands),
  );
}
