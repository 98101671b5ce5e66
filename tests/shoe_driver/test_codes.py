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
