"""The shoe pages and side bets, in a real browser."""

import random
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from benchmarks.harness.console import Speaker, client, get, sign_in, staffed_hub
from benchmarks.harness.scripted import RULES, deal, running, sweep, table_config
from benchmarks.harness.shoe_play import Player, Table, speak
from benchmarks.harness.waiting import wait_for
from benchmarks.shoes import TEN_VALUES
from pitwatch.hub.storage.store import Store
from pitwatch.station.config import HubLink
from table_state.notation import parse_round
from table_state.referee import judge
from tests.fixtures.browser import press


@pytest.fixture
def hub(mosquitto, tmp_path):
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        yield hub


def test_from_a_notice_to_the_counter_a_shoe_and_its_replay(hub, listener, page):
    Speaker.on(listener, name="<b>Seven</b>").health()
    wait_for(lambda: get(client(hub, "surveillance"), "tables"))
    players = {1: Player(), 2: Player(leaves_below=-0.5), 3: Player(slips=0.05), 4: Player(timid=True)}
    dealt = Table(random.Random(2), players, missing=TEN_VALUES)
    rounds = [played for _ in range(14) for played in dealt.shoe()]
    speak(Speaker.into(Store(hub.evidence.engine, lambda _: "us-shoe")), rounds)

    sign_in(page, hub, "surveillance").get_by_role("link", name="Shoes").press("Enter")
    expect(page.locator("#deck-notices")).to_have_text("1")
    expect(page.locator(".notice.deck")).to_contain_text("<b>Seven</b>\u2069: Ten-values came up too seldom")
    page.locator("select[name=table]").select_option("t1")
    expect(page.locator("tbody tr", has_text="Worth a look")).to_contain_text("Box 2")
    expect(page.locator("#page")).to_contain_text("never a finding")
    press(page, "Box 2")
    expect(page.locator("dialog")).to_contain_text("sat out or left")
    page.keyboard.press("Escape")

    press(page.locator(".notice.deck"), "Say what was found")
    page.locator("dialog textarea").fill("Sixteen short.")
    press(page, "Close the notice")
    expect(page.locator(".notice.deck.quiet")).to_contain_text("Sixteen short.")
    expect(page.locator("#deck-notices")).to_be_empty()

    page.locator(".results tbody a").last.press("Enter")
    in_first = next(place for place, played in enumerate(rounds) if place and played.shuffled)
    expect(page.locator("svg.count circle")).to_have_count(in_first)
    page.get_by_role("link", name="No. 2", exact=True).press("Enter")
    page.get_by_role("link", name="Shoe", exact=True).press("Enter")
    expect(page.locator("header.shoe")).to_contain_text("shoe from round 1")


def test_a_large_prize_calls_surveillance_and_the_pit_sees_what_each_side_bet_pays(
    hub, mosquitto, new_page, tmp_path
):
    rules = RULES.extended(side_bets=["lucky-ladies", "21+3"], findings={"dealer_stood_on_soft_17": "off"})
    (tmp_path / "password").write_text(hub.evidence.enrol("t1"))
    link = HubLink(url=hub.url, password_file=tmp_path / "password")
    line = "1:QH 2:5S D:6D 1:QH 2:7C D:?? D:show:AS"
    report = judge(parse_round(line), rules, camera=True)
    alert, ended = sweep(1, line)
    with running(table_config(tmp_path, mosquitto.broker, rules=rules, hub=link)) as table:
        table.say(*deal(1, line))
        table.say(replace(alert, finding=report.findings[0]), replace(ended, report=report))
        watching = sign_in(new_page(), hub, "surveillance")
        expect(watching.locator("#alerts > li")).to_contain_text(["would win Lucky Ladies at 125:1"])
        expect(watching.locator("#for-me")).to_have_text("1")
        [notice] = get(client(hub, "surveillance"), "alerts")
        wait_for(lambda: hub.evidence.clip("t1", notice["journal"], 1))

        pit = sign_in(new_page(), hub, "pit")
        pit.locator("#tables button").first.press("Enter")
        expect(pit.locator(".side-bets tbody tr")).to_have_text(
            ["Box 1Pays 125 to 1 queens of heartsLoses", "Box 2LosesPays 9 to 1 straight"]
        )
        expect(pit.locator("dialog")).to_contain_text("This house has turned the finding off.")
        expect(pit.locator("#pages")).to_be_hidden()
        press(pit, "Mark a change of decks")
        press(pit.locator("dialog").last, "Mark a change of decks")
        expect(pit.locator("#toast")).to_contain_text("The change of decks is marked.")
    assert get(client(hub, "surveillance"), "tables/t1/decks")["changed"]["user"] == "pit"
