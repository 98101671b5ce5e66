import json
from datetime import UTC, datetime, timedelta

import pytest
from openpyxl import Workbook

from benchmarks.harness.console import Speaker
from benchmarks.harness.scripted import CLEAN, SOFT_17
from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.dealers import assignments, roster, spellings
from pitwatch.hub.dealers.roster import Dealer
from pitwatch.hub.dealers.roster_file import read_roster
from pitwatch.hub.pit import incidents
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.storage.database import rows
from pitwatch.hub.storage.schema import messages
from pitwatch.hub.surveillance import notes, reports, search
from pitwatch.hub.surveillance.replay import replay

BOSS = Actor("boss", "")
START = datetime(2026, 3, 1, 20, tzinfo=UTC)
TWO = [Dealer("1042", "Zoë Ng"), Dealer("77", "Ben Ortiz")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Badge,Name\n1042,Zoë Ng\n77,Ben Ortiz", "utf-8"),
        ("sep=;\r\nNAME ; Badge No.;\r\nZoë  Ng;1042;\r\n;;\r\nBen\xa0Ortiz;77;\r\n", "cp1252"),
        (
            "Dealers, March\n\nID\tFirst name\tSurname\tBadge #\n1\tZoë\tNg\t1042\n2\tBen\tOrtiz\t77\n",
            "utf-16",
        ),
        ('"Employee ID","Dealer"\n"1,042","Zoe\u0308 Ng"\n\'77,Ben Ortiz\n77.0,Ben Ortiz\n', "utf-8-sig"),
        ('Zoë Ng,\uff11042\nBen Ortiz,"=""77"""\n', "utf-8"),
    ],
)
def test_a_roster_is_read_however_it_was_saved(tmp_path, text, encoding):
    (path := tmp_path / "roster.csv").write_bytes(text.encode(encoding))
    assert read_roster(path) == TWO


def test_a_workbook_is_read_from_every_sheet_that_has_the_headings(tmp_path):
    book = Workbook()
    book.active.append(["Ask payroll before changing this"])
    for badge, name in TWO:
        sheet = book.create_sheet()
        for row in (["Swing"], [], [None, "Name", "Badge"], [None, name, int(badge)]):
            sheet.append(row)
    book.save(path := tmp_path / "roster.xlsx")
    assert read_roster(path) == TWO


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Badge,Name\n1,Ann\n001,Ben", "row 3: badge 001 is already given to Ann"),
        ("Badge,Name\n1,Ann\n,Ben", "row 3: Ben has no badge"),
        ("Badge,Name\n1,Lee, Ann", "row 2: it has more cells than the heading"),
        ("Badge,Name\n1.23457E+11,Ann", "row 2: the spreadsheet has rounded the badge"),
        ("Badge,Name\n#N/A,Ann", "row 2: Ann has no badge"),
        ("Name\nAnn", "it needs a column headed Badge"),
        ("Badge,Name\n", "it lists no dealer"),
        ("Badge,Name\n" + "1,Ann\n" * 20_000, "limit of 20,000 rows"),
    ],
    ids=range(8),
)
def test_a_roster_that_could_be_misread_is_refused(tmp_path, text, cause):
    (path := tmp_path / "roster.csv").write_text(text)
    with pytest.raises(InputError, match=f"^mine.csv.*{cause}"):
        read_roster(path, "mine.csv")


def test_namesakes_are_told_apart_and_a_badge_is_found_however_it_is_typed(store):
    engine, first = store.engine, Dealer("007", "Jo Li")
    roster.enter(engine, BOSS, [first, Dealer("A9", "Al")])
    for _ in range(2):
        done = roster.enter(engine, BOSS, [first, Dealer("8", "jo li"), Dealer("A9", "Bo")])
    assert done == {"added": 0, "renamed": [], "unchanged": 3}
    assert [roster.name_on(engine, badge) for badge in ("7", "0008", "a9")] == ["Jo Li", "jo li (8)", "Bo"]
    assert roster.as_known(engine, "JO  LI") == "Jo Li"
    roster.remove(engine, BOSS, "7")
    with pytest.raises(InputError, match="no dealer on the roster has the badge 7"):
        roster.name_on(engine, "7")


def test_the_command_line_imports_a_roster(pitwatch, tmp_path):
    (tmp_path / "roster.csv").write_text("Badge,Name\n77,Ben Ortiz\n")
    assert pitwatch("roster", "import", "roster.csv", cwd=tmp_path).stdout.startswith("1 added")
    assert json.loads(pitwatch("roster", "list", "--json", cwd=tmp_path).stdout) == TWO[1]._asdict()


def deal(store, *names):
    table = Speaker.into(store)
    for minute, table.dealer in enumerate(names):
        table.time = START + timedelta(minutes=minute)
        table.play(SOFT_17 if minute == 1 else CLEAN)


def charged(store):
    """Each dealer's rounds and findings, which search must agree with."""
    scores = reports.report(store.engine, START, START + timedelta(hours=1), None)["dealers"]
    for score in scores:
        found = search.find(store.engine, search.Search(dealer=score["name"]))
        assert [each["dealer_name"] for each in found] == [score["name"]] * score["rounds"]
    assert search.dealers(store.engine) == sorted(score["name"] for score in scores)
    [finding] = map(incidents.as_json, rows(store.engine, incidents.select()))
    assert [score["name"] for score in scores if score["waiting"]] == [finding["dealer_name"]]
    return {score["name"]: (score["rounds"], score["waiting"]) for score in scores}


def test_spellings_are_merged_and_separated_again(store):
    deal(store, "Ann Lee", "ann", "Anne")
    spellings.merge(store.engine, BOSS, "ann", "Anne")
    spellings.merge(store.engine, BOSS, "Anne", "Ann Lee")
    assert charged(store) == {"Ann Lee": (3, 1)}
    with pytest.raises(InputError, match="already one dealer"):
        spellings.merge(store.engine, BOSS, "Ann Lee", "ann")
    spellings.separate(store.engine, BOSS, "ann")
    assert charged(store) == {"Ann Lee": (2, 0), "ann": (1, 1)}


def test_rounds_are_reassigned_in_the_log_and_not_in_the_evidence(store):
    deal(store, "Ann", "Ann", None, "Ann")
    evidence, at = rows(store.engine, messages.select()), RoundId("t1", "j", 2)
    with pytest.raises(InputError, match="round 5 has not ended"):
        assignments.reassign(store.engine, BOSS, "t1", "j", (2, 5), "Ben", "A guess.")
    assert assignments.reassign(store.engine, BOSS, "t1", "j", (2, 3), "Ben", "Seen on video.") == 2
    [line] = audit_log.read(store.engine, 9)
    assert (line["subject"], line["detail"]) == ("t1/j/2-3", "From Ann, nobody to Ben: Seen on video.")
    incidents.answer(store.engine, BOSS, incidents.of(store.engine, at)[0].first, "acknowledged", "", True)
    assert charged(store) == {"Ann": (2, 0), "Ben": (2, 1)}
    assert [replay(store, at, {})[key] for key in ("dealer_name", "recorded_dealer")] == ["Ben", "Ann"]
    assert "named nobody as the dealer. By the hub's audit log, it is Ben." in notes.notes_on(
        store.engine, at._replace(round=3)
    )
    assert rows(store.engine, messages.select()) == evidence
