import json
import os
import signal
import socket
import subprocess

import httpx

from pitwatch.demo import PLAYERS, RULES, SEED
from pitwatch.simulator.simulation import Simulation, usual_errors


def test_the_first_round_is_a_stand_on_soft_17_in_half_a_minute():
    round_, scene = Simulation(RULES, SEED, PLAYERS, chips=True).next_round(next(usual_errors(RULES)))
    assert round_.error == "dealer_stood_on_soft_17"
    assert scene.end <= 30


def test_the_demo_serves_its_page_and_leaves_nothing_after_ctrl_c(command, tmp_path):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    env = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen([*command, "demo", "--json"], env=env, start_new_session=True, **pipes) as demo:
        try:
            page = httpx.get(json.loads(demo.stdout.readline())["url"], trust_env=False, timeout=60)
        finally:
            os.killpg(demo.pid, signal.SIGINT)  # as a terminal does, to the broker's process too
        _, notes = demo.communicate(timeout=60)
    assert "Error feed" in page.text
    assert (demo.returncode, list(tmp_path.glob("pitwatch*"))) == (0, []), notes
    assert "simulated" in notes


def test_a_port_in_use_gets_one_message(pitwatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = pitwatch("demo", "--port", taken.getsockname()[1])
    assert done.returncode == 2
    assert "Address already in use" in done.stderr
    assert "Traceback" not in done.stderr
