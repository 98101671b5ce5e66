import pytest


@pytest.mark.parametrize(("words", "switch"), [("", "--version"), ("shoe watch", "--json")])
def test_help_shows_no_value_after_a_switch(pitwatch, words, switch):
    text = pitwatch(*words.split(), "--help").stdout
    assert switch in text and "--help" in text and "bool" not in text
