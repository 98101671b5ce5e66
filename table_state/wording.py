"""Rules and reports in plain words."""

from collections.abc import Iterator
from fractions import Fraction

from table_state.moves import Money, write_money
from table_state.public import HandView, total_of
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
    ]
    return ", ".join(filter(None, parts))


def describe(rules: Rules) -> list[str]:
    """Every setting as a sentence, to hold against the felt."""
    return [*_dealing(rules), *_dealer(rules), *_players(rules), *_variants(rules), *_house(rules)]


def _dealing(rules: Rules) -> Iterator[str]:
    yield f"{_counted(rules.decks, 'deck')}, dealt {_SOURCE[rules.dealt_from]} to up to {rules.boxes} boxes."
    change = ", and one at a change of dealer" if rules.burn_at_dealer_change else ""
    yield f"The dealer burns {_counted(rules.burn, 'card')} after a shuffle{change}."
    if rules.dealt_from != "continuous-shuffler":
        then = "that round is played" if rules.cut_card_first == "play" else "the shuffle comes at once"
        yield f"If the cut card comes out first in a round, {then}."
    yield f"Players' first two cards are dealt face {rules.first_cards}."


def _dealer(rules: Rules) -> Iterator[str]:
    peek = {"none": "never peeks", "optional": "may peek"}.get(rules.peek) or f"peeks {_UP[rules.peek]}"
    yield f"The dealer takes a hole card and {peek}." if rules.hole_card else "The dealer takes no hole card."
    yield f"The dealer draws to 16 and {'hits' if rules.soft_17 == 'hit' else 'stands on'} soft 17."
    if rules.dealer_22 == "push":
        yield "A dealer's hard 22 is a stand-off; a blackjack still wins."
    yield f"Blackjack pays {rules.natural_pays}."
    every = rules.dealer_natural_takes == "every-stake"
    yield f"A dealer's blackjack takes {'every stake' if every else 'only the original wager'}."


def _players(rules: Rules) -> Iterator[str]:
    on = ", ".join(map(str, rules.double_totals))
    yield (
        f"Double on {f'two cards totalling {on}' if on else 'any two cards'}"
        f"{'' if rules.double_natural else ' except a blackjack'}, "
        f"{'also' if rules.double_after_split else 'but not'} after a split, "
        f"{'for up to' if rules.double_for_less else 'for exactly'} the stake."
    )
    aces = "may be split again" if rules.resplit_aces else "split once"
    splits = f"Split pairs of equal value to {rules.hands_per_box} hands. Aces {aces} and get one card each."
    yield splits if rules.hands_per_box > 1 else "No splitting."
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
        prizes = ", ".join(f"{match.replace('_', ' ')} {pays}" for match, pays in rules.super_match.items())
        yield f"Super Match pays: {prizes}."


def _house(rules: Rules) -> Iterator[str]:
    if rules.table_minimum:
        yield f"The table minimum is {rules.table_minimum:f}."
    if rules.smallest_chip:
        way = "to the nearest" if rules.rounding == "nearest" else f"{rules.rounding} to a"
        yield f"A box's net is rounded {way} multiple of {rules.smallest_chip:f}."
    for code, remedy in rules.remedies.items():
        yield f"Remedy for {code}: {remedy}"
    yield f"Play is {'' if covers(rules) else 'not '}marked against basic strategy."


def tell(report: Report) -> Iterator[str]:
    """A round's cards, nets and findings, a line each."""
    total = total_of(report.dealer)
    yield f"Dealer  {spoken(report.dealer)}{f' ({total})' if total else ''}"
    for box in report.boxes:
        yield f"Box {box.box:<3} {' | '.join(map(_hand, box.hands))}  net {_net(box.net)}"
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
    notes = (total_of(hand.cards), hand.doubled and "doubled", (hand.outcome or "").replace("_", " "))
    said = ", ".join(str(note) for note in notes if note)
    return f"{spoken(hand.cards) or 'no cards'}{f' ({said})' if said else ''}"


def _net(net: Money | None) -> str:
    return "unsettled" if net is None else f"{'+' if net > 0 else ''}{write_money(round(Fraction(net), 6))}"


def _counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'' if number == 1 else 's'}"
