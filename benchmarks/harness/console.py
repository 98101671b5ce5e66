"""Staff to use a hub, and tables that are nothing but their messages."""

from collections import Counter
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache

import httpx

from pitwatch.hub.access.accounts import RIGHTS, Accounts
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.config import Site
from pitwatch.hub.server import Hub
from pitwatch.hub.storage.database import open_database
from pitwatch.hub.storage.store import Letter
from pitwatch.messaging import payloads
from pitwatch.messaging.topics import encode
from table_state.notation import parse_round
from table_state.public import public_view
from table_state.referee import judge
from table_state.rules import PROFILES

PASSWORD = "correct horse"
OK = payloads.Condition(status="ok")


@contextmanager
def staffed_hub(broker, database, port=0, **site):
    """A hub with a login for each role, named after it."""
    engine = open_database(database)
    if not (accounts := Accounts(engine)).all():
        for role in RIGHTS:
            accounts.add(Actor("test", ""), role, role, PASSWORD)
    engine.dispose()
    with Hub(broker, database, port=port, site=Site(**site)) as hub:
        yield hub


def client(hub, name=None, password=PASSWORD, verify=False):
    """A client of the API, signed in if it is given a name. Without TLS there is nothing to `verify`."""
    limits = httpx.Limits(max_keepalive_connections=0)  # so that it need not be closed
    api = httpx.Client(
        base_url=f"{hub.url}api/v1/", trust_env=False, timeout=60, limits=limits, verify=verify
    )
    if name:
        session = api.post("session", json={"name": name, "password": password}).raise_for_status()
        api.headers["X-CSRF-Token"] = session.json()["csrf"]
    return api


def get(api, path, **query):
    return api.get(path, params=query).raise_for_status().json()


def sign_in(page, hub, name):
    page.goto(hub.url)
    page.get_by_label("Name").fill(name)
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.locator("#pit-page").wait_for()
    return page


@cache
def verdict_on(line, game):
    return judge(parse_round(line), PROFILES[game])


@cache
def felt(line):
    return public_view(parse_round(line)).as_json()


class Speaker:
    """Says what a station would. `send(topic, message)` takes each message."""

    def __init__(self, send, table="t1", name=None, dealer=None, game="us-shoe"):
        self.send, self.table, self.name, self.dealer, self.game = send, table, name or table, dealer, game
        self.seqs, self.round, self.time = Counter(), 0, None
        self.answers = None  # a list, for a table that answers commands

    @classmethod
    def on(cls, listener, *arguments, **options):
        def publish(topic, message):
            listener.publish(f"pitwatch/{message.table}/{topic}", encode(message))

        return cls(publish, *arguments, **options)

    @classmethod
    def into(cls, store, *arguments, **options):
        return cls(
            lambda topic, message: store.add(Letter(topic, message, encode(message))), *arguments, **options
        )

    def health(self, **faults):
        parts = dict.fromkeys(("camera", "shoe", "recorder", "calibration", "delivery"), OK)
        parts |= {part: payloads.Condition(status="fault", reason=why) for part, why in faults.items()}
        facts = {"name": self.name, "rules": self.game, "outbox": 0, "delivered": dict(self.seqs)}
        self.send("health", payloads.Health(**self._envelope(), **parts, **facts, answers=self.answers))

    def show(self, line):
        self.send("state", payloads.State(**self._envelope(self.round if line else None), **felt(line)))

    def tell(self, kind, **fields):
        topic = "alerts" if kind in (payloads.Alert, payloads.Withdrawal) else "events"
        self.seqs[topic] += 1
        place = {"seq": self.seqs[topic], "id": f"{topic}-{self.seqs[topic]}"}
        self.send(topic, kind(**self._envelope(self.round), **place, **fields))
        return place["id"]

    def alert(self, line, type="finding", replaces=None, **changes):
        finding = verdict_on(line, self.game).findings[0].as_json() | changes
        return self.tell(payloads.Alert, type=type, finding=finding, view=felt(line), replaces=replaces)

    def end(self, line, **fields):
        tokens, now = line.split(), self.time or datetime.now(UTC)
        start = now - timedelta(seconds=len(tokens) + 1)
        moves = [
            payloads.Step(move=move, at=at, time=start + timedelta(seconds=at))
            for at, move in enumerate(tokens, 1)
        ]
        report = verdict_on(line, self.game).as_json(self.round)
        self.tell(payloads.RoundEnded, report=report, moves=moves, duration=len(tokens) + 1, **fields)

    def play(self, line, **changes):
        """A round's verdict, with the alert for its error."""
        self.round += 1
        if verdict_on(line, self.game).findings:
            self.alert(line, **changes)
        self.end(line)

    def _envelope(self, number=None):
        who = {"table": self.table, "journal": "j", "dealer_name": self.dealer}
        return who | {"time": self.time or datetime.now(UTC), "round": number}
