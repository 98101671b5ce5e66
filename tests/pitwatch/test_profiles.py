import pytest
from pydantic import TypeAdapter

from pitwatch.errors import InputError
from pitwatch.profiles import load_rules
from table_state.rules import PROFILES, Rules


def load(tmp_path, text):
    (tmp_path / "house.toml").write_text(text, encoding="utf-8")
    return load_rules("house.toml", tmp_path)


def test_a_house_changes_only_what_it_names(tmp_path):
    rules = load(tmp_path, 'extends = "ocean-downs"\ndecks = 8\nmagic = true')
    assert rules == PROFILES["ocean-downs"].extended(name="house", decks=8, magic=True)


def test_spelling_is_forgiven(tmp_path):
    text = (
        'Extends = "US Shoe"\nSoft-17 = "Stand"\ndecks = "8"\nnatural_pays = "6 to 5"\npeek = "ace and ten"'
    )
    rules = load(tmp_path, text)
    assert (rules.soft_17, rules.decks, rules.natural_pays, rules.peek) == ("stand", 8, "6:5", "ace-and-ten")


def test_side_bets_pay_tables_and_findings_are_read_as_people_write_them(tmp_path):
    text = """
        extends = "Spanish 21"
        removed_ranks = [10]
        charlie = "none"
        side_bets = ["21 + 3", "Match the Dealer"]
        call_surveillance_above = "50 to 1"
        [pay_tables."21+3"]
        Straight-Flush = "40 to 1"
        flush = "5:1"
        [pay_tables.perfect-pairs]
        mixed = "5:1"
        [findings]
        Burn-Missing = "Off"
    """
    rules = load(tmp_path, text)
    assert (rules.side_bets, rules.call_surveillance_above) == (("21+3", "match-the-dealer"), "50:1")
    assert rules.pay_tables["21+3"] == {"straight_flush": "40:1", "flush": "5:1"}
    assert rules.pay_tables["perfect-pairs"] == {"mixed": "5:1"}
    assert rules.pay_tables["match-the-dealer"] == {"suited": "9:1", "unsuited": "4:1"}
    assert (rules.findings, len(rules.deck)) == ({"burn_missing": "off"}, 48)


def test_a_file_extends_the_one_beside_it_and_keeps_its_remedies(tmp_path):
    (tmp_path / "base.toml").write_text('extends = "us-shoe"\nremedies.illegal_bet = "Return it."')
    rules = load(tmp_path, 'extends = "base.toml"\nremedies.burn_missing = "Burn now."')
    assert rules.remedies == {"illegal_bet": "Return it.", "burn_missing": "Burn now."}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('extends = "us-shoe"\nsoft17 = "hit"', "line 2: unknown key 'soft17'"),
        ('extends = "us-shoe"\ndecks = 0', "line 2: decks = 0"),
        ('extends = "us-shoe"\ndecks = true', "line 2: decks = True"),
        ('extends = "us-shoe"\nnatural_pays = "3:0"', "line 2: natural_pays.*3:2"),
        ('extends = "us-shoe"\npeek = "sometimes"', "line 2: peek = 'sometimes'.*optional"),
        ('extends = "us-shoe"\nversion = 2', "line 2: version = 2"),
        ('extends = "us-shoe"\nremedies.oops = "x"', "line 2: remedies.oops"),
        ('extends = "us-shoe"\ndecks = 2\nDecks = 4', "decks is set twice"),
        ('extends = "monte-carlo"\nmagic = true', "magic = true needs hole_card = true"),
        ('extends = "us-shoe"\nhole_card = false', "hole_card = false needs peek"),
        ('extends = "us-shoe"\nswitch = true', "even number of boxes"),
        ('extends = "us-shoe"\nrounding = "down"', "smallest_chip"),
        ('extends = "us-shoe"\nside_bets = ["royal"]', "line 2: side_bets.*perfect-pairs"),
        ('extends = "us-shoe"\npay_tables.buster.nine_cards = "9:1"', "tiers of buster are eight_cards"),
        ('extends = "us-shoe"\nfindings.burn_missing = "grave"', "line 2: findings.burn_missing"),
        ('extends = "us-shoe"\nfindings.shoe_mismatch = "major"', "only be turned"),
        ('extends = "us-shoe"\nremoved_ranks = ["TS"]', "line 2: removed_ranks.*a rank alone"),
        ('extends = "us-shoe"\ncharlie = 4', "line 2: charlie = 4"),
        ('extends = "us-shoe"\nhole_card_face = "up"', 'needs insurance = "none"'),
        ('extends = "vegas"', "'vegas' is neither"),
        ('extends = "house.toml"', "circle"),
        ("decks = 8", "extends"),
    ],
)
def test_a_bad_profile_is_refused_by_name(tmp_path, text, message):
    with pytest.raises(InputError, match=f"house.toml.*{message}"):
        load(tmp_path, text)


@pytest.mark.parametrize("name", PROFILES)
def test_rules_survive_json(name):
    adapter, rules = TypeAdapter(Rules), load_rules(name).extended(table_minimum="2.5")
    assert adapter.validate_json(adapter.dump_json(rules)) == rules
