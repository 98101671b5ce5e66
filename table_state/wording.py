"""Rules and reports in plain words."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from table_state.moves import Money, write_money
from table_state.pay_tables import SIDE_BETS
from table_state.public import HandView, SideBetView, total_of
from table_state.report import Report
from table_state.rules import Rules
from table_state.strategy import Decision, covers
from table_state.totals import spoken

_UP = {"ace": "with an ace up", "ace-and-ten": "with an ace or a ten up"}
_SOURCE = {
    "shoe": "from a shoe",
    "hand": "from the hand",
    "continuous-shuffler": "from a continuous shuffler",
}


def summary(rules: Rules) -> str:
    """The game in one line."""
    parts = [
        _counted(rules.decks, "deck"),
        f"{'hits' if rules.soft_17 == 'hit' else 'stands on'} soft 17",
        f"pays {rules.natural_pays}",
        "" if rules.hole_card else "no hole card",
        "" if rules.surrender == "none" else f"{rules.surrender} surrender",
        "face down" if rules.first_cards == "down" else "",
        "Magic discard" if rules.magic else "",
        "Switch" if rules.switch else "",
        f"no {_ranks(rules)}" if rules.removed_ranks else "",
        "21 always wins" if rules.twenty_one_wins else "",
        "free doubles" if rules.free_double_totals else "",
        "free splits" if rules.free_splits != "none" else "",
        "both dealer's cards up" if rules.hole_card_face == "up" else "",
        "ties lose" if rules.ties == "lose" else "",
    ]
    return ", ".join(filter(None, parts))


def describe(rules: Rules) -> list[str]:
    """Every setting as a sentence, to hold against the felt."""
    parts = (_dealing, _dealer, _winning, _doubles_and_splits, _players, _variants, _side_bets, _house)
    return [sentence for part in parts for sentence in part(rules)]


def _dealing(rules: Rules) -> Iterator[str]:
    yield f"{_counted(rules.decks, 'deck')}, dealt {_SOURCE[rules.dealt_from]} to up to {rules.boxes} boxes."
    if rules.removed_ranks:
        yield f"The {_ranks(rules)} are taken out, leaving {len(rules.deck)} cards a deck."
    change = ", and one at a change of dealer" if rules.burn_at_dealer_change else ""
    yield f"The dealer burns {_counted(rules.burn, 'card')} after a shuffle{change}."
    if rules.dealt_from != "continuous-shuffler":
        then = "that round is played" if rules.cut_card_first == "play" else "the shuffle comes at once"
        yield f"If the cut card comes out first in a round, {then}."
    yield f"Players' first two cards are dealt face {rules.first_cards}."


def _dealer(rules: Rules) -> Iterator[str]:
    peek = {"none": "never peeks", "optional": "may peek"}.get(rules.peek) or f"peeks {_UP[rules.peek]}"
    if rules.hole_card_face == "up":
        yield "Both of the dealer's cards are dealt face up."
    else:
        yield f"The dealer takes {f'a hole card and {peek}' if rules.hole_card else 'no hole card'}."
    yield f"The dealer draws to 16 and {'hits' if rules.soft_17 == 'hit' else 'stands on'} soft 17."
    if rules.dealer_22 == "push":
        yield "A dealer's hard 22 is a stand-off; a blackjack still wins."
    if rules.dealer_plays_out != "never":
        how = "may play" if rules.dealer_plays_out == "may" else "always plays"
        yield f"The dealer {how} the hand out, even with no live hand left."
    every = rules.dealer_natural_takes == "every-stake"
    yield f"A dealer's blackjack takes {'every stake' if every else 'only the original wager'}."


def _winning(rules: Rules) -> Iterator[str]:
    always = ", and beats the dealer's" if rules.natural_always_wins else ""
    yield f"Blackjack pays {rules.natural_pays}{always}."
    if rules.ties == "lose":
        yield "The dealer wins ties."
    if rules.twenty_one_wins:
        yield "A player's 21 wins at once."
    if rules.charlie:
        yield f"A hand of {rules.charlie} cards that has not bust wins at once."
    if rules.bonuses:
        barred = "doubled" if rules.bonus_after_split else "doubled or split"
        yield f"A winning 21 that was not {barred} pays: {_pay_table(rules.bonuses)}."
    if rules.suited_sevens_prize:
        yield f"Three suited sevens against a seven win {rules.suited_sevens_prize:f} more."


def _doubles_and_splits(rules: Rules) -> Iterator[str]:
    cards = "two cards" if rules.double_cards == "two" else "number of cards"
    totals = f" totalling {', '.join(map(str, rules.double_totals))}" if rules.double_totals else ""
    yield (
        f"Double on any {cards}{totals}"
        f"{'' if rules.double_natural or rules.twenty_one_wins else ' except a blackjack'}, "
        f"{'also' if rules.double_after_split else 'but not'} after a split, "
        f"{'for up to' if rules.double_for_less else 'for exactly'} the stake."
    )
    if rules.doubles_per_hand > 1:
        yield f"A hand may double {rules.doubles_per_hand} times, each time for all that is on it."
    if rules.rescue:
        yield "A doubled hand that has not bust may be rescued, for the loss of the original stake."
    if rules.free_double_totals:
        yield f"A double on a two-card hard {', '.join(map(str, rules.free_double_totals))} is free."
    again = "may be split again" if rules.resplit_aces else "split once"
    draws = "may be hit" if rules.hit_split_aces else "get one card each"
    aces = f"Aces {again} and {draws}{', and may double' if rules.double_split_aces else ''}."
    splits = f"Split pairs of equal value to {rules.hands_per_box} hands. {aces}"
    yield splits if rules.hands_per_box > 1 else "No splitting."
    if rules.free_splits != "none":
        yield f"Splits are free{', except of ten-values' if rules.free_splits == 'except-tens' else ''}."


def _players(rules: Rules) -> Iterator[str]:
    least = "from the table minimum " if rules.insurance == "minimum-to-half" else ""
    limit = f"{least}up to half {'of both stakes' if rules.switch else 'the stake'}"
    insurance = f"Insurance with an ace up, {limit}, pays {rules.insurance_pays}."
    yield "No insurance." if rules.insurance == "none" else insurance
    yield "No even money." if rules.even_money == "none" else f"Even money {_UP[rules.even_money]}."
    yield {
        "none": "No surrender.",
        "late": "Late surrender, which saves nothing against a dealer's blackjack.",
        "early": "Early surrender, which saves half even against a dealer's blackjack.",
    }[rules.surrender]
    if rules.surrender != "none" and not rules.surrender_against_ace:
        yield "No surrender against an ace."


def _variants(rules: Rules) -> Iterator[str]:
    if rules.magic:
        yield f"A fee of {rules.magic_fee_percent:f}% buys one discard from a two-card hard 16 or less."
        yield (
            "Against a dealer's blackjack a paid hand may keep a ten or an ace and draw one card; "
            f"ace-ten then pays {rules.super_blackjack_pays}."
        )
    if rules.switch:
        yield "Boxes play in pairs at equal stakes, and may switch their second cards once."
    if rules.super_match:
        yield f"Super Match pays: {_pay_table(rules.super_match)}."


def _side_bets(rules: Rules) -> Iterator[str]:
    if rules.side_bets is None:
        yield "The table's side bets are not named, so only a stake that is written down is settled."
    elif not rules.side_bets and not rules.super_match:
        yield "No side bets."
    for name in rules.side_bets or ():
        yield f"{SIDE_BETS[name].title} pays: {_pay_table(rules.pay_tables[name])}."
    if rules.side_bets:
        yield f"A side bet that would pay more than {rules.call_surveillance_above} calls surveillance."


def _house(rules: Rules) -> Iterator[str]:
    if rules.table_minimum:
        yield f"The table minimum is {rules.table_minimum:f}."
    if rules.smallest_chip:
        way = "to the nearest" if rules.rounding == "nearest" else f"{rules.rounding} to a"
        yield f"A box's net is rounded {way} multiple of {rules.smallest_chip:f}."
    for code, severity in rules.findings.items():
        yield f"The finding {code} is {'recorded, but raises no alert' if severity == 'off' else severity}."
    for code, remedy in rules.remedies.items():
        yield f"Remedy for {code}: {remedy}"
    yield f"Play is {'' if covers(rules) else 'not '}marked against basic strategy."


def tell(report: Report) -> Iterator[str]:
    """A round's cards, nets and findings, a line each."""
    total = total_of(report.dealer)
    yield f"Dealer  {spoken(report.dealer)}{f' ({total})' if total else ''}"
    for box in report.boxes:
        yield f"Box {box.box:<3} {' | '.join(map(_hand, box.hands))}  net {_net(box.net)}"
        yield from (f"        {_side_bet(bet)}" for bet in box.side_bets if bet.stake or bet.tiers)
    for finding in report.findings:
        favoured = f" It favoured the {finding.favoured}." if finding.favoured else ""
        yield f"! {finding.code} ({finding.severity}): {finding.message}{favoured}"
        yield f"  Remedy: {finding.remedy}"
    if report.reason:
        yield f"? {report.reason}"


