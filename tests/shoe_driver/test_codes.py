import pytest

from shoe_driver.lines import parse_codes, write_codes
from table_state.cards import parse_card

CODES = {"0042": parse_card("AS"), "04,A2": parse_card("TH")}


@pytest.mark.parametrize(
    "text",
    [
        write_codes(CODES),
        'Card,Code\nAS,0042\n10h,"04,a2"',
        "sep=;\n;code;card;deck\n;0042;AS;2\n;04,A2;10h;2",
        'code card\n0042 AS\n"04,A2",10h',
    ],
)
def test_a_table_is_read_however_a_spreadsheet_laid_it_out(text):
    assert parse_codes(text.splitlines()) == CODES


@pytest.mark.parametrize("line", ["0042,AS,2", '"0042";"AS";"2"'])
def test_a_third_column_is_never_taken_for_the_card(line):
    with pytest.raises(ValueError, match=r"line 1: .*heading"):
        parse_codes([line])


@pytest.mark.parametrize(
    ("line", "code"),
    [
        ("77123 QH   # second deck", "77123"),
        ("77123 QH # deck 2", "77123"),
        ('77123,QH,# the "new" deck, 2', "77123"),
        ("77123\u00a0QH", "77123"),
        ("77123\u00a0 QH\u00a0", "77123"),
        ("\u200b77123: QH", "77123"),
        ("\u201c77123\u201d \u201cQH\u201d", "77123"),
        ("\u201877123\u2019 QH", "77123"),
        ('"04\u00a0A2 #9" QH # a tag', "04 A2 #9"),
        ("04 a2 9f 1c QH", "04 A2 9F 1C"),
        ("deck 1-77,QH", "DECK 1-77"),
        ("A#7 = QH", "A#7"),
        ("QUJD==,QH", "QUJD=="),
        ("deck,code,card\n2,77123,QH # new, blue", "77123"),
        ("card;code;\nQH;\u00a077123 # new;", "77123"),
    ],
)
def test_comments_and_typography_do_not_become_part_of_a_code(line, code):
    assert parse_codes(line.split("\n")) == {code: parse_card("QH")}


@pytest.mark.parametrize(
    "line",
    [
        "77123 QH 2",
        "77123 QH KS",
        "77123 QH,2",
        "77123=QH=2",
        "1 77123 QH",
        "77123 - QH",
        "77123 QH // deck 2",
        "77123 QH# deck 2",
        '"77123" QH 2',
        '"77123" "QH" 2',
        '"77123 QH',
        "7.7123E+11,QH",
    ],
)
def test_a_line_that_could_be_misread_is_named(line):
    with pytest.raises(ValueError, match=r"^line 2: "):
        parse_codes(["1010 AS", line])


def test_a_row_longer_than_its_heading_is_named():
    with pytest.raises(ValueError, match=r"line 2: .*more columns"):
        parse_codes(["card,code", "QH,04,A2"])
