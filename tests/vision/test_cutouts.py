"""Cards that the reader does not find are cut out by their edges, and named by their places."""

import numpy as np
import pytest

from table_state.cards import DECK
from tests.vision import symbol_deck
from vision.images import resize
from vision.learning.cutouts import cut_out, named_by_place


def test_a_laid_out_deck_is_cut_out_and_named():
    named = named_by_place([cut_out(symbol_deck.laid_out())])
    truth = np.array([resize(symbol_deck.face(card)[..., :3], 40, 56) for card in DECK], float)
    nearest = [np.abs(truth - resize(named[card][0], 40, 56)).sum(axis=(1, 2, 3)).argmin() for card in DECK]
    assert nearest == list(range(52))


def test_a_photo_for_each_suit_of_a_spanish_deck():
    deck = [card for card in DECK if card.rank != "T"]
    photos = [cut_out(symbol_deck.laid_out(deck[start : start + 12], 12)) for start in range(0, 48, 12)]
    assert list(named_by_place(photos)) == deck


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        (DECK[:-1], "the rows hold 13, 13, 13, 12 cards"),
        (DECK[13:] + DECK[:13], "second row is not the red one"),
    ],
)
def test_a_deck_that_is_out_of_order_is_refused(cards, cause):
    with pytest.raises(ValueError, match=cause):
        named_by_place([cut_out(symbol_deck.laid_out(cards))])
