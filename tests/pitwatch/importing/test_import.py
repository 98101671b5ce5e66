"""A recording goes into a running hub once, quietly, with its own times and its video."""

import shutil
from datetime import datetime

import pytest
from argon2 import PasswordHasher

from benchmarks.harness.console import client, get, staffed_hub
from benchmarks.harness.played import Game
from benchmarks.harness.waiting import wait_for
from pitwatch.hub.review import cases
from pitwatch.records.bundle import verify_export
from tests.fixtures.recordings import BEGAN, film, imported, time_shown
from vision.camera.sources import video_frames


@pytest.fixture
def hub(mosquitto, tmp_path, monkeypatch):
    monkeypatch.setattr("pitwatch.hub.access.accounts._hasher", PasswordHasher(1, 8, 1))
    with staffed_hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:
        yield hub


def bring(hub, path, game, **options):
    return imported(hub.evidence.engine, hub.evidence.folder, path, game, **options)


def path_of(found):
    return "rounds/{table}/{journal}/{round}".format_map(found)


def stop_at(moment):
    def on_frame(time):
        if time >= moment:
            raise KeyboardInterrupt

    return on_frame


def test_an_import_that_is_interrupted_repeated_or_replaced_doubles_nothing(hub, tmp_path, monkeypatch):
    game, eye = Game().clean().soft_17().clean("9S"), client(hub, "surveillance")
    (folder := tmp_path / "camera").mkdir()
    film(folder / "1.mp4", 0, 15), film(folder / "2.mp4", 15, game.time)

    def verdicts():
        return [(each["round"], each["report"]["verdict"]) for each in reversed(get(eye, "rounds"))]

    for moment, stored in ((4, 0), (17, 1), (19, 1)):  # in the middle of a round each time
        with pytest.raises(KeyboardInterrupt):
            bring(hub, folder, game, on_frame=stop_at(moment))
        assert len(verdicts()) == stored
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):  # stored, but not yet ticked off
        patch.setattr("pitwatch.records.outbox.Outbox.mark_delivered", lambda _, sent: [1 / 0 for _ in sent])
        bring(hub, folder, game)
    job, whole = bring(hub, folder, game), [(1, "clean"), (2, "error"), (3, "clean")]
    assert verdicts() == whole
    assert (
        bring(hub, folder, game).earlier
        and bring(hub, shutil.copy(folder / "2.mp4", tmp_path / "copy.mp4"), game).earlier
    )
    assert (verdicts(), list(hub.evidence.folder.glob(".import-*"))) == (whole, [])
    bring(hub, folder, game, replace=True)
    [figures] = get(eye, "accuracy", table=job.table)
    assert (verdicts(), figures["findings"], len(figures["recordings"])) == (
        whole,
        {"dealer_stood_on_soft_17": 1},
        1,
    )

    assert (
        get(eye, "alerts"),
        get(eye, "report", since=BEGAN.isoformat(), before="2026-03-02T00:00:00Z")["floor"]["rounds"],
    ) == ([], 0)
    assert wait_for(lambda: [(each["name"], each["status"]) for each in get(eye, "tables")]) == [
        ("Table 7 (recorded)", "shadow")
    ]


@pytest.mark.parametrize(
    ("name", "codec"), [("table.mp4", "libx264"), ("table.ts", "libx264"), ("table.avi", "ffv1")]
)
def test_a_round_has_the_games_own_time_and_a_clip_that_keeps_to_it(hub, tmp_path, name, codec):
    game, eye = Game().rest().clean(), client(hub, "surveillance")
    bring(hub, film(tmp_path / name, 0, game.time, codec), game)
    [found] = get(eye, "rounds")
    first, landed = found["moves"][0], next(look.time for look in game.said if look.type == "seen")
    assert (datetime.fromisoformat(first["time"]) - BEGAN).total_seconds() == pytest.approx(landed)
    (clip := tmp_path / "clip.mp4").write_bytes(eye.get(f"{path_of(found)}/clip").raise_for_status().content)
    frame = next(frame for frame in video_frames(clip) if frame.time >= first["at"] - 0.01)
    assert time_shown(frame.y) == pytest.approx(landed, abs=0.11 if codec == "libx264" else 0.35)
    assert verify_export(hub.evidence.export(found["table"], found["journal"], 1))[1].round == 1


def test_the_overlay_and_a_case_tell_nothing_of_a_card_that_stayed_face_down(hub, tmp_path):
    game, eye = Game().rest(), client(hub, "surveillance")
    game.first_deal("7D", "QH", b1="TS 6H")  # the shoe reads the hole card
    game.deal(1, "KC", read=None, rival="4", doubt=0.45)
    game.sweep()
    bring(hub, film(tmp_path / "table.mp4", 0, game.time), game)
    [found] = get(eye, "rounds")
    path = path_of(found)
    overlay = get(eye, f"{path}/overlay")
    assert [(card["owner"], card["card"]) for card in overlay["cards"]] == [
        ("Box 1", "TS"), ("Dealer", "7D"), ("Box 1", "6H"), ("Dealer", "??"), ("Box 1", "KC"),
    ]  # fmt: skip
    assert overlay["cards"][1]["outline"][0] == pytest.approx(
        [(750 - 31.5) / 1600, (250 + 44) / 1600], abs=1e-3
    )
    assert found["report"]["verdict"] == "unverified"
    assert any("sure of K♣ (Box 1)" in clue["text"] for clue in overlay["clues"])
    assert client(hub, "pit").get(f"{path}/overlay").status_code == 403

    eye.put(f"{path}/review", json={"label": found["report"]}).raise_for_status()
    case = cases.write_case(hub.evidence, *cases.reviewed(hub.evidence.engine, None), tmp_path)
    told = [eye.get(f"{path}/{route}").text for route in ("overlay", "review", "replay")]
    told += [(case / name).read_text() for name in ("truth.json", "labels.jsonl")]
    assert all("7D" in text and "QH" not in text for text in told)
    assert {file.suffix for file in case.iterdir()} == {".json", ".jsonl", ".toml", ".mp4", ".png"}
