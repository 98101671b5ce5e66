import json
import time
from pathlib import Path
from shutil import copyfile, copytree

import psycopg
import time_machine

from benchmarks.harness.console import client, get
from pitwatch.hub.config import Site
from pitwatch.hub.evidence import ages, devices
from pitwatch.hub.evidence.queries import Evidence
from pitwatch.hub.server import Hub
from pitwatch.hub.storage.database import open_database
from pitwatch.records.bundle import verify_export

ROUND = "rounds/t1/bf9b947c5edd4ef193b0cbefdf810ead/1"


def test_the_database_and_evidence_kept_from_version_1_still_serve(mosquitto, tmp_path):
    """Never make these again: a change of schema needs a migration that carries them over."""
    kept = copytree(Path(__file__).with_name("kept-1"), tmp_path / "kept")
    with Hub(mosquitto.broker, kept / "hub.sqlite") as hub:
        api = client(hub, "surveillance")
        tables = {table["name"]: table["status"] for table in get(api, "tables")}
        assert tables == {"Blackjack 1": "silent", "Blackjack 2": "retired"}
        [found] = get(api, "rounds", cards="AS 6D", finding="dealer_stood_on_soft_17", status="confirmed")
        assert found["report"]["verdict"] == "error"
        remarks = get(api, f"{ROUND}/replay")["remarks"]
        assert [remark["text"] for remark in remarks] == ["Seen on the video.", "Box 1 was paid."]
        assert [read["card"] for read in get(api, f"{ROUND}/sealed")] == ["TS", "6D", "8H", "AS"]
        assert get(api, f"{ROUND}/evidence")["hold"]["reason"] == "A dispute."
        assert [line["action"] for line in get(api, "audit")][-2:] == ["retire table", "add login"]
        (tmp_path / "export.zip").write_bytes(api.get(f"{ROUND}/export").content)
    assert verify_export(tmp_path / "export.zip")[0].hub_key.startswith("4d842b6c")


def as_much_as(old, new):
    """What `new` says of the things that `old` speaks of. An answer may gain fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_much_as(old[key], new[key]) for key in old if key in new}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [as_much_as(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_a_floor_kept_from_version_1_answers_as_it_did_then(mosquitto, database, tmp_path):
    """Version 1 wrote both databases, and gave these answers from them."""
    kept, kind = (
        Path(__file__).with_name("kept-1-floor"),
        "sqlite" if isinstance(database, Path) else "postgresql",
    )
    if kind == "sqlite":
        copyfile(kept / "hub.sqlite", database)
    else:
        with psycopg.connect(database) as db:
            db.execute((kept / "hub.sql").read_bytes())
    with Hub(mosquitto.broker, database, site=Site(pits={"North": ["t1"]}, evidence=tmp_path)) as hub:
        api = client(hub, "surveillance")
        for path, status, then in map(json.loads, (kept / f"answers-{kind}.jsonl").read_bytes().splitlines()):
            now = api.get(path)
            assert (now.status_code, as_much_as(then, now.json())) == (status, then), path
        in_play = {"since": "2026-03-01T20:02:56Z", "before": "2026-03-01T20:02:57Z"}
        assert [each["round"] for each in get(api, "rounds", **in_play)] == [3]
        assert get(api, "session")["may_operate"]


def test_the_kept_table_keeps_its_key_and_its_evidence_ages_only_once_the_date_is_confirmed(tmp_path):
    kept = copytree(Path(__file__).with_name("kept-1"), tmp_path / "kept")
    engine, at = open_database(kept / "hub.sqlite"), ("t1", ROUND.split("/")[2], 1)
    evidence = Evidence(engine, kept / "evidence", lambda _: None)
    own = verify_export(evidence.export(*at))[0].key
    assert [devices.admit(engine, "t1", key) for key in ("0" * 64, own)] == [False, True]
    evidence.hold(*at, "Ana", held=False)
    statuses = []
    with time_machine.travel(time.time() + 400 * 86400):
        for _ in range(2):
            evidence.expire()
            statuses.append(evidence.status(*at))
            with engine.begin() as db:
                ages.confirm(db)
    engine.dispose()
    assert statuses == ["here", "expired"]
