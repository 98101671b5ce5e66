import csv
import io
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.harness.console import Speaker
from benchmarks.harness.scripted import CLEAN, SOFT_17
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.pit import incidents
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.storage.database import rows
from pitwatch.hub.surveillance import reports
from pitwatch.hub.surveillance.replay import replay
from pitwatch.hub.surveillance.search import Search, find
from table_state.rules import PROFILES

START = datetime(2026, 3, 1, 20, tzinfo=UTC)
EIGHTS = "1:8S D:KD 1:8S D:?? D:show:7C"  # the player stands on a pair that should be split
UNSHOWN = "1:TS D:KD 1:9H D:??"


def minute(number):
    return START + timedelta(minutes=number)


def play(table, at, line, **changes):
    table.time = minute(at)
    table.play(line, **changes)


def answer_latest(store, kind):
    key = rows(store.engine, incidents.select())[0].first
    incidents.answer(store.engine, Actor("boss", ""), key, kind, "Seen.", False)


def test_each_filter_finds_just_its_rounds(store):
    one, two = Speaker.into(store, "t1", dealer="Ann"), Speaker.into(store, "t2", dealer="100%")
    play(one, 1, CLEAN)
    play(one, 2, SOFT_17)
    answer_latest(store, "confirmed")
    play(two, 3, EIGHTS)
    play(two, 4, SOFT_17, code="dealer_stood_short")
    play(two, 5, UNSHOWN)
    for filters, minutes in [
        ({}, [5, 4, 3, 2, 1]),
        ({"table": "t1"}, [2, 1]),
        ({"dealer": "100%"}, [5, 4, 3]),
        ({"dealer": "%"}, []),
        ({"since": minute(2), "before": minute(3.5)}, [3, 2]),
        ({"since": minute(2.5), "before": minute(3)}, [3]),  # it was dealt then, and ended later
        ({"since": "2026-03-01T15:04:00-05:00"}, [5, 4]),
        ({"verdict": "unverified"}, [5]),
        ({"finding": "dealer_stood_short"}, [4]),
        ({"status": "confirmed"}, [2]),
        ({"status": "open", "table": "t1"}, []),
        ({"cards": "a♠, 6d"}, [4, 2]),
        ({"cards": "8"}, [4, 3, 2, 1]),
        ({"cards": "8 8"}, [3]),
        ({"cards": "8S 8S"}, [3]),
        ({"cards": "8H 8"}, []),
        ({"cards": "10 kd", "verdict": "clean"}, [1]),
    ]:
        found = find(store.engine, Search(**filters))
        assert [datetime.fromisoformat(each["time"]).minute for each in found] == minutes, filters
    assert find(store.engine, Search(table="t1", limit=1))[0]["reviews"][0]["review"] == "confirmed"
    with pytest.raises(ValueError, match="'1S' is not a card"):
        Search(cards="1S")


def test_paging_skips_no_round_that_shares_its_time(store):
    table = Speaker.into(store)
    for _ in range(5):
        play(table, 0, CLEAN)
    found = find(store.engine, Search(limit=2))
    while page := find(store.engine, Search(limit=2, after=found[-1]["key"])):
        found += page
    assert [each["round"] for each in found] == [5, 4, 3, 2, 1]


def test_the_replay_shows_choices_against_the_game_that_was_played(store):
    store.game_at = lambda table: "us-shoe"
    play(Speaker.into(store), 0, EIGHTS)
    store.game_at = lambda table: "blackjack-switch"
    whole = replay(store, RoundId("t1", "j", 1), PROFILES)
    assert [(each["played"], each["advised"]) for each in whole["choices"]] == [("stand", "split")]
    assert (whole["report"].verdict, whole["alerts"]) == ("clean", [])
    assert [step["at"] for step in whole["steps"]] == [1, 2, 3, 4, 5]
    assert replay(store, RoundId("t1", "j", 1), {})["choices"] is None


def test_a_scorecard_counts_only_what_staff_confirmed_against_the_dealer(store):
    table = Speaker.into(store, dealer="Ann")
    doubt = {"code": "shoe_mismatch", "severity": "discrepancy", "against_dealer": False, "favoured": None}
    story = [
        *[({"favoured": "player"}, "confirmed")] * 3,
        ({}, "dismissed"),
        ({}, "acknowledged"),
        (doubt, "passed"),
        (doubt, "confirmed"),
        ({"code": "too_many_copies", "severity": "critical", "against_dealer": False}, "confirmed"),
    ]
    for at, (changes, kind) in enumerate(story):
        play(table, 2 * at, SOFT_17, **changes)
        answer_latest(store, kind)
    play(table, 90, CLEAN)  # after a break
    play(table, 92, UNSHOWN)
    play(table, 120, CLEAN)  # in the next shift
    play(Speaker.into(store, "t2"), 1, CLEAN)

    whole = reports.report(store.engine, START, minute(120), None)
    assert whole["dealers"][1] == {
        "name": "Ann",
        "rounds": 10,
        "verified_share": 0.9,
        "rounds_an_hour": 30,
        "confirmed": 4,
        "per_thousand": {"rate": 400, "low": 155.55, "high": 1028.61},
        "waiting": 2,
        "dismissed": 1,
        "deck_faults": 1,
        "kinds": {"dealer_stood_on_soft_17": 3, "shoe_mismatch": 1},
        "favoured": {"player": 3, "house": 0, "neither": 1},
        "favoured_boxes": [{"table": "t1", "box": 1, "errors": 3}],
        "settlements": {"errors": 0, "to_house": 0, "to_player": 0},
        "settlements_by_box": [],
    }
    assert [(span["rounds"], span["confirmed"]) for span in whole["spans"]] == [(9, 4), (2, 0)]
    assert reports.report(store.engine, START, minute(120), ["t2"])["floor"]["rounds"] == 1


def test_no_errors_in_few_rounds_proves_little():
    assert reports.rate_per_thousand(0, 100) == {"rate": 0, "low": 0, "high": 38.42}
    assert reports.rate_per_thousand(0, 0) is None


def test_text_stays_text_in_a_spreadsheet(store):
    names = ["=1+1", "+1", "-1", "@A1", "007", "MAR-1", "A;=1", 'Zoë "Z", Ng']
    for number, name in enumerate(names):
        play(Speaker.into(store, f"t{number}", dealer=name), 0, CLEAN)
    text = reports.as_csv(reports.report(store.engine, START, minute(1), None), "dealers")
    sheet = list(csv.DictReader(io.StringIO(text.encode().decode("utf-8-sig"))))
    assert {row["dealer"] for row in sheet} == {f"'{name}" for name in names[:-1]} | {names[-1]}
    assert {row["rounds"] for row in sheet} == {"1"}
