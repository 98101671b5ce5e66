from fractions import Fraction

import pytest

from table_state.cards import Card
from table_state.moves import Move
from table_state.notation import NotationError, parse_round, write_round


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("1:10h d:a♠ 1A:8 D:??  # a comment", "1:TH D:AS 1:8? D:??"),
        ("1:SPLIT 1:3d\t1B:Double:10:7.50", "1:split 1a:3D 1b:double:T?:7.5"),
        ("1:bet:$25\u00a01\uff1aAS\u200b", "1:bet:25 1:AS"),
        ("Shuffle burn burn:2c CUT", "shuffle burn burn:2C cut"),
        ("# nothing", ""),
    ],
)
def test_reads_what_people_type(typed, written):
    assert write_round(parse_round(typed)) == written


def test_a_move_is_its_token():
    move = Move("double", 2, Card("9", "C"), hand=1, amount=Fraction(5, 2))
    assert str(move) == "2b:double:9C:2.5"
    assert parse_round(str(move)) == [move]


@pytest.mark.parametrize(
    ("token", "cause"),
    [
        ("1:XS", "not a card"),
        ("AS", "write who"),
        ("0:AS", "boxes are 1 to 7"),
        ("8:AS", "boxes are 1 to 7"),
        ("P1:AS", "begins with D"),
        ("D:split", "for a box"),
        ("1:stand", "no such card or action"),
        ("1:double", "takes a card and perhaps an amount"),
        ("1:split:AS", "nothing after it"),
        ("1:bet:1,500", "plain digits"),
        ("1:bet:0", "above zero"),
        ("1:bet:-5", "above zero"),
        ("1:bet:1e999999", "plain digits"),
    ],
)
def test_a_bad_token_is_named_with_its_column(token, cause):
    with pytest.raises(NotationError, match=cause) as caught:
        parse_round(f"1:AS  {token} 1:KH", boxes=7)
    assert caught.value.column == 7
    assert token in str(caught.value)


def test_a_round_has_a_limit():
    with pytest.raises(NotationError, match="at most 1000 moves"):
        parse_round("1:AS " * 1001)
