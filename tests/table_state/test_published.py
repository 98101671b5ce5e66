"""The referee against figures and an engine that others made."""

import random
from collections import Counter
from itertools import combinations_with_replacement
from math import comb, prod

import pytest

from table_state.cards import DECK, RANKS, Card, parse_card
from table_state.judging.dealer_play import BUST, NATURAL, must_draw, result_of
from table_state.moves import DEALER, Move
from table_state.pay_tables import super_match
from table_state.referee import judge
from table_state.rules import PROFILES


def dealer_table(up, rules):
    """The chances of 17 to 21, a natural and a bust, from one deck."""
    left = Counter(parse_card("T" if card.value == 10 else card.rank) for card in DECK)
    chances = Counter()

    def draw(cards, chance):
        left[cards[-1]] -= 1
        if must_draw(cards, rules):
            for card, copies in (+left).items():
                draw([*cards, card], chance * copies / (52 - len(cards)))
        else:
            chances[result_of(cards)] += chance
        left[cards[-1]] += 1

    draw([parse_card(up)], 1.0)
    return [*(chances[total] for total in range(17, 22)), chances[NATURAL], chances[22] + chances[BUST]]


@pytest.mark.parametrize(
    ("up", "name", "printed"),
    [
        # Wizard of Odds, blackjack appendix 2b: stands on soft 17.
        ("A", "monte-carlo", ".126128 .131003 .129486 .131553 .0515646 .313726 .11654"),
        ("2", "monte-carlo", ".138976 .131762 .131815 .123948 .120526 .0000000 .352973"),
        ("6", "monte-carlo", ".166948 .106454 .107192 .100705 .0978785 .0000000 .420823"),
        # blackjackinfo.com: hits soft 17.
        ("6", "us-shoe", ".1161 .1138 .1161 .1096 .1067 .0000000 .4378"),
    ],
)
def test_the_drawing_rule_gives_the_published_dealer_tables(up, name, printed):
    for chance, figure in zip(dealer_table(up, PROFILES[name]), printed.split(), strict=True):
        assert abs(round(chance * 10 ** (len(figure) - 1)) - int(figure[1:])) <= 1


def test_super_match_counts_with_six_decks():
    ways = Counter()
    for ranks in combinations_with_replacement(RANKS, 4):
        match = super_match([Card(rank, "?") for rank in ranks])
        ways[match] += prod(comb(24, copies) for copies in Counter(ranks).values())
    assert ways.total() == 387_278_970
    del ways[None]
    assert ways == {
        "pair": 136_401_408,
        "three_of_a_kind": 7_577_856,
        "two_pairs": 5_941_728,
        "four_of_a_kind": 138_138,
    }


def play_with(engine, rng, hits_17):
    cards = list(engine.Deck(engine.DEFAULT_SUITS, count=2))
    cards.sort(key=str)
    rng.shuffle(cards)

    class Source(list):
        draw_card = list.pop

    table = engine.Table(
        [(f"box {n}", 10) for n in range(rng.randint(1, 4))], Source(cards), hit_soft_17=hits_17
    )
    table.start_game()
    while table.current_hand:
        offered = {action.value for action in table.available_actions()}
        if "split" in offered and len(table.current_player.hands) < 2:
            table.split()
        elif "surrender" in offered and rng.random() < 0.1:
            table.surrender()
        elif "double" in offered and rng.random() < 0.2:
            table.double_down()
        elif table.current_hand.total < rng.choice([12, 15, 17]):
            table.hit()
        else:
            table.stand()
    return table


def as_moves(table):
    """The engine deals both split cards at once, so each hand is retold in turn."""
    up, hole, *draws = (parse_card(card.rank) for card in table.dealer.hand)
    firsts, seconds, plays = [], [], []
    for box, player in enumerate(table.players, 1):
        hands = [[parse_card(card.rank) for card in hand] for hand in player.hands]
        split = len(hands) > 1
        firsts.append(Move("deal", box, hands[0][0]))
        seconds.append(Move("deal", box, hands[1][0] if split else hands[0][1]))
        plays += [Move("split", box)] * split
        for place, (cards, hand) in enumerate(zip(hands, player.hands, strict=True)):
            plays += [Move("deal", box, card, place) for card in cards[1 if split else 2 :]]
            if hand.bet == 20:
                plays[-1] = plays[-1]._replace(action="double")
            plays += [Move("surrender", box)] * hand.surrendered
    dealer = [Move("show", DEALER, hole), *(Move("deal", DEALER, card) for card in draws)]
    return [*firsts, Move("deal", DEALER, up), *seconds, Move("deal", DEALER), *plays, *dealer]


@pytest.mark.parametrize("soft_17", ["hit", "stand"])
def test_agrees_with_the_blackjack21_package(soft_17):
    engine = pytest.importorskip("blackjack21")
    pays = {"BLACKJACK": 1.5, "PLAYER_WIN": 1, "DEALER_BUST": 1, "PUSH": 0, "SURRENDER": -0.5}
    rng, rules = random.Random(21), PROFILES["us-shoe"].extended(soft_17=soft_17)
    for _ in range(1500):
        table = play_with(engine, rng, soft_17 == "hit")
        report = judge(as_moves(table), rules)
        owed = [sum(h.bet * pays.get(h.result.name, -1) for h in player.hands) for player in table.players]
        assert [box.net * 10 for box in report.boxes] == owed
        # That engine's dealer always plays out the hand.
        results = {hand.result.name for player in table.players for hand in player.hands}
        needless = results <= {"BLACKJACK", "SURRENDER", "PLAYER_BUST"} and len(table.dealer.hand) > 2
        assert [finding.code for finding in report.findings] == ["dealer_drew_needlessly"] * needless