def tell_decision(decision: Decision) -> str:
    return (
        f"~ Box {decision.box} chose to {decision.played} with {spoken(decision.cards)}; "
        f"by {decision.guide}, {decision.advised}."
    )


def _hand(hand: HandView) -> str:
    notes = (total_of(hand.cards), hand.doubled and "doubled", hand.outcome, hand.bonus, hand.settled)
    said = ", ".join(str(note).replace("_", " ") for note in notes if note)
    return f"{spoken(hand.cards) or 'no cards'}{f' ({said})' if said else ''}"


def _side_bet(bet: SideBetView) -> str:
    name = SIDE_BETS[bet.name].title if bet.name in SIDE_BETS else bet.name
    staked = f" for {write_money(bet.stake)}" if bet.stake else ""
    if bet.pays is None or bet.pays < 0:
        return f"{name}{staked} {'is unsettled' if bet.pays is None else 'loses'}"
    tiers = " and ".join(bet.tiers).replace("_", " ")
    return f"{name}{staked} pays {bet.pays.numerator}:{bet.pays.denominator}{f' ({tiers})' if tiers else ''}"


def _ranks(rules: Rules) -> str:
    return " and ".join(f"{rank.replace('T', '10')}s" for rank in rules.removed_ranks)


def _pay_table(table: Mapping[Any, str]) -> str:
    return ", ".join(f"{tier.replace('_', ' ')} {pays}" for tier, pays in table.items())


def _net(net: Money | None) -> str:
    return "unsettled" if net is None else f"{'+' if net > 0 else ''}{write_money(round(Fraction(net), 6))}"


def _counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"
