"""A loser paid, from scripted looks at the felt through a real station and hub to Chromium."""

from playwright.sync_api import expect

from benchmarks.harness.chip_script import PLAYER, ChipScript
from benchmarks.harness.console import Speaker, client, get, sign_in, staffed_hub
from benchmarks.harness.played import Game, play
from benchmarks.harness.waiting import wait_for
from pitwatch.messaging.payloads import State
from pitwatch.records.archive import Archive
from pitwatch.records.rejudge import compare
from pitwatch.records.replay import rounds
from pitwatch.station.config import HubLink
from table_state.public import View, WagerView
from tests.fixtures.browser import press


class ChipGame(ChipScript, Game):
    def loser_paid(self):
        self.bet(2, 6)
        self.first_deal("TD", "9C", b2="KS QH", b6="TC 8D")
        self.reach(2, PLAYER, handle=[0])
        self.turn_up("9C")
        self.pay(6)
        self.pay(2)
        self.finish()
        return self


def test_a_loser_paid_is_on_record_and_on_every_page(mosquitto, listener, page, tmp_path):
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        (tmp_path / "password").write_text(hub.evidence.enrol("t1"))
        link = HubLink(url=hub.url, password_file=tmp_path / "password")
        journal = play(ChipGame().loser_paid().loser_paid(), tmp_path, mosquitto.broker, hub=link).journal
        with Archive(journal) as archive:
            for number in (1, 2):
                [again] = compare(archive, 1, list(rounds(archive, number)), None, to_end=False)
                assert (again["result"], again["exact"]) == ("same", True)

        api = client(hub, "surveillance")
        wait_for(lambda: len(get(api, "rounds")) == 2 and len(get(api, "alerts")) == 4)
        assert {it["finding"]["code"] for it in get(client(hub, "pit"), "alerts")} == {"paid_in_error"}
        for alert in get(api, "alerts"):
            wait_for(lambda alert=alert: api.get(f"alerts/{alert['key']}/still").is_success)
            api.post(f"alerts/{alert['key']}/answer", json={"answer": "confirmed"}).raise_for_status()
        path = "/".join(str(alert[part]) for part in ("table", "journal", "round"))
        wait_for(lambda: get(api, f"rounds/{path}/evidence")["has_clip"])

        sign_in(page, hub, "surveillance")
        other, bets = Speaker.on(listener, "t2"), View(wagers=(WagerView(3, 2),))
        other.health()
        other.send("state", State(**other._envelope(), **bets.as_json()))
        expect(page.locator(".table").get_by_role("img", name="Wager of 2 stacks")).to_be_visible()
        press(page, "Open t1")
        expect(page.locator(".settlement .wager")).to_have_text(["paid", "paid"])
        page.keyboard.press("Escape")
        page.goto(f"{hub.url}#round/{path}")
        expect(page.locator(".replay .views .wager .payout")).to_have_count(2)
        page.get_by_role("link", name="Reports").click()
        expect(page.locator(".settlements").get_by_role("row", name="box 6 2 4 0")).to_be_visible()
