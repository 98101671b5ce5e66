import itertools

import pytest
import sqlalchemy as sa

from benchmarks.harness.console import Speaker
from benchmarks.harness.scripted import SOFT_17
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.pit import incidents
from pitwatch.hub.pit.incidents import NotAnswerableError, RoundId
from pitwatch.hub.storage.database import rows, writing
from pitwatch.hub.storage.store import Letter
from pitwatch.messaging.payloads import Withdrawal
from pitwatch.messaging.topics import encode

BOSS = Actor("boss", "127.0.0.1")


def standing(store, table="t1"):
    found = map(incidents.as_json, rows(store.engine, incidents.select()))
    return [incident for incident in found if incident["table"] == table]


def answer(store, kind, overrule=False):
    incidents.answer(store.engine, BOSS, standing(store)[0]["key"], kind, "Seen.", overrule)


def test_the_feed_does_not_depend_on_the_order_of_arrival(store):
    for number, order in enumerate(itertools.permutations(range(4))):
        story = []
        table = Speaker(lambda _, message, story=story: story.append(message), f"t{number}")
        table.round = 1
        finding = table.alert(SOFT_17, replaces=table.alert(SOFT_17, "warning"))
        table.tell(Withdrawal, replaces=table.alert(SOFT_17, replaces=finding, box=3), reason="Misread.")
        for place in order:
            store.add(Letter("alerts", story[place], encode(story[place])))
        [one] = standing(store, table.table)
        assert (one["status"], one["withdrawal"], one["finding"]["box"]) == ("withdrawn", "Misread.", 3)
        assert one["time"] == story[1].time.isoformat()


def test_a_corrected_finding_is_one_entry_and_keeps_its_answer(store):
    table = Speaker.into(store, dealer="Ann")
    table.round = 1
    first = table.alert(SOFT_17, favoured=None)
    answer(store, "acknowledged")
    table.dealer = "Ben"
    table.alert(SOFT_17, replaces=first, favoured="player")
    [one] = standing(store)
    assert (one["review"], one["answer"]["user"]) == ("acknowledged", "boss")
    assert (one["finding"]["favoured"], one["dealer_name"]) == ("player", "Ann")


def test_an_answer_survives_the_late_arrival_of_earlier_alerts(store):
    story = []
    table = Speaker(lambda _, message: story.append(message))
    table.round = 1
    table.alert(SOFT_17, replaces=table.alert(SOFT_17, "warning"))
    store.add(Letter("alerts", story[1], encode(story[1])))
    answer(store, "confirmed")
    store.add(Letter("alerts", story[0], encode(story[0])))
    assert [one["review"] for one in standing(store)] == ["confirmed"]


def test_only_surveillance_reopens_a_decision_and_nothing_is_overwritten(store):
    Speaker.into(store).play(SOFT_17)
    for kind in ("acknowledged", "acknowledged", "passed"):
        answer(store, kind)
    for kind, overrule in [("dismissed", False), ("confirmed", False), ("acknowledged", True)]:
        with pytest.raises(NotAnswerableError, match="already been passed"):
            answer(store, kind, overrule)
    answer(store, "dismissed", overrule=True)
    story = ["acknowledged", "passed", "dismissed"]
    assert [each["kind"] for each in incidents.remarks_on(store.engine, RoundId("t1", "j", 1))] == story
    assert [line["action"] for line in audit_log.read(store.engine, 10)] == story[::-1]
    for table in ("audit", "remarks"):
        for change in (f"DELETE FROM {table}", f"UPDATE {table} SET time = time"):
            with pytest.raises(sa.exc.DBAPIError, match="only be added to"), writing(store.engine) as db:
                db.exec_driver_sql(change)


def test_a_warning_cannot_be_held_against_anyone(store):
    table = Speaker.into(store)
    table.round = 1
    table.alert(SOFT_17, "warning")
    with pytest.raises(NotAnswerableError):
        answer(store, "confirmed", overrule=True)
