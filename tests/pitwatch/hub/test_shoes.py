"""Shoes, counting and decks at the hub, from the messages of simulated play."""

import random
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.harness.console import Speaker, client, get, staffed_hub
from benchmarks.harness.shoe_play import Player, Table, speak
from benchmarks.harness.waiting import wait_for
from benchmarks.shoes import TEN_VALUES
from pitwatch.hub.evidence.schema import reads
from pitwatch.hub.shoes import views
from pitwatch.hub.shoes.index import ShoeIndex
from pitwatch.hub.storage.store import Letter, Store
from pitwatch.messaging import payloads
from pitwatch.messaging.topics import encode
from table_state.rules import PROFILES

PLAYERS = {1: Player(), 2: Player(leaves_below=-0.5), 3: Player(slips=0.05), 4: Player(timid=True)}


@pytest.fixture
def hub(mosquitto, tmp_path):
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        yield hub


@pytest.fixture
def hub_on_each_database(mosquitto, database, tmp_path):
    with staffed_hub(mosquitto.broker, database, evidence=tmp_path / "evidence") as hub:
        yield hub


def speaker(hub, listener, **options):
    """A table that the hub knows, whose rounds go straight into its store."""
    Speaker.on(listener, **options).health()
    api = client(hub, "surveillance")
    wait_for(lambda: get(api, "tables"))
    return Speaker.into(Store(hub.evidence.engine, lambda _: options.get("game", "us-shoe")), **options), api


def test_a_shoe_gives_its_rounds_cards_depth_and_count(hub, listener):
    table, api = speaker(hub, listener)
    table.play("1:KS D:9D 1:QH D:?? D:show:QS")
    table.tell(payloads.ShoeShuffled)
    table.play("1:2S D:5D 1:3H D:?? 1:4C 1:KH D:show:6S D:6H")
    table.play("1:KS D:9D 1:6H D:?? 1:8C")
    shoe = get(api, "shoes/t1/j/3")
    assert (shoe["first"], shoe["last"], shoe["previous"], shoe["next"]) == (2, 3, 1, None)
    assert (shoe["start"], shoe["end"], shoe["dealt"], shoe["size"], shoe["unread"]) == (
        "marked",
        None,
        12,
        312,
        0,
    )
    assert [(each["running_count"], each["true_count"]) for each in shoe["rounds"]] == [(5, 0.85), (5, 0.86)]
    sixes = next(each for each in shoe["ranks"] if each["rank"] == "6")
    assert (sixes["seen"], sixes["expected"], sixes["never_shown"]) == (3, 0.85, None)
    assert [(each["first"], each["end"]) for each in get(api, "shoes")] == [(2, None), (1, "marked")]
    assert api.get("shoes/t1/j/4").status_code == 404
    assert "view shoe" in [line["action"] for line in get(api, "audit")]


def test_a_card_never_shown_is_counted_only_once_the_shoe_has_ended(hub, listener):
    table, api = speaker(hub, listener)
    now = datetime.now(UTC)
    drawn = [payloads.ShoeRead(time=now, at=0, card=card) for card in ("KS", "9D", "6H", "AC", "8C")]
    table.round = 1
    table.end(
        "1:KS D:9D 1:6H D:down:AC 1:8C", shoe_reads=[read.model_copy(update={"card": "??"}) for read in drawn]
    )
    with hub.evidence.engine.begin() as db:
        sealed = f"[{','.join(read.model_dump_json() for read in drawn)}]"
        db.execute(reads.insert(), {"table_id": "t1", "journal": "j", "round": 1, "reads": sealed})
    aces = get(api, "shoes/t1/j/1")["ranks"][0]
    assert (aces["seen"], aces["never_shown"]) == (0, None)
    table.tell(payloads.ShoeShuffled)
    shoe = get(api, "shoes/t1/j/1")
    assert (shoe["ranks"][0]["seen"], shoe["ranks"][0]["never_shown"]) == (0, 1)
    assert shoe["rounds"][0]["running_count"] == 0


def test_a_game_that_the_hub_does_not_know_gets_no_made_up_figures(hub, listener):
    table, api = speaker(hub, listener, game="High limit")
    table.game = "us-shoe"  # for the verdict alone
    table.play("1:KS D:9D 1:QH D:?? D:show:QS")
    table.tell(payloads.ShoeShuffled)
    shoe = get(api, "shoes/t1/j/1")
    assert (shoe["depth"], shoe["rounds"][0]["true_count"], shoe["ranks"][0]["expected"]) == (
        None,
        None,
        None,
    )
    assert get(api, "tables/t1/counting")["shoes_without_count"] == 1
    assert not get(api, "tables/t1/decks")["is_checked"]


def test_the_shoes_are_the_same_in_whatever_order_and_batches_the_messages_come(store, monkeypatch):
    monkeypatch.setattr("pitwatch.hub.shoes.index.BATCH", 7)
    store, said = Store(store.engine, lambda _: "us-shoe"), {}
    for name in ("in-order", "shuffled"):
        letters = said[name] = []
        table = Speaker(lambda topic, told, to=letters: to.append(Letter(topic, told, encode(told))), name)
        dealt = Table(random.Random(3), {box: Player() for box in range(1, 6)}, marks=0.6)
        speak(table, [played for _ in range(5) for played in dealt.shoe()], late_by=1)
    random.Random(0).shuffle(said["shuffled"])
    for letters in said.values():
        store.add(*letters)
    while not ShoeIndex(store.engine, PROFILES).catch_up():  # a new one each time, as after a restart
        pass
    found = [
        sorted((each["first"], each["last"], each["start"], each["end"]) for each in listed)
        for listed in (views.latest(store.engine, PROFILES, name, None, 50) for name in said)
    ]
    assert found[0] == found[1]
    assert len(found[0]) == 5


def test_a_counter_is_a_lead_and_short_decks_raise_one_notice(hub_on_each_database, listener):
    table, api = speaker(hub := hub_on_each_database, listener)
    dealt = Table(random.Random(2), PLAYERS, missing=TEN_VALUES)
    speak(table, [played for _ in range(14) for played in dealt.shoe()])
    assert len(get(api, "shoes/t1/j/30")["rounds"]) > 10
    counting = get(api, "tables/t1/counting")
    assert [(stay["box"], stay["is_lead"]) for stay in counting["stays"][:1]] == [(2, True)]
    assert "never a finding" in counting["caution"]
    assert (
        api.get("tables/t1/counting", params={"since": datetime.now(UTC) - timedelta(days=8)}).status_code
        == 422
    )

    [notice] = get(api, "deck-notices")
    assert notice["message"].startswith("Ten-values came up too seldom")
    assert (notice["against_dealer"], get(api, "alerts"), get(api, "tables/t1/decks")["shoes"]) == (
        False,
        [],
        13,
    )
    assert client(hub, "pit").post("tables/t1/decks").status_code == 204
    decks = get(api, "tables/t1/decks")
    assert (decks["shoes"], decks["changed"]["user"], len(get(api, "deck-notices"))) == (0, "pit", 1)
    outcome = f"deck-notices/{notice['key']}/outcome"
    assert [api.post(outcome, json={"text": "16 short."}).status_code for _ in range(2)] == [204, 404]
    assert get(api, "deck-notices") == []
    assert get(api, "tables/t1/decks")["notices"][0]["closed"] == {
        "user": "surveillance",
        "text": "16 short.",
    }
