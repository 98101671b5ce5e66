import json

import pytest

from table_state.rules import PROFILES

SOFT_17 = "1:TS D:6D 1:8H D:?? D:show:AS"
NATURAL = "1:bet:25 1:AS D:9D 1:KH D:?? D:show:5S"


@pytest.fixture
def audit(pitwatch, tmp_path):
    def run(text, *options, encoding="utf-8"):
        (tmp_path / "rounds.txt").write_bytes(text.encode(encoding))
        return pitwatch("audit", tmp_path / "rounds.txt", "--rules", "ocean-downs", *options)

    return run


def records(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_report_for_each_round_however_the_file_was_saved(audit):
    done = audit(f"# shift 2\r\n{SOFT_17.lower()}\r\n\r\n{NATURAL}", "--json", encoding="utf-16")
    first, second = records(done)
    assert (done.returncode, done.stderr) == (0, "")
    assert (first["round"], first["verdict"], first["dealer"]) == (1, "error", ["6D", "AS"])
    assert (second["round"], second["line"], second["boxes"][0]["net"]) == (2, 4, 30)


def test_readable_output(audit):
    done = audit(f"{SOFT_17}\n{NATURAL}\n1:TS D:7D 1:3H D:?? D:show:KS", "--strategy")
    assert "Dealer stood on 6♦ A♠; this table hits soft 17." in done.stdout
    assert "A♠ K♥ (21, blackjack)  net +30" in done.stdout
    assert "chose to stand with 10♠ 3♥; by basic strategy, hit." in done.stdout
    assert "2 clean, 1 error" in done.stderr


def test_a_bad_token_is_placed_and_the_other_rounds_are_judged(audit):
    done = audit(f"{SOFT_17}\n1:TS D:6X\n{NATURAL}\n", "--json")
    assert done.returncode == 2
    assert [record["round"] for record in records(done)] == [1, 3]
    assert "rounds.txt, line 2, column 6: 'D:6X'" in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_the_same_shoe_and_no_sealed_card_in_the_output(audit):
    done = audit(f"shuffle\n{NATURAL} burn:2C\n1:TS D:7D 1:6H D:down:2C 1:KD\n", "--same-shoe", "--json")
    assert [[finding["code"] for finding in record["findings"]] for record in records(done)] == [
        ["burn_missing"],
        [],
    ]
    assert "2C" not in done.stdout


def test_standard_input(pitwatch):
    done = pitwatch("audit", "-", "--rules", "us-shoe", "--json", input=NATURAL)
    assert records(done)[0]["boxes"][0]["net"] == 37.5


@pytest.mark.parametrize(("rules", "named"), [("us-shoe", "gone.txt"), ("vegas", "ocean-downs")])
def test_a_missing_file_or_profile_gets_one_message(pitwatch, tmp_path, rules, named):
    done = pitwatch("audit", tmp_path / "gone.txt", "--rules", rules)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, "", 1)
    assert named in done.stderr


def test_rules_are_listed_and_put_in_plain_words(pitwatch):
    assert [record["name"] for record in records(pitwatch("rules", "--json"))] == list(PROFILES)
    words = pitwatch("rules", "blackjack-switch").stdout
    assert "hard 22 is a stand-off" in words
    assert "four of a kind 100:1" in words
