import subprocess
import sys

import pytest

from benchmarks.harness.broker import free_port
from vision.camera.addresses import escaped, shown


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("rtsp://admin:s3cret@10.0.0.5:554/stream1", "rtsp://10.0.0.5:554"),
        ("rtsp://10.0.0.5/user=admin&password=s3cret&channel=1", "rtsp://10.0.0.5"),
        ("rtsp://10.0.0.5:554/live?password=P@s3cret", "rtsp://10.0.0.5:554"),
        ("rtsp://cam7.floor?password=P@s3cret", "rtsp://cam7.floor"),
        ("RTSPS://admin:P@s3#cret@[fd00::5]:322/a", "RTSPS://[fd00::5]:322"),
        ("rtsp://admin:1234#5@cam7:554/a", "rtsp://cam7:554"),
        ("rtsp://admin:1234/5@cam7/a", "rtsp://admin"),
        ("rtsp://admin:P@s3/cret@cam7/a", "rtsp://(address hidden)"),
        ("rtsp://admin:s3?cret@cam7/a", "rtsp://(address hidden)"),
        ("rtsp://admin:s3cret", "rtsp://(address hidden)"),
        ("/etc/pitwatch/rtsp:/admin:s3cret@cam7/a", "rtsp://cam7"),
        ("admin:s3cret@10.0.0.5/a", "(address hidden)"),
        ("admin:s3:/cret@10.0.0.5/a", "(address hidden)"),
        ("10.0.0.5/user=admin&password=s3cret", "(address hidden)"),
        ("/dev/v4l/by-path/pci-0000:00:14.0-usb-0:1:1.0", "/dev/v4l/by-path/pci-0000:00:14.0-usb-0:1:1.0"),
        ("films/12:00 café.mp4", "films/12:00 café.mp4"),
        (0, "0"),
    ],
)
def test_at_most_the_scheme_host_and_port_are_shown(source, said):
    assert shown(source) == said


def test_a_raw_hash_in_a_password_is_escaped():
    assert escaped("rtsp://admin:a#b@cam7/x#y") == "rtsp://admin:a%23b@cam7/x#y"


@pytest.mark.parametrize(
    ("command", "camera"),
    [
        ("doctor", 'camera.source = "ADDRESS"'),
        ("run", 'camera.source = "ADDRESS"'),
        ("calibrate", 'camera.source = "ADDRESS"'),
        ("run", 'camera = "rtsp://a:s3cret@cam7"'),
    ],
)
def test_no_command_says_the_password_nor_does_ffmpeg(tmp_path, command, camera):
    from pitwatch.simulator.tables import LAYOUT_TOML

    port = free_port()
    camera = camera.replace("ADDRESS", f"rtsp://a:s3cret#1@127.0.0.1:{port}/password=s3cret?p=P@s3cret")
    (tmp_path / "layout.toml").write_text(LAYOUT_TOML)
    (tmp_path / "table.toml").write_text(
        f'version = 1\ntable = "t1"\nrules = "us-shoe"\nlayout = "layout.toml"\n{camera}\n'
        f"broker.port = {free_port()}\nmonitor.port = {free_port()}\nstorage.reserve_gb = 0.001\n"
    )
    line = [sys.executable, "-c", "from pitwatch.cli import main; main()", command, tmp_path / "table.toml"]
    done = subprocess.run(line, capture_output=True, text=True, timeout=120)
    said = done.stdout + done.stderr
    assert done.returncode and "s3cret" not in said
    assert f"rtsp://127.0.0.1:{port}" in said or "line 5: camera" in said
    assert not any(b"s3cret" in path.read_bytes() for path in tmp_path.glob("t1.*") if path.is_file())
