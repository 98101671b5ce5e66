"""Each side bet's house edge, by putting every deal through the referee, against a published figure."""

from collections import Counter
from fractions import Fraction
from itertools import product
from math import perm, prod

import pytest

from table_state.cards import UNKNOWN, Card
from table_state.judging.dealer_play import must_draw
from table_state.moves import DEALER, Move
from table_state.referee import judge
from table_state.rules import PROFILES

KING, SEVEN = Card("K", "S"), Card("7", "S")


def pays(rules, name, own, dealer):
    """What a written stake of one wins or loses."""
    up, hole, *draws = dealer
    deal = [Move("deal", 1, own[0]), Move("deal", DEALER, up), Move("deal", 1, own[1]), Move("deal", DEALER)]
    play = [Move("show", DEALER, hole), *(Move("deal", DEALER, card) for card in draws)]
    return judge([Move("side", 1, amount=1, name=name), *deal, *play], rules).boxes[0].side_bets[0].pays


def ways(rules, cards):
    return prod(perm(rules.decks, copies) for copies in Counter(cards).values())


def edge(weighted):
    weighted = list(weighted)
    return float(-100 * Fraction(sum(weight * won for weight, won in weighted)) / sum(w for w, _ in weighted))


def three_card_edge(rules, name, ups):
    """Turning every rank or suit into the next changes nothing, so a few up cards stand for all."""
    pairs = [(one, other) for one, other in product(rules.deck, repeat=2) if one <= other]
    return edge(
        (ways(rules, [*own, up]) * len(set(own)), pays(rules, name, own, [up, SEVEN]))
        for up in ups
        for own in pairs
    )


def test_21_plus_3():
    # Eliot Jacobson, "Beating the 21+3 Blackjack Side Bet", for 9 to 1.
    # The ranks from 3 to queen lie in three straights each, and the ace, 2 and king in two.
    rules = PROFILES["us-shoe"]
    middle, end = (three_card_edge(rules, "21+3", [Card(rank, "S")]) for rank in "7A")
    assert (10 * middle + 3 * end) / 13 == pytest.approx(3.2386, abs=0.00005)


@pytest.mark.parametrize(("decks", "published"), [(6, 6.11), (8, 4.10)])
def test_perfect_pairs(decks, published):
    # onlinecasinositeinfo.com, "Mathematical analysis of blackjack side bets", for 25, 12 and 6 to 1.
    rules = PROFILES["us-shoe"].extended(decks=decks)
    deals = [(Card("8", "H"), other) for other in rules.deck]
    found = edge((ways(rules, own), pays(rules, "perfect-pairs", own, [KING, SEVEN])) for own in deals)
    assert found == pytest.approx(published, abs=0.005)


def test_lucky_ladies():
    # Wizard of Odds, Lucky Ladies, pay table A with six decks.
    rules, weighted = PROFILES["us-shoe"], []
    for own in product(rules.deck, repeat=2):
        aces, tens = (held - sum(card.value == value for card in own) for value, held in ((1, 24), (10, 96)))
        blackjacks = 2 * aces * tens
        for weight, hole in ((blackjacks, Card("A", "S")), (310 * 309 - blackjacks, SEVEN)):
            weighted.append((weight * ways(rules, own), pays(rules, "lucky-ladies", own, [KING, hole])))
    assert edge(weighted) == pytest.approx(24.7089, abs=0.00005)


@pytest.mark.parametrize(
    ("name", "published"),
    [
        ("us-double-deck", 3.3124),  # Wizard of Odds, Match the Dealer, two decks at 4 and 19 to 1
        ("spanish-21", 3.055),  # 888casino, "Card counting the Match the Dealer side bet in Spanish 21"
    ],
)
def test_match_the_dealer(name, published):
    assert three_card_edge(PROFILES[name], "match-the-dealer", [KING]) == pytest.approx(published, abs=0.0005)


def test_buster():
    # "Buster Blackjack" at nilapub.com, version 1 with six decks. Its analysis pays 12 to 1 on six cards.
    rules = PROFILES["us-shoe"]
    shoe = {Card(rank, "S"): 96 if rank == "T" else 24 for rank in "A23456789T"}
    drawing, finished = {(): (1.0, ())}, []
    while drawing:  # hands of the same cards in another order go on alike, so one stands for them all
        hands, drawing = drawing, {}
        for (chance, cards), (card, held) in product(hands.values(), shoe.items()):
            longer = (*cards, card)
            key, reached = tuple(sorted(longer)), chance * (held - cards.count(card)) / (312 - len(cards))
            if must_draw(longer, rules):
                drawing[key] = (reached + drawing.get(key, (0,))[0], longer)
            else:
                finished.append((reached, longer))
    found = edge((chance, pays(rules, "buster", [UNKNOWN, UNKNOWN], cards)) for chance, cards in finished)
    assert found == pytest.approx(6.2143, abs=0.00005)
