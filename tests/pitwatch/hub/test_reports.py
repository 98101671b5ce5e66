"""Reports by the house's calendar."""

import csv
import io
from datetime import UTC, date, datetime, timedelta

import pytest

from benchmarks.harness.console import Speaker
from benchmarks.harness.scripted import CLEAN, DEPLOY, SOFT_17
from pitwatch.errors import InputError
from pitwatch.hub import spreadsheet
from pitwatch.hub.config import load_config
from pitwatch.hub.house import House
from pitwatch.hub.surveillance import reports

VEGAS = House(
    time_zone="america/los angeles",
    gaming_day_starts="6:00",
    shifts={"Night": "2 am", "Day": "06:00", "Swing": "6:00 PM"},
)


def local(text):
    return datetime.fromisoformat(f"2026-03-{text}").replace(tzinfo=VEGAS.zone).astimezone(UTC)


def test_a_round_falls_under_its_gaming_day_and_shift_when_the_clocks_change(store):
    table = Speaker.into(store)
    for time in ("06 15:00", "07 05:59", "07 06:00", "08 05:59", "08 06:00", "09 14:00"):
        table.time = local(time)
        table.play(CLEAN)
    whole = reports.report(store.engine, local("06 14:37"), local("09 16:37"), None, VEGAS)
    assert [(span["time"], span["rounds"]) for span in whole["spans"]] == [
        (local(f"0{day} 06:00"), rounds) for day, rounds in zip((6, 7, 8, 9), (2, 2, 1, 1), strict=True)
    ]
    worked = [(shift["day"].day, shift["name"]) for shift in whole["shifts"] if shift["rounds"]]
    assert worked == [(6, "Day"), (6, "Night"), (7, "Day"), (7, "Night"), (8, "Day"), (9, "Day")]
    [short] = VEGAS.days_in(local("07 12:00"), local("07 13:00"))
    assert (short.day, short.before - short.since) == (date(2026, 3, 7), timedelta(hours=23))
    year = reports.report(store.engine, local("01 06:00"), local("01 06:00") + timedelta(366), None, VEGAS)
    assert (len(year["spans"]), sum(shift["rounds"] for shift in year["shifts"])) == (366, 6)


def test_relief_dealers_do_not_slow_a_table(store):
    table = Speaker.into(store)
    for minute in range(24):
        table.time, table.dealer = local("01 12:00") + timedelta(minutes=minute), "AB"[minute // 4 % 2]
        table.play(CLEAN)
    whole = reports.report(store.engine, local("01 12:00"), local("01 13:00"), None)
    assert {score["rounds_an_hour"] for score in (whole["floor"], *whole["tables"], *whole["dealers"])} == {
        60
    }


def test_a_finding_counts_in_the_shift_of_its_round(store):
    table, change = Speaker.into(store), local("01 18:00")
    table.round, table.time = 1, change - timedelta(seconds=2)
    table.alert(SOFT_17)
    table.time = change + timedelta(seconds=2)
    table.end(SOFT_17)
    periods = (change - timedelta(hours=8), change), (change, change + timedelta(hours=8))
    floors = [reports.report(store.engine, *period, None)["floor"] for period in periods]
    assert [(floor["rounds"], floor["waiting"]) for floor in floors] == [(0, 0), (1, 1)]


def test_a_sheet_names_its_period_its_pit_and_its_tables_plainly(store):
    table = Speaker.into(store, "bj-07")
    table.time = local("01 12:00")
    table.play(CLEAN)
    whole = reports.report(store.engine, local("01 06:00"), local("01 18:00"), None, VEGAS)
    [row] = csv.DictReader(io.StringIO(reports.as_csv(whole, "tables", "North", VEGAS.zone)[1:]))
    assert [row[key] for key in ("table", "since", "before", "pit")] == [
        *("bj-07", "2026-03-01 06:00:00-08:00", "2026-03-01 18:00:00-08:00", "North")
    ]


def test_only_what_a_spreadsheet_would_change_is_marked_as_text():
    plain, misread = (
        ["t1", "12", "vip_3", "May", "Jo Li (8)", "10.0.0.7"],
        ["1-2", "1e5", "sep-3", "07", " =1", "TRUE"],
    )
    [cells] = csv.reader([spreadsheet.lines([plain + misread], UTC)])
    assert cells == plain + [f"'{text}" for text in misread]


@pytest.mark.parametrize(
    ("setting", "cause"),
    [
        ('time_zone = "Las Vegas"', "line 2: time_zone = 'Las Vegas': should be a time zone's name"),
        ('gaming_day_starts = "25:00"', "should be a time of day"),
        ('shifts = { A = "6:00", B = 06:00:00 }', "two shifts begin at the same time"),
        ('notify = [{ url = "json://127.0.0.1", pits = ["Nroth"] }]', "'Nroth', which is not under"),
    ],
)
def test_a_mistaken_setting_is_named(tmp_path, setting, cause):
    (tmp_path / "hub.toml").write_text(f"version = 1\n{setting}\n")
    with pytest.raises(InputError, match=cause):
        load_config(tmp_path / "hub.toml")


def test_duties_are_separate_in_a_new_install_and_nobody_is_notified():
    for config in map(load_config, (DEPLOY / "hub.toml", DEPLOY / "hub/hub.toml")):
        assert (config.separate_duties, config.notify) == (True, [])
