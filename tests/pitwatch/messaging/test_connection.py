import socket
import subprocess
import sys

import pytest

from benchmarks.harness.broker import Listener, free_port, is_listening, program
from benchmarks.harness.waiting import wait_for
from pitwatch.errors import InputError
from pitwatch.messaging.connection import Connection
from pitwatch.messaging.embedded import embedded_broker
from pitwatch.messaging.settings import Broker


def connect(broker):
    return Connection(broker, "test", {("t1", "commands"): 1})


def test_the_embedded_broker_keeps_large_retained_messages_and_really_stops():
    with embedded_broker() as broker, connect(broker) as connection:
        assert connection.ready.wait(30)
        number = connection.publish("t1", "state", "x" * 100_000)
        assert connection.inbox.get(timeout=30) == (number, "")
        with Listener(broker.port) as late:
            assert wait_for(lambda: late.messages) == [("pitwatch/t1/state", b"x" * 100_000)]
    assert not is_listening(broker.port)


def test_ctrl_c_leaves_the_embedded_broker_up_for_its_clients_goodbyes():
    script = """if True:
        import os, signal, socket, time
        from pitwatch.messaging.embedded import embedded_broker
        signal.signal(signal.SIGINT, lambda *_: None)
        with embedded_broker() as broker:
            os.killpg(0, signal.SIGINT)  # as a terminal does
            time.sleep(1)
            socket.create_connection(broker.address).close()
    """
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, start_new_session=True)
    assert (result.returncode, result.stderr) == (0, b"")


def test_the_embedded_broker_names_a_port_in_use():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"127.0.0.1:{port}.*in use"), embedded_broker(port):
            pass


def test_an_absent_broker_is_named_with_the_cause():
    port = free_port()
    with connect(Broker(port=port)) as connection:
        problem = wait_for(lambda: connection.problem)
    assert problem == f"The broker at 127.0.0.1:{port} cannot be reached (Connection refused)"


def test_the_prefix_is_a_setting(mosquitto, listener):
    with connect(Broker(port=mosquitto.port, prefix="north/pit-2")) as connection:
        assert connection.ready.wait(30)
        listener.publish("north/pit-2/t1/commands", b"hello")
        assert connection.inbox.get(timeout=30)[:3] == ("t1", "commands", b"hello")


@pytest.mark.parametrize(("password", "problem"), [("\ufeffsesame\r\n", ""), ("wrong", "Not authorized")])
def test_a_login(mosquitto, tmp_path, password, problem):
    subprocess.run([program("mosquitto_passwd"), "-c", "-b", tmp_path / "users", "t1", "sesame"], check=True)
    mosquitto.restart("allow_anonymous false", f"password_file {tmp_path / 'users'}")
    (tmp_path / "password").write_text(password, encoding="utf-8")
    with connect(
        Broker(port=mosquitto.port, username="t1", password_file=tmp_path / "password")
    ) as connection:
        wait_for(lambda: connection.problem or connection.ready.is_set())
        assert connection.ready.is_set() == (not problem)
        assert problem in connection.problem


def test_tls_trusts_only_the_given_authority(mosquitto, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=broker -addext subjectAltName=IP:127.0.0.1"
    openssl = [program("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(openssl, check=True, capture_output=True)
    mosquitto.restart(f"certfile {certificate}", f"keyfile {key}")
    with connect(Broker(port=mosquitto.port, tls=True, ca_file=certificate)) as trusting:
        assert trusting.ready.wait(30)
    with connect(Broker(port=mosquitto.port, tls=True)) as wary:
        assert "certificate" in wait_for(lambda: wary.problem)
    with connect(mosquitto.broker) as plain:
        assert "TLS" in wait_for(lambda: plain.problem)


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), ("hello", "not a certificate")])
def test_a_broken_ca_file_is_named(tmp_path, content, cause):
    if content:
        (tmp_path / "ca.pem").write_text(content)
    with pytest.raises(InputError, match=f"ca.pem: {cause}"):
        connect(Broker(port=free_port(), tls=True, ca_file=tmp_path / "ca.pem"))
