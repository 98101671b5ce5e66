"""The review queue, and a report that matches counts known beforehand."""

import csv
import random
from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from benchmarks.harness.console import Speaker, client, get, sign_in, staffed_hub, verdict_on
from benchmarks.harness.scripted import CLEAN, SOFT_17
from pitwatch.cases.label import Label, compare
from pitwatch.hub.access.audit_log import COMMAND_LINE
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.review import accuracy, queue
from pitwatch.hub.review.intervals import Sample, estimate, wilson
from pitwatch.hub.storage.store import Store

RIGHT = Label.model_validate(verdict_on(CLEAN, "us-shoe").as_json(1))

# What the table made of each round, and the keys that its reviewer presses.
SHIFT = [
    (SOFT_17, ["Enter"]),
    (SOFT_17, ["ArrowRight", "+", "4", "c", "f", "Enter"]),  # the dealer did draw
    (CLEAN, ["Enter"]),
    (CLEAN, ["ArrowDown", "5", "Escape", "Enter"]),
    (CLEAN, ["ArrowDown", "ArrowRight", "d", "Enter"]),
    (CLEAN, ["ArrowRight", "6", "m", "ArrowDown", "ArrowDown", "Enter", None, "Enter"]),  # it stood on 16
    (CLEAN, ["n", "3", "Enter", None, "a", "s", "+", "k", "h", "Enter"]),
    (CLEAN, ["u"]),
]


def test_a_review_by_keyboard_gives_the_report_that_was_known_beforehand(mosquitto, tmp_path, page):
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        table, eye = Speaker.into(Store(hub.evidence.engine)), client(hub, "surveillance")
        for line, _ in SHIFT:
            table.play(line)
        sign_in(page, hub, "surveillance").goto(f"{hub.url}#review/t1")
        order = []
        for flagged, others in [(2, 6), (1, 6), *((0, left) for left in range(6, 0, -1))]:
            expect(page.locator(".review > header")).to_contain_text(f"{flagged} flagged round")
            expect(page.locator(".review > header")).to_contain_text(f"and {others} other")
            order.append(number := int(page.url.rpartition("/")[2]))
            for key in SHIFT[number - 1][1]:
                page.keyboard.press(key) if key else expect(page.locator("dialog")).to_have_count(0)
        page.locator("#page .empty").get_by_role("link", name="Accuracy").click()

        # Of the 2 flagged rounds 1 was exact, and of the 6 others 2 in 5, so 42.5% of all 8.
        exact, false, missed = (
            page.locator(f"[data-measure={name}]") for name in ("exact", "false", "missed")
        )
        expect(exact).to_contain_text("42.5%Rounds exact95% interval: 15.2% to 75.3%3 of 7 reviewed rounds")
        expect(exact).to_contain_text("Disproved")
        expect(false).to_contain_text("12.5%Rounds with a false finding95% interval: 2.2% to 47.1%1 of 2")
        expect(missed).to_contain_text("15%Rounds with a missed error")
        expect(missed).to_contain_text("1 of 2 errors")
        expect(page.get_by_text("since the video did not tell: 1")).to_be_visible()
        assert set(order[:2]) == {1, 2} and order[2:] not in (sorted(order[2:]), sorted(order[2:])[::-1])
        labels = {number: get(eye, f"rounds/t1/j/{number}/review")["label"] for number in (2, 6, 7)}
        assert (labels[2]["dealer"], labels[2]["findings"]) == (["6D", "AS", "4C"], [])
        assert (labels[6]["dealer"], labels[6]["findings"]) == (
            ["KD", "6S"],
            [{"code": "dealer_stood_short"}],
        )
        assert labels[7]["boxes"][1] == {"box": 3, "hands": [{"cards": ["AS", "KH"]}]}
        [line] = csv.DictReader(eye.get("accuracy.csv").content.decode("utf-8-sig").splitlines())
        assert (line["exact_share"], line["false_findings"], line["missed"]) == ("0.425", "1", "1")
        pit = client(hub, "pit")
        assert {pit.get(path).status_code for path in ("accuracy", "tables/t1/review-queue")} == {403}


def test_a_round_that_was_picked_out_counts_only_once_its_turn_has_come(store):
    table, engine = Speaker.into(store), store.engine
    table.time = datetime.now(UTC) - timedelta(days=7)
    table.play(CLEAN), table.play(SOFT_17)  # only the second still has its video
    table.time = None
    for _ in range(3):
        table.play(CLEAN)
    flagged, first, second, third = (each["round"] for each in queue.waiting(engine, "t1", 6)["next"])
    assert (flagged, {first, second, third}) == (2, {3, 4, 5})
    counts = []
    for number in (third, first, first, second):
        queue.review(engine, COMMAND_LINE, RoundId("t1", "j", number), RIGHT, 6)
        [figures] = accuracy.report(engine, accuracy.Question(table="t1"))
        counts.append((figures["reviews"]["reviewed"], figures["reviews"]["out_of_turn"]))
    assert counts == [(0, 1), (1, 1), (1, 1), (3, 0)]
    assert (figures["exact"]["share"], figures["exact"]["status"]) == (
        None,
        "open",
    )  # the finding is unchecked


@pytest.mark.parametrize(
    ("seen", "true", "is_exact"),
    [("8H 5S", "5S 8H", True), ("8? 8H", "8H 8S", True), ("8H ??", "8H", True), ("8H ??", "8H 5S", False),
     ("8H 5S", "8D 5S", False), ("8H 5?", "8D 5S", False), ("8H 8S", "8? 8D", False), ("TH", "KH", False)],
)  # fmt: skip
def test_what_counts_as_the_same_cards(seen, true, is_exact):
    report = {
        "dealer": seen.split(),
        "boxes": [],
        "findings": [{"code": "side_bet_prize", "severity": "notice"}],
    }
    assert compare(report, Label(dealer=true.split(), boxes=[])).is_exact is is_exact


def test_the_interval_is_wilsons():
    assert wilson(81 / 263, 263) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert wilson(0, 20) == pytest.approx((0, 0.1611), abs=1e-4)


@pytest.mark.parametrize(("flagged", "others"), [(0.5, 0.0), (0.1, 0.01), (0.02, 0.08)])
@pytest.mark.parametrize("reviewed", [(200, 300), (5, 2000)])
def test_the_interval_holds_the_true_share_19_times_in_20(flagged, others, reviewed):
    rng, kinds = random.Random(1), list(zip((200, 9800), reviewed, (flagged, others), strict=True))
    true, hits = sum(rounds * share for rounds, _, share in kinds) / 10_000, 0
    for _ in range(200):
        samples = [
            Sample(rounds, size, sum(rng.random() < share for _ in range(size)))
            for rounds, size, share in kinds
        ]
        found = estimate(samples, 10_000, 0.01)
        hits += found.low <= true <= found.high
    assert hits >= 184


def test_the_reviews_that_a_claim_needs_are_just_enough():
    def status(reviewed):
        return estimate([Sample(100, 100, 0), Sample(9900, reviewed, 0)], 10_000, 0.01)

    more = status(50).more_reviews
    assert (status(50 + more).status, status(48 + more).status, status(50).more_rounds) == (
        "holds",
        "open",
        0,
    )
    assert estimate([Sample(100, 100, 0)], 100, 0.01)[4:] == (281, 281)
    assert estimate([Sample(100, 100, 2)], 100, 0.01)[3:] == ("open", None, None)
