"""The pit display in Chromium, fed by real stations through Mosquitto."""

from dataclasses import replace
from datetime import timedelta

import pytest
from playwright.sync_api import expect

from benchmarks.harness.console import Speaker, client, get, sign_in, staffed_hub
from benchmarks.harness.scripted import SOFT_17, deal, running, sweep, table_config, warning, whole_round
from benchmarks.harness.waiting import wait_for
from pitwatch.hub.access.audit_log import COMMAND_LINE
from pitwatch.hub.pit import known_tables
from table_state.events import Alert, Withdrawal
from table_state.findings import Finding
from table_state.observations import Sensor

MARKUP = "<img src=x onerror=fail()>"
COUNT_TONES = """window.tones = 0;
const { start } = OscillatorNode.prototype;
OscillatorNode.prototype.start = function (time) { tones++; start.call(this, time); };"""


@pytest.fixture
def hub(mosquitto, tmp_path):
    with staffed_hub(
        mosquitto.broker, tmp_path / "hub.sqlite", pits={"North": ["T1"], "South": ["s*"]}
    ) as hub:
        yield hub


@pytest.fixture
def display(page, hub):
    return sign_in(page, hub, "pit")


@pytest.fixture
def table(display, mosquitto, tmp_path):
    with running(table_config(tmp_path, mosquitto.broker, name="Blackjack <b>7</b>")) as script:
        yield script


def cards(place):
    return place.locator(".card").evaluate_all("cards => cards.map(card => card.dataset.card)")


def test_a_warning_withdraws_itself_and_another_is_confirmed(display, table, monkeypatch):
    alerts, tile = display.locator(".alert"), display.locator(".table")
    table.say(*deal(1, SOFT_17), warning(1, SOFT_17))
    expect(alerts).to_have_class("alert provisional")
    expect(tile).to_contain_text("Provisional")
    assert cards(tile) == ["6D", "AS", "TS", "8H"]

    monkeypatch.setattr("pitwatch.hub.pit.feed.LINGER", timedelta(hours=1))
    table.say(Withdrawal(0, 1, 1, "The dealer drew."), *sweep(1, SOFT_17 + " D:2C"))
    expect(alerts).to_have_class("alert withdrawn settled")
    monkeypatch.setattr("pitwatch.hub.pit.feed.LINGER", timedelta(0))
    expect(alerts).to_have_count(0)

    table.say(*deal(2, SOFT_17), warning(2, SOFT_17))
    table.say(*sweep(2, SOFT_17, replaces=1))
    expect(alerts).to_have_class("alert proven")
    display.reload()
    expect(alerts).to_contain_text("soft 17")
    expect(tile.locator("header .badge")).to_contain_text("Open finding")  # whoever is dealing by now
    assert cards(alerts) == ["6D", "AS"]


def test_text_stays_text_and_doubt_blames_no_dealer(display, table):
    alert = Alert(0, 1, 1, Finding("shoe_mismatch", "<img src=x>", "discrepancy"), False, None)
    table.say(alert, replace(alert, number=2, finding=Finding("too_many_copies", "Seven aces.", "critical")))
    expect(display.locator(".alert .message")).to_have_text(["Seven aces.", "<img src=x>"])
    expect(display.locator(".table h3")).to_have_text("Blackjack <b>7</b>")
    expect(display.locator("#pit-page")).not_to_contain_text("Dealer error")


def test_an_alert_is_answered_once_for_every_display(display, table, hub, new_page):
    wall = sign_in(new_page(), hub, "display")
    table.say(*whole_round(1, SOFT_17))
    expect(wall.locator(".alert")).to_have_attribute("data-review", "open")
    expect(wall.get_by_role("button", name="Acknowledge")).to_have_count(0)
    display.get_by_role("button", name="Acknowledge").click()
    for page in (display, wall):
        expect(page.locator(".alert .answer")).to_contain_text("Acknowledged by pit")

    display.get_by_role("button", name="Dismiss").click()
    display.get_by_label("Reason").fill(MARKUP)
    display.get_by_role("button", name="Dismiss the finding").click()
    wall.reload()
    for page in (display, wall):
        expect(page.locator(".alert.dismissed q")).to_have_text(MARKUP)


