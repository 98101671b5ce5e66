"""A station on a real RTSP stream: H.264 published to a MediaMTX on loopback."""

import json
import subprocess
import threading
from contextlib import ExitStack, closing, contextmanager

import av
import numpy as np

from benchmarks.harness.broker import free_port, is_listening, program
from benchmarks.harness.scripted import Script, running, table_config
from benchmarks.harness.waiting import wait_for
from pitwatch.calibrate.source import Source
from pitwatch.station.config import CameraConfig
from table_state.observations import Sensor

OTHER_LISTENERS = ("rtmp", "hls", "webrtc", "srt", "api", "metrics", "pprof", "playback")


@contextmanager
def mediamtx(folder, port):
    settings = dict.fromkeys(OTHER_LISTENERS, False) | {
        "rtspAddress": f"127.0.0.1:{port}",
        "rtspTransports": ["tcp"],
        "paths": {"table": {}},
    }
    (folder / "mediamtx.yml").write_text(json.dumps(settings))  # JSON is YAML
    line = [program("mediamtx"), "mediamtx.yml"]
    with (folder / "mediamtx.log").open("w") as log, subprocess.Popen(line, cwd=folder, stdout=log) as server:
        try:
            wait_for(lambda: is_listening(port) or server.poll() is not None)
            assert server.poll() is None, (folder / "mediamtx.log").read_text()
            yield
        finally:
            server.kill()  # as a power cut would, with no goodbye


@contextmanager
def camera(address, grey):
    """Publishes a picture of one shade until the server goes away."""
    publishing, stopping = threading.Event(), threading.Event()

    def publish():
        options = {"preset": "ultrafast", "tune": "zerolatency", "g": "5"}
        try:
            with av.open(address, "w", "rtsp", options={"rtsp_transport": "tcp"}) as feed:
                stream = feed.add_stream("libx264", 10, options, width=640, height=360)
                while not stopping.wait(0.1):
                    picture = av.VideoFrame.from_ndarray(np.full((360, 640, 3), grey, np.uint8), "bgr24")
                    feed.mux(stream.encode(picture))
                    publishing.set()
        except av.FFmpegError:
            return

    thread = threading.Thread(target=publish)
    thread.start()
    try:
        wait_for(publishing.is_set)
        yield
    finally:
        stopping.set()
        thread.join()


def test_a_station_watches_a_stream_through_its_servers_restart(tmp_path, mosquitto, listener, monkeypatch):
    port = free_port()
    address = f"rtsp://127.0.0.1:{port}/table"
    config = table_config(tmp_path, mosquitto.broker, camera=CameraConfig(source=address))
    frames = []
    monkeypatch.setattr(Script, "see", lambda _, frame: frames.append(frame) or [])

    def times(grey):
        return [frame.time for frame in list(frames) if abs(frame.region(0, 0, 8, 8).mean() - grey) < 5]

    def camera_is(status):
        return [health["camera"]["status"] for health in listener.on("health")][-1:] == [status]

    with ExitStack() as first:
        first.enter_context(mediamtx(tmp_path, port))
        with camera(address, 80), running(config) as script:
            wait_for(lambda: len(times(80)) >= 10 and camera_is("ok"))
            first.close()
            wait_for(lambda: camera_is("fault"))
            with mediamtx(tmp_path, port), camera(address, 180):
                wait_for(lambda: len(times(180)) >= 10 and camera_is("ok"))
                story = [each for each in list(script.observed) if isinstance(each, Sensor)]

    assert [news.ok for news in story] == [True, False, True]
    assert f"rtsp://127.0.0.1:{port}: " in story[1].reason
    assert story[1].time <= times(80)[-1] < story[2].time <= times(180)[0]  # the gap covers the outage
    listeners = [line for line in (tmp_path / "mediamtx.log").read_text().splitlines() if "listener" in line]
    assert len(listeners) == 1 and f"127.0.0.1:{port}" in listeners[0]


def test_calibration_keeps_its_last_picture_until_the_stream_is_back(tmp_path):
    port = free_port()
    address = f"rtsp://127.0.0.1:{port}/table"
    with mediamtx(tmp_path, port), camera(address, 80):
        source = Source(address, (640, 360))
    with closing(source):
        wait_for(lambda: source.advance() or source.fault)
        assert source.frame.y.mean() < 100
        with mediamtx(tmp_path, port), camera(address, 180):
            wait_for(lambda: source.advance() or not source.fault)
            assert source.frame.y.mean() > 150
