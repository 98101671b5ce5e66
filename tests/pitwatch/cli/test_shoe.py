import json
import signal
import subprocess
from contextlib import contextmanager

import pytest

from benchmarks.harness.cable import Cable
from pitwatch.shoes import load_codes
from table_state.cards import DECK


@contextmanager
def running(command, *arguments):
    line = [*command, "shoe", *map(str, arguments)]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


@pytest.fixture
def cable(tmp_path):
    cable = Cable(tmp_path / "shoe")
    yield cable
    cable.unplug()


def test_decode_prints_a_line_a_message(pitwatch, tmp_path):
    (tmp_path / "capture").write_bytes(b"[Game]<Card:10S> <W0x01>")
    done = pitwatch("shoe", "decode", tmp_path / "capture", "--protocol", "bee-tek", "--json")
    assert list(map(json.loads, done.stdout.splitlines())) == [
        {"type": "card", "card": "TS"},
        {"type": "warning", "text": "W0x01"},
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["decode", "gone\x1b[2J"], "gone\\x1b[2J: cannot read it: No such file or directory"),
        (["decode", "x", "--protocol", "morse"], "'morse' is not a shoe protocol"),
        (["watch", "gone"], "gone: no such port"),
    ],
)
def test_bad_input_gets_one_message(pitwatch, tmp_path, arguments, message):
    done = pitwatch("shoe", *arguments, cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_closed_pipe_is_quiet(command, tmp_path):
    (tmp_path / "capture").write_bytes(b"<Card:AS>" * 100_000)
    with running(command, "decode", tmp_path / "capture") as process:
        assert process.stdout.readline() == "card AS\n"
        process.stdout.close()
        assert process.stderr.read() == ""


def test_watch_shows_cards_until_ctrl_c(command, cable):
    with running(command, "watch", cable.link) as process:
        assert "Listening" in process.stderr.readline()
        cable.send(b"<Card:QH>")
        assert process.stdout.readline() == "card QH\n"
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read().strip(), process.wait(10)) == ("", 130)


def test_learn_asks_for_each_card_and_ignores_a_second_scan(command, cable, tmp_path):
    with running(command, "learn", cable.link, tmp_path / "deck.txt") as process:
        assert any("Listening" in line for line in process.stderr)
        cable.send(b"".join(b"tag%d\r\n" % number for number in [0, *range(52)]))
        assert "That was the A♠. Scan the 2♠" in process.communicate(timeout=30)[1]
    assert load_codes(tmp_path / "deck.txt") == {f"TAG{number}": card for number, card in enumerate(DECK)}
