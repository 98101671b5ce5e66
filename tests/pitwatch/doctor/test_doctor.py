"""A well table, and then one thing broken at a time."""

import json
import shutil
import socket
import time
from collections import namedtuple
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import cv2
import numpy as np
import pytest

from benchmarks.harness.broker import free_port
from benchmarks.harness.cable import Cable
from benchmarks.harness.scripted import running
from benchmarks.harness.waiting import wait_for
from calibration.thumbnail import pack, shrink
from pitwatch.doctor import links, machine, sight
from pitwatch.doctor.examination import examine
from pitwatch.layouts import save_layout
from pitwatch.messaging import connection
from pitwatch.records.journal import Journal
from pitwatch.station.config import ShoeConfig, load_config, load_draft
from tests.calibration.scenes import SPREAD, View
from tests.fixtures.site import Site, edit, use_camera
from vision.camera.frames import Frame

VIEW = View()
DEALT = VIEW.picture(cards=SPREAD)
NAMES = [
    "station",
    "camera",
    "pixels",
    "focus",
    "calibration",
    "shoe",
    "broker",
    "hub",
    "clock",
    "disk",
    "model",
]


class Webcam:
    """Stands in for OpenCV's capture device."""

    picture, opened = DEALT, 0

    def isOpened(self):
        self.opened += 1
        return self.picture is not None

    def read(self):
        time.sleep(0.02)
        return True, self.picture

    def set(self, *_): ...
    def release(self): ...


@pytest.fixture(scope="module")
def enrolled(tmp_path_factory, pitwatch):
    folder = tmp_path_factory.mktemp("floor")
    with Site(folder / "hub", pitwatch) as site, site.hub():
        settings = site.enrol("t1", folder / "t1", "--shoe", "bee-tek")
        reference = pack(shrink(Frame.from_bgr(0, VIEW.picture()).y))
        save_layout(folder / "t1/layout.toml", replace(VIEW.layout(), reference=reference))
        use_camera(settings, "0")
        edit(settings, ("/dev/pitwatch/shoe", "shoe"), ("[storage]", "[storage]\nmax_video_gb = 0.1"))
        yield folder / "t1"


@pytest.fixture
def webcam(monkeypatch):
    webcam = Webcam()
    monkeypatch.setattr(cv2, "VideoCapture", lambda _: webcam)
    return webcam


@pytest.fixture
def table(enrolled, tmp_path, webcam, monkeypatch):
    folder = shutil.copytree(enrolled, tmp_path / "t1")
    monkeypatch.setattr(sight, "_LOOK", 0.1)
    monkeypatch.setattr(links, "_LISTEN", 0)
    monkeypatch.setattr(sight, "LEAST_RATE", 0)  # which is the test machine's to decide
    monkeypatch.setattr(machine, "_is_synchronised", lambda: True)
    cable = Cable(folder / "shoe")
    yield folder / "table.toml"
    cable.unplug()


def troubles(settings):
    checks = dict(examine(load_draft(settings)))
    assert list(checks) == NAMES
    found = {name: check for name, check in checks.items() if check.level in ("warn", "bad")}
    assert all(check.remedy for check in found.values())
    return {name: f"{check.level}: {check.fact} {check.remedy}" for name, check in found.items()}


def only(settings, name):
    found = troubles(settings)
    assert list(found) == [name], found
    return found[name]


def test_a_well_table_passes_and_is_left_as_it_was(table):
    before = sorted(table.parent.rglob("*"))
    assert [check.level for _, check in examine(load_draft(table))] == ["todo"] + ["good"] * 10
    assert sorted(table.parent.rglob("*")) == before


