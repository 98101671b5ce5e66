"""The errors that a simulated dealer can be told to make, by their finding codes."""

from table_state.rules import Rules

STOOD_ON_SOFT_17 = "dealer_stood_on_soft_17"
HIT_SOFT_17 = "dealer_hit_soft_17"
STOOD_SHORT = "dealer_stood_short"
OVERDREW = "dealer_overdrew"
DREW_NEEDLESSLY = "dealer_drew_needlessly"
FINISHED_HAND = "card_to_finished_hand"
OUT_OF_ORDER = "deal_out_of_order"
OUT_OF_TURN = "card_out_of_turn"
PLAYED_EARLY = "dealer_played_early"
MISSED_BLACKJACK = "missed_dealer_blackjack"
HOLE_CARD = "hole_card_error"
ILLEGAL_SPLIT = "illegal_split"
ILLEGAL_DOUBLE = "illegal_double"
ILLEGAL_SWITCH = "illegal_switch"
ILLEGAL_DISCARD = "illegal_discard"


def dealer_play_errors(rules: Rules) -> tuple[str, ...]:
    """Those in the dealer's own hand, the one on soft 17 first."""
    on_soft_17 = STOOD_ON_SOFT_17 if rules.soft_17 == "hit" else HIT_SOFT_17
    plays_out = rules.dealer_plays_out != "never" or "buster" in (rules.side_bets or ())
    return on_soft_17, STOOD_SHORT, OVERDREW, *([] if plays_out else [DREW_NEEDLESSLY])


def possible_errors(rules: Rules) -> tuple[str, ...]:
    """All that can happen at such a table, and that cards can show."""
    others = {
        FINISHED_HAND: rules.boxes > 1,
        OUT_OF_ORDER: rules.boxes > 1,
        OUT_OF_TURN: rules.boxes > 1,
        PLAYED_EARLY: rules.boxes > 1,
        MISSED_BLACKJACK: rules.peek in ("ace", "ace-and-ten"),
        HOLE_CARD: True,
        ILLEGAL_SPLIT: True,
        ILLEGAL_DOUBLE: rules.first_cards == "up"
        and (rules.double_cards == "two" or rules.doubles_per_hand == 1),
        ILLEGAL_SWITCH: rules.switch,
        ILLEGAL_DISCARD: rules.magic,
    }
    return (*dealer_play_errors(rules), *(error for error, possible in others.items() if possible))
