// How codes and moves are put to people.

import { cardName } from "./cards.js";

export const FINDINGS = {
  dealer_stood_on_soft_17: "Stood on soft 17",
  dealer_hit_soft_17: "Hit soft 17",
  dealer_stood_short: "Stood short",
  dealer_overdrew: "Overdrew",
  dealer_drew_needlessly: "Drew needlessly",
  dealer_played_early: "Played early",
  missed_dealer_blackjack: "Missed a blackjack",
  hole_card_error: "Hole card error",
  deal_out_of_order: "Dealt out of order",
  card_out_of_turn: "Card out of turn",
  card_to_finished_hand: "Card to a finished hand",
  illegal_split: "Illegal split",
  illegal_double: "Illegal double",
  illegal_surrender: "Illegal surrender",
  illegal_insurance: "Illegal insurance",
  illegal_even_money: "Illegal even money",
  illegal_switch: "Illegal switch",
  illegal_discard: "Illegal discard",
  illegal_bet: "Illegal bet",
  paid_in_error: "Paid in error",
  taken_in_error: "Taken in error",
  left_unsettled: "Left unsettled",
  wrong_amount: "Wrong amount",
  wager_touched: "Wager touched",
  foreign_card: "Foreign card",
  side_bet_prize: "Side-bet prize",
  burn_missing: "Burn missing",
  dealt_past_cut_card: "Dealt past the cut card",
  too_many_copies: "Too many copies",
  unshuffled_shoe: "Unshuffled shoe",
  shoe_mismatch: "Shoe mismatch",
  card_not_from_shoe: "Card not from the shoe",
  card_unaccounted: "Card unaccounted for",
};
export const findingName = (code) => (Object.hasOwn(FINDINGS, code) ? FINDINGS[code] : code.replaceAll("_", " "));

export const REVIEWS = {
  open: "Unanswered",
  acknowledged: "Acknowledged",
  passed: "Passed to surveillance",
  dismissal_asked: "Dismissal asked for",
  confirmed: "Confirmed",
  dismissed: "Dismissed",
  withdrawn: "Withdrawn",
};

const DEEDS = {
  show: "turns up", double: "doubles and gets", discard: "discards", split: "splits", switch: "switches",
  surrender: "surrenders", insure: "insures", even: "takes even money", fee: "posts the fee", bet: "bets",
  match: "stakes on Super Match", rescue: "is rescued", side: "stakes on", paid: "is paid", taken: "has its wager taken",
  left: "has its wager left",
};
const SHOE_DEEDS = { burn: "A card is burned", cut: "The cut card comes out", shuffle: "The shoe is shuffled" };

/** A move in round notation, as a sentence. */
export function describe(move) {
  const [who, ...words] = move.split(":");
  if (Object.hasOwn(SHOE_DEEDS, who)) return SHOE_DEEDS[who];
  if (!words.length) return move;
  const action = Object.hasOwn(DEEDS, words[0]) ? words.shift() : "deal";
  const hasCard = ["deal", "show", "double", "discard"].includes(action);
  const object = hasCard && words[0] ? cardName(words[0]).replace(/^(?!a card)/, "the ") : words[0];
  return [who === "D" ? "Dealer" : `Box ${who}`, DEEDS[action] ?? "gets", object].filter(Boolean).join(" ");
}
