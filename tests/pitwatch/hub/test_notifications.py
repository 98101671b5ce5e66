"""Through Apprise to a web server and a mail server of the tests' own, on loopback."""

import json
import subprocess
import sys
import threading
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from aiosmtpd.controller import Controller
from playwright.sync_api import expect

from benchmarks.harness.broker import free_port
from benchmarks.harness.console import Speaker, client, get, sign_in, staffed_hub
from benchmarks.harness.scripted import SOFT_17
from benchmarks.harness.waiting import wait_for
from pitwatch.errors import InputError

SOON = {"escalate_after": 0.01, "notify_blind_after": 0.3}


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    for name in ("LOOK_EVERY", "PAUSE"):
        monkeypatch.setattr(f"pitwatch.hub.notifications.notifier.{name}", 0.05)
    monkeypatch.setattr("pitwatch.hub.pit.floor.SILENT_AFTER", 3600)
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def hook():
    """`lines` are those that it has accepted. It answers with `status`."""
    hook = SimpleNamespace(lines=[], status=200)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body, status = json.loads(self.rfile.read(int(self.headers["Content-Length"]))), hook.status
            hook.lines += body["message"].splitlines() if status == 200 else []
            self.send_response(status)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        hook.url = f"json://127.0.0.1:{server.server_port}/"
        threading.Thread(target=server.serve_forever, args=(0.05,)).start()
        yield hook
        server.shutdown()


def test_an_escalation_is_mailed_without_a_card_or_a_dealer(mosquitto, listener, tmp_path):
    letters = []

    class Inbox:
        async def handle_DATA(self, _server, _session, envelope):
            letters.append(message_from_bytes(envelope.content, policy=policy.default))
            return "250 OK"

    server = Controller(Inbox(), "127.0.0.1", free_port(), server_hostname="localhost", ready_timeout=60)
    server.start()
    (tmp_path / "url").write_text(
        f"mailto://127.0.0.1:{server.port}?from=hub@casino.example&to=boss@casino.example\r\n"
    )
    try:
        recipient = {"url_file": tmp_path / "url", "events": ["escalation"]}
        with staffed_hub(
            mosquitto.broker, tmp_path / "db", notify=[recipient], time_zone="Asia/Tokyo", **SOON
        ):
            Speaker.on(listener, dealer="Ann").play(SOFT_17, message="The shoe read the QH.", card="QH")
            [letter] = wait_for(lambda: letters)
    finally:
        server.stop()
    text = letter["Subject"] + letter.get_body(("plain",)).get_content()
    assert (
        "t1 has a finding that nobody has answered: dealer stood on soft 17, round 1" in text
        and "JST" in text
    )
    assert not any(secret in text for secret in ("QH", "6D", "♠", "Ann"))


def test_each_trouble_is_told_once_even_across_a_restart(mosquitto, listener, database, hook):
    site = {"notify": [{"url": hook.url, "pits": ["North"]}], "pits": {"North": ["n*"], "South": ["s*"]}}
    north, shut, south = (Speaker.on(listener, table) for table in ("n1", "n2", "s1"))
    with staffed_hub(mosquitto.broker, database, **site, notify_blind_after=3600) as hub:
        api = client(hub, "pit")
        shut.health()
        wait_for(lambda: get(api, "tables"))
        api.put("tables/n2/closed", json={"closed": True}).raise_for_status()
    with staffed_hub(mosquitto.broker, database, **site, **SOON) as hub:
        for table in (shut, south, north):
            table.health(camera="The lens is covered.")
        wait_for(lambda: hook.lines)
        assert hook.lines[0].startswith("n1 (North) is not being watched: its")
        north.play(SOFT_17)
        wait_for(lambda: len(get(client(hub, "surveillance"), "audit", action="notify")) == 2)
    with staffed_hub(mosquitto.broker, database, **site, **SOON):
        north.health()
        wait_for(lambda: len(hook.lines) >= 3)
        mosquitto.stop()
        wait_for(lambda: len(hook.lines) >= 4)
    assert "nobody has answered" in hook.lines[1]
    assert hook.lines[2:] == [
        "n1 (North) is being watched again.",
        "No table is being heard: the hub has lost its broker or its database.",
    ]


def test_a_notification_that_fails_is_shown_and_tried_again(mosquitto, listener, tmp_path, hook, page):
    hook.status = 503
    with staffed_hub(mosquitto.broker, tmp_path / "db", notify=[{"url": hook.url}], **SOON) as hub:
        sign_in(page, hub, "display")
        listener.publish("pitwatch/t1/availability", b"offline")
        expect(page.get_by_text("Notifications are not reaching recipient 1")).to_be_visible()
        hook.status = 200
        expect(page.locator("#undelivered")).to_be_hidden()
    assert hook.lines == ["t1 is not being watched: its station has lost power or network."]


def test_a_bad_url_stops_the_start_and_is_not_repeated(mosquitto, tmp_path, caplog):
    with (
        pytest.raises(InputError, match=r"^notify\[1\]: Apprise cannot use this URL$"),
        staffed_hub(mosquitto.broker, tmp_path / "db", notify=[{"url": "nonsense://me:hunter2@127.0.0.1"}]),
    ):
        pass
    assert "hunter2" not in caplog.text


def test_neither_a_station_nor_a_hub_that_notifies_nobody_needs_apprise():
    imports = "pitwatch.cli, pitwatch.station.live, pitwatch.hub.server"
    subprocess.run(
        [sys.executable, "-c", f"import sys; sys.modules['apprise'] = None; import {imports}"], check=True
    )