def test_the_chime_sounds_once_for_each_call_and_only_when_it_is_on(hub, listener, page):
    page.add_init_script(COUNT_TONES)
    table, alerts = Speaker.on(listener), page.locator(".alert")
    sign_in(page, hub, "surveillance")

    def chimes_after(count):
        expect(alerts).to_have_count(count)
        return page.evaluate("tones") / 2

    table.play(SOFT_17)
    assert chimes_after(1) == 0
    page.get_by_role("button", name="Sound off").click()  # which gives a sample
    wait_for(lambda: chimes_after(1) == 1)
    table.play(SOFT_17)
    assert chimes_after(2) == 2
    page.reload()
    page.get_by_role("heading", name="Error feed").click()
    expect(page.get_by_role("button", name="Sound on")).to_be_visible()
    assert chimes_after(2) == 0
    pit = client(hub, "pit")
    for alert, answer, heard in zip(get(pit, "alerts"), ("acknowledged", "passed"), (0, 1), strict=True):
        pit.post(f"alerts/{alert['key']}/answer", json={"answer": answer})
        expect(page.locator(f'[data-review="{answer}"]')).to_have_count(1)
        assert chimes_after(2) == heard


def test_a_crowded_floor_puts_trouble_first_and_leaves_out_a_retired_table(display, hub, listener):
    tables, names = [Speaker.on(listener, f"t{n}") for n in range(1, 31)], display.locator(".table h3")
    for table in tables:
        listener.publish(f"pitwatch/{table.table}/availability", b"stopped")
    expect(names).to_have_text([table.table for table in tables])
    tables[9].play(SOFT_17)
    known_tables.retire(hub.evidence.engine, COMMAND_LINE, "t1")
    expect(names).to_have_text(["t10", *(f"t{n}" for n in range(2, 31) if n != 10)])


def test_the_pit_settles_a_dispute_and_tells_the_table_in_two_taps(hub, listener, new_page):
    north, south = Speaker.on(listener, "t1", dealer=MARKUP), Speaker.on(listener, "s1")
    page = sign_in(new_page(has_touch=True), hub, "pit")
    north.play("1:TS 2:AS D:KD 1:7H 2:KH D:?? D:show:8S")
    south.play(SOFT_17)
    for table in (north, south):
        table.show("")
        table.health()
    expect(page.locator(".table")).to_have_count(2)
    page.get_by_label("Pit", exact=True).select_option("North")
    page.reload()
    expect(page.locator(".table")).to_contain_text(MARKUP)
    expect(page.locator(".alert")).to_have_count(0)

    north.health()
    page.locator(".table").tap()
    expect(page.locator(".owed strong")).to_have_text(["Take 1 \u00d7", "Pay 1.5 \u00d7"])
    page.get_by_label("New dealer").fill("Ben")
    north.health()
    page.get_by_role("button", name="Change dealer").tap()
    expect(page.get_by_role("dialog")).to_have_count(0)
    page.locator(".table").tap()
    north.health()
    page.get_by_role("button", name="Mark a shuffle").tap()
    told = wait_for(lambda: len(commands := listener.on("commands")) == 2 and commands)
    assert [(each["type"], each.get("dealer_name")) for each in told] == [
        ("dealer_change", "Ben"),
        ("shuffle", None),
    ]


def test_a_table_that_is_not_watched_never_looks_clean(display, table, mosquitto, monkeypatch):
    tile = display.locator(".table")
    table.say(*deal(1, SOFT_17), warning(1, SOFT_17))
    expect(tile.locator(".card")).to_have_count(4)

    table.sights.append(Sensor(0, "camera", False, "The lens is covered."))
    expect(tile).to_contain_text("The lens is covered.")
    assert cards(tile) == []
    table.sights.append(Sensor(0, "camera", True))
    expect(tile).to_have_attribute("data-status", "watching")

    with monkeypatch.context() as patch:
        patch.setattr("pitwatch.hub.pit.floor.SILENT_AFTER", 0)
        expect(tile).to_contain_text("Not being watched")
        expect(display.locator(".alert")).to_have_class("alert lapsed settled")

    mosquitto.stop()
    expect(display.get_by_role("alert")).to_contain_text("broker")
    expect(tile).to_have_attribute("data-status", "unknown")


def test_a_display_that_loses_the_hub_says_so_and_recovers(page, mosquitto, tmp_path):
    with running(table_config(tmp_path, mosquitto.broker)) as table:
        with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
            sign_in(page, hub, "display")
            table.say(*deal(1, SOFT_17), warning(1, SOFT_17))
            expect(page.locator(".alert")).to_have_class("alert provisional")
        expect(page.get_by_role("alert")).to_contain_text("lost the hub")
        expect(page.locator(".alert")).to_contain_text("the warning may still stand")
        expect(page.locator(".table")).to_have_attribute("data-status", "unknown")
        table.say(*sweep(1, SOFT_17, replaces=1))
        port = int(hub.url.split(":")[-1].strip("/"))
        with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite", port, escalate_after=0.01):
            expect(page.locator(".alert.proven")).to_have_count(1)
            expect(page.locator(".alert")).to_contain_text("escalated to surveillance")
            expect(page.get_by_role("alert")).to_be_hidden()
