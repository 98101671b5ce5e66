import json
from pathlib import Path

import pytest

from pitwatch.messaging.schemas import schemas
from pitwatch.messaging.topics import TOPICS, MalformedError, decode, encode

STARTED = {
    "version": 1, "table": "t1", "time": "2026-01-01T01:00:00+01:00", "id": "a", "journal": "j", "seq": 1,
    "type": "round_started", "round": 1,
}  # fmt: skip


def test_the_topics_and_which_are_retained():
    assert {name: topic.retained for name, topic in TOPICS.items()} == {
        "availability": True, "health": True, "state": True,
        "events": False, "alerts": False, "shadow": False, "commands": False,
    }  # fmt: skip


def test_the_published_schemas_are_current():
    folder = Path(__file__).parents[3] / "docs/schemas"
    published = {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}
    assert published == schemas(), "run: python -m pitwatch.messaging.schemas docs/schemas"


def test_times_become_utc_and_unknown_fields_are_ignored():
    message = decode("t1", "events", json.dumps(STARTED | {"new": 1}).encode())
    assert json.loads(encode(message)) == STARTED | {"time": "2026-01-01T00:00:00Z", "dealer_name": None}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "version"),
        ({"table": "t2"}, "names table t2"),
        ({"time": "2026-01-01T00:00:00"}, "timezone"),
        ({"time": "0001-01-01T00:00:00+05:00"}, "year"),
        ({"seq": 0}, "seq"),
        ({"seq": 2**70}, "seq"),
        ({"journal": "a/b"}, "journal"),
        ({"type": "finding"}, "finding"),
        ({"padding": "x" * 300_000}, "over the limit"),
    ],
)
def test_a_malformed_message_says_why(change, cause):
    with pytest.raises(MalformedError, match=cause):
        decode("t1", "events", json.dumps(STARTED | change).encode())


@pytest.mark.parametrize("topic", TOPICS)
@pytest.mark.parametrize("data", [b"", b"\xff\xfe", b"null", b"[" * 5000], ids=len)
def test_junk_is_malformed_on_every_topic(topic, data):
    with pytest.raises(MalformedError):
        decode("t1", topic, data)
