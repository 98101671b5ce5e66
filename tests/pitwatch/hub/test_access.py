import ipaddress
import json
import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from benchmarks.harness.console import PASSWORD, Speaker, client, get, staffed_hub
from benchmarks.harness.scripted import SOFT_17
from benchmarks.harness.waiting import wait_for
from pitwatch.errors import InputError
from pitwatch.hub.config import Tls
from pitwatch.hub.server import Hub

STAFF = {"display", "pit", "surveillance", "administrator"}
PIT, SURVEILLANCE, ADMINISTRATOR = {"pit", "surveillance"}, {"surveillance"}, {"administrator"}
ROUND = "rounds/{table}/{journal}/{number}"
UPLOADS = "/uploads/v1/{table}/{journal}"  # for a table's own login alone
ALLOWED = {
    "GET /health": STAFF | {None},
    "POST session": STAFF | {None},
    **dict.fromkeys(["GET /metrics", "GET openapi.json", "GET session", "PUT session/password"], STAFF),
    **dict.fromkeys(["GET status", "GET tables", "GET alerts", "GET stream", "GET dealers"], STAFF),
    **dict.fromkeys(["GET alerts/{key}/still", "GET tables/{table}/last-round", f"GET {ROUND}"], STAFF),
    **dict.fromkeys(["POST tables/{table}/dealer", "POST tables/{table}/shuffle"], PIT),
    **dict.fromkeys(
        ["POST tables/{table}/game", "PUT tables/{table}/closed", "POST alerts/{key}/answer"], PIT
    ),
    **dict.fromkeys(["GET games", "GET commands/{id}"], STAFF),
    **dict.fromkeys(["GET tables/{table}/picture", "POST tables/{table}/picture"], STAFF),
    "GET roster": STAFF - {"display"},
    **dict.fromkeys(["POST roster", "POST roster/file", "DELETE roster"], SURVEILLANCE | ADMINISTRATOR),
    **{f"{verb} spellings": SURVEILLANCE | ADMINISTRATOR for verb in ("GET", "POST", "DELETE")},
    "POST tables/{table}/decks": PIT,
    **dict.fromkeys(["GET shoes", "GET shoes/{table}/{journal}/{number}"], SURVEILLANCE),
    **dict.fromkeys(["GET tables/{table}/counting", "GET tables/{table}/decks"], SURVEILLANCE),
    **dict.fromkeys(["GET deck-notices", "POST deck-notices/{key}/outcome"], SURVEILLANCE),
    "POST reassignments": SURVEILLANCE,
    **dict.fromkeys([f"GET {ROUND}/overlay", f"GET {ROUND}/review", f"PUT {ROUND}/review"], SURVEILLANCE),
    **dict.fromkeys(["GET tables/{table}/review-queue", "GET accuracy", "GET accuracy.csv"], SURVEILLANCE),
    **dict.fromkeys(["GET audit/actions", "GET audit.csv"], SURVEILLANCE | ADMINISTRATOR),
    f"PUT {UPLOADS}/picture": set(),
    **dict.fromkeys(["GET rounds", "GET tables/{table}/checkpoints"], SURVEILLANCE),
    **{f"GET {ROUND}/{part}": SURVEILLANCE for part in ("replay", "evidence", "clip", "export", "sealed")},
    **dict.fromkeys([f"POST {ROUND}/remarks", f"POST {ROUND}/evidence", f"PUT {ROUND}/hold"], SURVEILLANCE),
    **dict.fromkeys(["GET report", "GET report.csv", "GET audit"], SURVEILLANCE | ADMINISTRATOR),
    **dict.fromkeys(["GET users", "POST users", "PATCH users/{name}"], ADMINISTRATOR),
    **{f"PUT {UPLOADS}{part}": set() for part in ("", "/{number}/stills/{alert}", "/{number}/export")},
    "DELETE session": STAFF,  # last, since it signs out
}


