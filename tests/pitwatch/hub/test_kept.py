from pathlib import Path
from shutil import copytree

from benchmarks.harness.console import client, get
from pitwatch.hub.server import Hub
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
