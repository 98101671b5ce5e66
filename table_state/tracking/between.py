"""What happens from round to round: shuffles, burns, changes of dealer and the cut card."""

from dataclasses import dataclass, replace

from table_state.cards import UNKNOWN
from table_state.findings import Finding
from table_state.integrity import DeckWatch
from table_state.moves import Move
from table_state.notation import parse_round
from table_state.rules import Rules
from table_state.table import Table
from table_state.tracking.interpretation import Interpretation

_SWAP_TAKES, _SHUFFLE_TAKES = 15.0, 90.0  # seconds at least: to swap in cards from a machine, and by hand
_LATE_WORD = 3  # rounds by which staff may be late with word of a shuffle or a new dealer


@dataclass
class Shoe:
    """What is known of the shoe that is being dealt. None of it is secret."""

    reported: bool = False  # staff said when it began
    cards: str = ""  # the cards out of it, with `cut` for the cut card and `;` between rounds
    shuffled: float | None = None  # when staff said that the next had begun
    dealer_changed: float | None = None
    was_spread: bool = False
    last_round: float | None = None  # when it ended
    spare_burn: int = (
        0  # for how many more rounds a burn that nothing called for may stand for one that is owed
    )


class BetweenRounds:
    """Gives each round to the deck watch, with only what is sure of it."""

    def __init__(self, rules: Rules, shoe: Shoe | None = None) -> None:
        self._rules, self.shoe = rules, shoe or Shoe()
        self._deck = DeckWatch(rules)
        self._deck.shuffle(inferred=not self.shoe.reported, burns_seen=False)
        for line in self.shoe.cards.split(";"):
            self._deck.check(
                parse_round(" ".join(word if word == "cut" else f"D:{word}" for word in line.split()))
            )

    def check(self, round_: Interpretation, *, sure: bool, heard_since: float) -> list[Finding]:
        """`heard_since` is when the shoe last came into service."""
        shoe, start = self.shoe, min(step.seen for step in round_.played)
        pairing = round_.pairing
        heard = bool(pairing) and sure and (shoe.last_round is None or heard_since < shoe.last_round)
        burns = [Move("burn") for draw in pairing.spare if draw.time < pairing.start] if pairing else []
        is_explained = self._between(start, bool(burns), heard)
        shoe.spare_burn = _LATE_WORD if burns and not is_explained else max(shoe.spare_burn - 1, 0)
        shoe.last_round, cut = round_.evidence.time, _cut_card_came(round_, start)
        # A doubtful round adds nothing to the count of copies, which can then only be too low.
        moves = (
            round_.moves if sure else [Move("deal", card=UNKNOWN) for step in round_.played if step.is_draw]
        )
        if self._rules.dealt_from != "continuous-shuffler":
            words = [*["??"] * len(burns), *map(str, Table(moves).faces.values()), *["cut"] * cut]
            shoe.cards = _added(shoe.cards, words, self._rules)
        findings = self._deck.check([*burns, *moves, *[Move("cut")] * cut])
        return [replace(it, probability=_chance(it, round_)) for it in findings] if sure else []

    def _between(self, start: float, burnt: bool, heard: bool) -> bool:
        """Follow what happened before a round, and say whether it calls for a burn."""
        shoe = self.shoe
        pause = float("inf") if shoe.last_round is None else start - shoe.last_round
        changed, spread = shoe.dealer_changed, shoe.was_spread
        shoe.dealer_changed, shoe.was_spread = changed if changed and changed > start else None, False
        if shoe.shuffled is not None and shoe.shuffled < start:
            # Staff may press the button rounds late; the burn is only owed after a pause for the shuffle.
            self._deck.shuffle(burns_seen=heard and pause > _SWAP_TAKES and not shoe.spare_burn)
            shoe.reported, shoe.cards, shoe.shuffled = True, "", None
            return True
        is_change = changed is not None and shoe.last_round is not None and shoe.last_round < changed < start
        if pause > _SWAP_TAKES and (
            spread or self._may_be_shuffle(pause, burnt and not is_change, heard and not burnt)
        ):
            self._deck.shuffle(inferred=True)
            shoe.reported, shoe.cards = False, ""
            return False  # staff may yet report it
        if is_change and heard and not shoe.spare_burn:  # staff may have said so a round late
            self._deck.dealer_change()
        return is_change

    def _may_be_shuffle(self, pause: float, burnt: bool, unburnt: bool) -> bool:
        """Tables pause for every buy-in, so a pause alone is not taken for an unreported shuffle."""
        words = self.shoe.cards.replace(";", " ").split()
        if burnt or "cut" in words or 2 * len(words) > len(self._rules.deck) * self._rules.decks:
            return True
        return pause > _SHUFFLE_TAKES and not (unburnt and self._rules.burn)


def _chance(finding: Finding, round_: Interpretation) -> float:
    """Given that the round's cards are right. A burn that seems missing may be a message that was lost."""
    parameters = round_.evidence.model.parameters
    innocent = parameters.chances["shoe"]["lost"] if finding.code == "burn_missing" else parameters.unforeseen
    return parameters.slip / (parameters.slip + innocent)


def _cut_card_came(round_: Interpretation, start: float) -> bool:
    """One that already lay on the felt may only have been moved."""
    cuts = [spot for spot in (*round_.evidence.left_over, *round_.evidence.spots) if spot.side == "cut"]
    return any(spot.sureness == "sure" and spot.seen > start for spot in cuts) and all(
        spot.seen > start for spot in cuts if spot.gone > start
    )


def _added(cards: str, words: list[str], rules: Rules) -> str:
    """With one more round, less any that are too old to be of the same shoe."""
    rounds = [*filter(None, cards.split(";")), " ".join(words)]
    while sum(len(each.split()) for each in rounds[1:]) > 52 * rules.decks:
        del rounds[0]
    return ";".join(rounds)