@pytest.fixture
def hub(mosquitto, database, tmp_path):
    with staffed_hub(mosquitto.broker, database, evidence=tmp_path / "evidence") as hub:
        yield hub


def status(api, hub, route, **options):
    method, path = route.format(table="t1", journal="j", number=1, key=1, id=1, alert=1, name="pit").split()
    with api.stream(method, hub.url + path[1:] if path[0] == "/" else path, **options) as response:
        return response.status_code


def test_every_route_with_every_role(hub, listener):
    Speaker.on(listener).play(SOFT_17)
    paths = get(client(hub, "display"), "openapi.json")["paths"]
    routes = {f"{verb.upper()} {path.removeprefix('/api/v1/')}" for path in paths for verb in paths[path]}
    assert routes == set(ALLOWED)
    for role in (None, *STAFF):
        api = client(hub, role)
        for route, allowed in ALLOWED.items():
            refusal = 403 if role and allowed else 401
            expected = (200, 202, 204, 404, 409, 422) if role in allowed else (refusal,)
            assert status(api, hub, route) in expected, (role, route)
        assert api.get("tables").status_code == 401


def test_no_change_is_made_without_the_sessions_own_token(hub):
    for role in ("surveillance", "administrator"):
        api, other = client(hub, role), client(hub, role)
        changes = [route for route, roles in ALLOWED.items() if route[:3] != "GET" and role in roles]
        changes.remove("POST session")
        for token in ("", other.headers["X-CSRF-Token"]):
            assert {status(api, hub, route, headers={"X-CSRF-Token": token}) for route in changes} == {403}
    login = {"name": "pit", "password": PASSWORD}
    assert (
        client(hub).post("session", json=login, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403
    )
    as_form = {"content": json.dumps(login), "headers": {"Content-Type": "text/plain"}}
    assert client(hub).post("session", **as_form).status_code == 422


def test_guesses_are_limited_and_logged(hub, monkeypatch):
    def attempt(name, password):
        return client(hub).post("session", json={"name": name, "password": password}).status_code

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(attempt, ["pit"] * 8, [PASSWORD] * 8)) == [200] * 8
        assert sorted(pool.map(attempt, ["PIT "] * 8, ["wrong"] * 8)) == [401] * 5 + [429] * 3
    assert (attempt("pit", PASSWORD), client(hub).get("tables", auth=("pit", PASSWORD)).status_code) == (
        429,
        429,
    )
    assert attempt("my-secret", "") == 401
    log = get(client(hub, "surveillance"), "audit")
    assert [line["user"] for line in log if line["action"] == "failed sign-in"] == ["", *["pit"] * 5]
    monkeypatch.setattr("pitwatch.hub.web.attempts.WINDOW", 0)
    assert attempt("Pit", PASSWORD) == 200


def test_a_changed_login_is_signed_out_even_of_its_stream(hub, monkeypatch):
    monkeypatch.setattr("pitwatch.hub.pit.broadcast.RECHECK", 0)
    boss = client(hub, "administrator")
    login = {"name": "Zoë", "role": "pit", "password": "short"}
    assert "10 to 256" in boss.post("users", json=login).json()["detail"]
    assert [boss.post("users", json=login | {"password": PASSWORD}).status_code for _ in "12"] == [204, 422]
    zoe = client(hub, "zoe\u0308")
    with (
        zoe.stream("GET", "stream") as stream,
        client(hub).stream("GET", "stream", auth=("zoë", PASSWORD)) as basic,
    ):
        boss.patch("users/zoë", json={"enabled": False}).raise_for_status()
        assert stream.read().startswith(b"retry") and basic.read().startswith(b"retry")
    assert zoe.get("tables").status_code == zoe.get("tables", auth=("zoë", PASSWORD)).status_code == 401
    assert boss.patch("users/administrator", json={"role": "surveillance"}).status_code == 409

    pit = client(hub, "pit")
    pit.put("session/password", json={"old": PASSWORD, "new": "battery staple"}).raise_for_status()
    assert pit.get("tables").status_code == 401
    assert get(client(hub, "pit", "battery staple"), "session")["rights"] == ["watch", "answer"]

    monkeypatch.setattr("pitwatch.hub.access.accounts.SHIFT", timedelta(0))
    late = client(hub).post("session", json={"name": "surveillance", "password": PASSWORD})
    assert (
        client(hub).get("tables", headers={"Cookie": late.headers["Set-Cookie"].split(";")[0]}).status_code
        == 401
    )


