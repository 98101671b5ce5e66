"""An RTSP camera's own stream, from a small server on loopback into segments."""

import base64
import re
import socket
import struct
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from fractions import Fraction
from itertools import pairwise

import av
import numpy as np

from benchmarks.harness.broker import free_port
from benchmarks.harness.scripted import running, table_config
from benchmarks.harness.waiting import wait_for
from pitwatch.messaging.settings import Broker
from pitwatch.records.archive import Archive, media
from pitwatch.records.journal import Journal
from pitwatch.station.config import CameraConfig
from pitwatch.video.recorder import Recorder
from pitwatch.video.segments import pictures
from vision.camera.frames import Coded, Frame


def compressed(count, keys_every=10):
    """The stream's description, each picture's units, and each picture as it decodes."""
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width, encoder.height, encoder.pix_fmt, encoder.time_base = 160, 90, "yuv420p", Fraction(1, 25)
    encoder.options = {"tune": "zerolatency", "g": str(keys_every), "threads": "1", "sc_threshold": "0"}
    noise = np.random.default_rng(0).integers(0, 256, (count, 135, 160), np.uint8)
    packets = [
        each for image in noise for each in encoder.encode(av.VideoFrame.from_ndarray(image, "yuv420p"))
    ]
    units = [re.split(b"\0?\0\0\1", bytes(packet))[1:] for packet in packets]
    decoded = [frame.to_ndarray().tobytes() for packet in packets for frame in decoder.decode(packet)]
    return units[0][:2], [[unit for unit in each if unit[0] & 31 in (1, 5)] for each in units], decoded


def serve(server, description, units):
    """Like many cameras, it describes its stream only once."""
    sets = b",".join(map(base64.b64encode, description)).decode()
    sdp = "v=0\r\ns=felt\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\n"
    sdp += f"a=fmtp:96 packetization-mode=1;sprop-parameter-sets={sets}\r\na=control:one\r\n"
    with suppress(OSError), server.accept()[0] as line:
        request = ""
        while not request.startswith("PLAY"):
            request = line.recv(4096).decode()
            body, number = sdp * request.startswith("DESCRIBE"), re.search(r"CSeq: (\d+)", request)[1]
            head = f"RTSP/1.0 200 OK\r\nCSeq: {number}\r\nSession: 1\r\nContent-Length: {len(body)}\r\n"
            head += "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n" * request.startswith("SETUP")
            line.sendall(f"{head}\r\n{body}".encode())
        for tick in range(5000):
            [unit] = units[tick % len(units)]
            line.sendall(struct.pack(">cBHBBHII", b"$", 0, len(unit) + 12, 128, 224, tick, tick * 3600, 1))
            for start in range(0, len(unit), 4096):
                line.sendall(unit[start : start + 4096])
            time.sleep(0.04)


def test_segments_hold_the_very_pictures_that_the_camera_sent(tmp_path, monkeypatch):
    monkeypatch.setattr("pitwatch.video.recorder.SEGMENT", 0.5)
    description, units, decoded = compressed(20)
    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=(server, description, units), daemon=True).start()
        camera = CameraConfig(source=f"rtsp://127.0.0.1:{server.getsockname()[1]}/felt")
        with running(config := table_config(tmp_path, Broker(port=free_port()), camera=camera)):
            wait_for(lambda: len(list(tmp_path.glob("*.video/*.ts"))) >= 3)
    with Archive(config.journal) as archive:
        segment = [media(row) for row in archive.rows("video")][2]  # the first may predate a key frame
        kept = list(pictures(archive.video / segment.file))
    places = [decoded.index(picture.to_ndarray().tobytes()) for _, picture in kept]
    assert len(places) >= 10 and places == [(places[0] + step) % 20 for step in range(len(places))]
    assert abs(segment.start + kept[-1][0] - segment.end) < 0.01


def test_a_cut_does_not_wait_for_a_distant_key_frame_and_loses_no_video(tmp_path):
    description, units, _ = compressed(300, keys_every=250)
    image = np.zeros((90, 160, 3), np.uint8)
    with Journal(tmp_path / "t1.journal", "t1") as journal:
        with Recorder(journal, 1, lambda _: datetime.now(UTC), 0) as recorder:
            for number, picture in enumerate(units):
                is_key = number % 250 == 0
                data = b"".join(b"\0\0\1" + unit for unit in description * is_key + picture)
                recorder.add_packet(Coded(number / 10, "h264", data, is_key))
                recorder.add_frame(Frame.from_bgr(number / 10, image))
                if number == 50:
                    recorder.cut()
                while not recorder._jobs.empty():  # as a camera's pace would allow
                    time.sleep(0.001)
        segments = [media(row) for row in journal.rows("video")]
    assert 5 <= segments[0].end < 10 and segments[-1].start == 25
    assert all(after.start - before.end < 1 for before, after in pairwise(segments))
