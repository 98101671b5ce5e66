"""A station on brokers that have limits, faults or another station of the same id."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from benchmarks.harness.broker import Listener
from benchmarks.harness.scripted import CLEAN, running, table_config, whole_round
from benchmarks.harness.waiting import wait_for
from pitwatch.doctor.links import broker_check
from pitwatch.hub.server import Hub
from pitwatch.hub.storage.store import Store
from pitwatch.messaging.connection import Connection
from pitwatch.messaging.embedded import embedded_broker
from pitwatch.messaging.sending import HANGS_UP, Outgoing
from pitwatch.messaging.settings import Broker
from table_state.events import ShoeShuffled

LONG = " ".join(f"{box}:2S" for box in range(1, 6)) + " D:KD " + " ".join(f"{box}:9H" for box in range(1, 6))
LONG += " D:?? D:show:8S"


@pytest.fixture(autouse=True)
def quick_retries(monkeypatch):
    monkeypatch.setattr("pitwatch.messaging.connection.RETRIES", (0.1, 0.1))
    monkeypatch.setattr("pitwatch.station.broker_link.RETRY", 0.2)


def connect(broker):
    return Connection(broker, "test", {("t1", "commands"): 1})


def delivery(listener):
    return next((each["delivery"]["reason"] for each in reversed(listener.on("health"))), "")


@pytest.mark.parametrize("options", [(), ("max_inflight_messages 2",)])
def test_a_backlog_drains_on_one_connection_within_the_limit_in_flight(mosquitto, options, monkeypatch):
    mosquitto.restart(*options)
    connection, most = connect(mosquitto.broker), []
    numbers = [connection.publish("t1", "events", str(count)) for count in range(3000)]
    queue, settle = connection._queue, connection._queue.settle
    monkeypatch.setattr(
        queue, "settle", lambda *answer: most.append(len(queue._in_flight)) or settle(*answer)
    )
    with connection:
        assert [connection.inbox.get(timeout=30) for _ in numbers] == [(number, "") for number in numbers]
    assert (connection.connects, max(most)) == (1, 2 if options else 20)


def test_a_packet_of_exactly_the_largest_size_goes(mosquitto):
    mosquitto.restart("max_packet_size 1000")
    fits = 1000 - (Outgoing(0, "pitwatch/t1/events", bytes(500), False).size - 500)
    with connect(mosquitto.broker) as connection:
        numbers = [connection.publish("t1", "events", "x" * size) for size in (fits, fits + 1)]
        answers = dict(connection.inbox.get(timeout=30) for _ in numbers)
    assert [answers[number][:11] for number in numbers] == ["", "1,001 bytes"]


def test_a_message_too_large_is_shown_and_kept_while_those_behind_it_arrive(tmp_path, mosquitto):
    mosquitto.restart("max_packet_size 1400")
    config = table_config(tmp_path, mosquitto.broker)
    with running(config) as script:
        with Listener(mosquitto.port) as listener:
            script.say(*whole_round(1, LONG), *[ShoeShuffled(0)] * 150)
            wait_for(lambda: [each for each in listener.on("health") if each["delivered"]["events"] == 165])
            health = listener.on("health")[-1]
            assert "maximum packet size of 1,400" in delivery(listener)
            assert (health["refused"], health["outbox"]) == ({"events": [15]}, 1)
        with Hub(mosquitto.broker, tmp_path / "hub.sqlite") as hub:  # which has to ask for all of them
            store, stream = Store(hub.evidence.engine), ("t1", health["journal"], "events")
            wait_for(lambda: store.runs(*stream) == [(1, 14), (16, 165)])
            mosquitto.restart()
            wait_for(lambda: store.runs(*stream) == [(1, 165)])
            with Listener(mosquitto.port) as listener:
                wait_for(lambda: listener.on("health") and not delivery(listener))


def test_denied_events_hold_back_no_alert(tmp_path, mosquitto):
    (tmp_path / "acl").write_text("topic read #\ntopic write pitwatch/t1/alerts\n")
    mosquitto.restart(f"acl_file {tmp_path / 'acl'}")
    with Listener(mosquitto.port) as listener, running(table_config(tmp_path, mosquitto.broker)) as script:
        script.say(*[ShoeShuffled(0)] * 300, *whole_round(1, CLEAN.replace("8S", "2S")))
        assert wait_for(lambda: listener.on("alerts"))[0]["seq"] == 1


def test_a_message_that_the_broker_hangs_up_on_is_singled_out(monkeypatch):
    monkeypatch.setattr("pitwatch.messaging.embedded.MAX_PAYLOAD", 1000)  # a limit that it does not state
    with embedded_broker() as broker:
        connection = connect(broker)
        numbers = [connection.publish("t1", "events", "x" * size) for size in (1, 1, 5000, 1, 1)]
        with connection:
            answers = dict(connection.inbox.get(timeout=30) for _ in numbers)
            assert "second device" not in connection.problem
    assert [answers[number].startswith(HANGS_UP) for number in numbers] == [False, False, True, False, False]


def test_a_broker_that_retains_nothing_is_named_and_still_used(tmp_path, mosquitto):
    mosquitto.restart("retain_available false")
    with Listener(mosquitto.port) as listener, running(table_config(tmp_path, mosquitto.broker)) as script:
        script.say(ShoeShuffled(0))
        wait_for(lambda: "retained messages turned off" in delivery(listener) and listener.on("events"))


def test_a_second_device_with_the_same_id_is_named(tmp_path, mosquitto, listener, caplog):
    first, second = (table_config(tmp_path / name, mosquitto.broker) for name in "ab")
    with running(first), running(second):
        wait_for(lambda: "a second device probably has the same id" in delivery(listener))
    assert sum("second device" in message for message in caplog.messages) <= 2


def test_a_broker_that_comes_back_with_an_expired_certificate_is_named(tmp_path, mosquitto):
    key = ec.generate_private_key(ec.SECP256R1())
    name, now = x509.Name.from_rfc4514_string("CN=broker"), datetime.now(UTC)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (tmp_path / "key").write_bytes(key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain))

    def certify(days):
        builder = x509.CertificateBuilder(
            name, name, key.public_key(), 100 + days, now - timedelta(9), now + timedelta(days)
        )
        address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
        path = tmp_path / f"{days}.pem"
        path.write_bytes(builder.add_extension(address, False).sign(key, hashes.SHA256()).public_bytes(pem))
        mosquitto.restart(f"certfile {path}", f"keyfile {tmp_path / 'key'}")
        return path

    broker = Broker(port=mosquitto.port, tls=True, ca_file=certify(1))
    with connect(broker) as connection:
        assert connection.ready.wait(30)
        expired = certify(-1)
        wait_for(lambda: "certificate" in connection.problem)
    check = broker_check(broker.model_copy(update={"ca_file": expired}), "t1")
    assert "certificate that has expired" in check.fact and "renew" in check.remedy