@pytest.mark.parametrize(
    ("picture", "name", "words"),
    [
        (lambda: None, "camera", "bad: camera 0: cannot open"),
        (lambda: DEALT // 20, "camera", "Light the table"),
        (lambda: np.roll(DEALT, 40, axis=1), "calibration", "bad: The camera has moved"),
        (lambda: DEALT[:, :1440], "calibration", "another shape"),
        (
            lambda: cv2.resize(DEALT, (1120, 630), interpolation=cv2.INTER_AREA),
            "pixels",
            "bad: Cards are too small",
        ),
        (lambda: cv2.GaussianBlur(DEALT, (0, 0), 2), "focus", "Focus on the felt"),
    ],
)
def test_a_poor_picture(table, webcam, picture, name, words):
    webcam.picture = picture()
    assert words in only(table, name)


@pytest.mark.parametrize(
    ("old", "new", "name", "words"),
    [
        ('"layout.toml"', '"none.toml"', "calibration", "pitwatch calibrate"),
        ('"shoe"', '"none"', "shoe", "no such port"),
        ('"bee-tek"', '"lines"\ncodes = "none.txt"', "shoe", "shoe learn"),
        ("t1.broker-password", "t1.hub-password", "broker", "--replace"),
        ('table = "t1"', 'table = "t1"\nmodels = "none"', "model", "no such model"),
        ('prefix = "pitwatch"', 'prefix = "other"', "broker", "access list"),
        ('tls = true\nca_file = "ca.pem"', "tls = true", "broker", "`ca_file`"),
        ("t1.hub-password", "t1.broker-password", "hub", "refuses this table's login"),
        ("https://localhost:", "https://localhost:1#", "hub", "cannot be reached"),
        ("records/t1.journal", "table.toml/t1.journal", "disk", "cannot write"),
        ("max_video_gb = 0.1", "max_video_gb = 1e6", "disk", "warn: "),
    ],
)
def test_a_wrong_setting(table, old, new, name, words):
    edit(table, (old, new.replace(":1#", f":{free_port()}#")))
    assert words in only(table, name)


def test_a_second_device_with_this_id_and_a_broker_that_retains_nothing(mosquitto, monkeypatch):
    monkeypatch.setattr(connection, "RETRIES", (0.05, 0.05))
    with connection.Connection(mosquitto.broker, "pitwatch-table-t1", {("t1", "commands"): 1}) as other:
        assert other.ready.wait(30)
        monkeypatch.setattr(links, "_try_publishing", lambda *_: wait_for(lambda: other.connects > 2) and "")
        monkeypatch.setattr(links, "_LISTEN", 0)
        assert "a second device" in links.broker_check(mosquitto.broker, "t1").fact
    monkeypatch.undo()
    monkeypatch.setattr(links, "_LISTEN", 0)
    mosquitto.restart("retain_available false")
    check = links.broker_check(mosquitto.broker, "t1")
    assert "retained messages turned off" in check.fact and "allow retained" in check.remedy


def test_a_serial_server_whose_port_is_in_use(monkeypatch):
    def turn_away(_):
        for _ in range(2):  # the second call shows that the first answer has been taken in
            with server.accept()[0] as link:
                link.sendall(b"Port already in use\r\n")

    monkeypatch.setattr(links, "sleep", turn_away)
    with socket.create_server(("127.0.0.1", 0)) as server:
        shoe = ShoeConfig(port=f"socket://127.0.0.1:{server.getsockname()[1]}", protocol="lines")
        check = links.shoe_check(shoe)
    assert check.level == "bad" and "in use" in check.fact


def test_a_full_disk_and_a_lost_key(table, monkeypatch):
    config = load_draft(table)
    with monkeypatch.context() as full:
        full.setattr(shutil, "disk_usage", lambda _: namedtuple("Usage", "free")(10**8))
        assert "no room for video" in machine.disk_check(config).fact
    with Journal(config.journal, "t1"):
        (table.parent / "records/t1.journal.key").unlink()
    assert "not this journal's key" in machine.disk_check(config).fact


@pytest.mark.parametrize(
    ("shift", "name", "words"),
    [(timedelta(minutes=-5), "clock", "behind the hub's"), (timedelta(days=800), "hub", "certificate ends")],
)
def test_a_wrong_clock_and_an_old_certificate(table, monkeypatch, shift, name, words):
    class Shifted(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(UTC) + shift

    monkeypatch.setattr(links, "datetime", Shifted)
    assert words in troubles(table)[name]


def test_a_running_station_is_asked_and_not_disturbed(table, webcam, caplog):
    with running(load_config(table)):
        wait_for(lambda: not troubles(table))
        edit(table, ("[monitor]\nport = ", f"[monitor]\nport = {free_port()} # "))
        assert "does not answer" in only(table, "station")
    assert webcam.opened == 1 and not caplog.messages


def test_loading_the_reader_starts_no_telemetry(table, pitwatch, tmp_path):
    """ONNX Runtime's leaves a device id in the home folder. With bad settings nothing else is done."""
    (home := tmp_path / "home").mkdir()
    done = pitwatch("doctor", table.with_name("none.toml"), env={"HOME": str(home)})
    assert done.returncode == 2 and not list(home.iterdir())


def test_the_command_reports_every_check_and_exits_with_1(table, pitwatch):
    use_camera(table, "none.mp4")
    done = pitwatch("doctor", table, "--json")
    checks = {line["check"]: line for line in map(json.loads, done.stdout.splitlines())}
    assert (done.returncode, list(checks), done.stderr) == (1, NAMES, "Failed: camera.\n")
    assert [checks[name]["status"] for name in ("camera", "focus", "broker")] == ["failed", "skipped", "ok"]
    assert pitwatch("doctor", table.with_name("layout.toml")).returncode == 2