def test_every_change_and_look_is_logged(hub, listener):
    table, api, at = Speaker.on(listener), client(hub, "surveillance"), "rounds/t1/j/1"
    table.play(SOFT_17)
    wait_for(lambda: get(api, "rounds"))
    assert api.post("tables/t1/shuffle").status_code == 409  # the table has never reported
    table.health()
    wait_for(lambda: get(api, "tables")[0]["status"] == "watching")
    answer = f"alerts/{get(api, 'alerts')[0]['key']}/answer"
    assert api.post(answer, json={"answer": "dismissed", "text": " "}).status_code == 422
    for action, method, path, body in [
        ("dismissed", "POST", answer, {"answer": "dismissed", "text": "Misread."}),
        ("change dealer", "POST", "tables/t1/dealer", {"name": "Ann"}),
        ("mark shuffle", "POST", "tables/t1/shuffle", None),
        ("view replay", "GET", f"{at}/replay", None),
        ("correction", "POST", f"{at}/remarks", {"kind": "correction", "text": "It was\0 a five."}),
        ("fetch evidence", "POST", f"{at}/evidence", None),
        ("place hold", "PUT", f"{at}/hold", {"held": True, "reason": "Dispute."}),
        ("export report", "GET", f"report.csv?since={datetime.now(UTC):%Y-%m-%d}T00:00:00Z", None),
    ]:
        api.request(method, path, json=body).raise_for_status()
        [line] = get(api, "audit", limit=1)
        assert (line["action"], line["user"], line["address"]) == (action, "surveillance", "127.0.0.1")
    commands = ["dealer_change", "shuffle", "send_clip", "hold"]
    wait_for(lambda: [each["type"] for each in listener.on("commands")][:4] == commands)


def test_the_hub_serves_tls_and_keeps_no_secret_in_the_clear(mosquitto, tmp_path):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=hub"),
        datetime.now(UTC),
    )
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    tls, pem = Tls(certificate=tmp_path / "hub.pem", key=tmp_path / "hub.key"), serialization.Encoding.PEM
    tls.certificate.write_bytes(
        draft.add_extension(names, False).sign(key, hashes.SHA256()).public_bytes(pem)
    )
    tls.key.write_text("not a key")
    with (
        pytest.raises(InputError, match=r"hub\.key: not a PEM"),
        staffed_hub(mosquitto.broker, tmp_path / "db", tls=tls),
    ):
        pass
    tls.key.write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    with staffed_hub(mosquitto.broker, tmp_path / "db", tls=tls) as hub:
        api = client(hub, "pit", verify=ssl.create_default_context(cafile=tls.certificate))
        [cookie] = api.cookies.jar
        assert hub.url.startswith("https://") and cookie.secure and cookie.has_nonstandard_attr("HttpOnly")
    stored = (tmp_path / "db").read_bytes()
    assert b"$argon2id$" in stored and PASSWORD.encode() not in stored and cookie.value.encode() not in stored


@pytest.mark.parametrize(("demo", "cause"), [(True, "loopback only"), (False, r"set \[tls\]")])
def test_nothing_unguarded_is_served_beyond_loopback(mosquitto, tmp_path, monkeypatch, demo, cause):
    monkeypatch.setattr("pitwatch.hub.server._listen", lambda *_: socket.socket())  # unbound, it is 0.0.0.0
    with pytest.raises(InputError, match=cause), Hub(mosquitto.broker, tmp_path / "db", demo=demo):
        pass
