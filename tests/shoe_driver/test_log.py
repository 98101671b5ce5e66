import pytest

from shoe_driver.log import format_read, parse_log


def test_a_log_reads_back_however_it_is_spaced():
    lines = [format_read(2.667, b"<C"), "", "# replugged", " 3,5\t3C 43 "]
    assert list(parse_log(lines)) == [(2.667, b"<C"), (3.5, b"<C")]


@pytest.mark.parametrize(
    ("line", "cause"),
    [("nan 3c", "seconds"), ("soon 3c", "seconds"), ("9 3c4", "hex"), ("9", "hex"), ("1 3c", "backwards")],
)
def test_a_bad_line_is_named(line, cause):
    with pytest.raises(ValueError, match=f"line 2: .*{cause}"):
        list(parse_log(["5 3c", line]))
