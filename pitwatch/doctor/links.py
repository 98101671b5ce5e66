"""The shoe, the broker and the hub."""

from datetime import UTC, datetime, timedelta
from http.client import HTTPException
from time import monotonic, sleep

from pitwatch.calibrate.checks import Check
from pitwatch.errors import InputError
from pitwatch.messaging.connection import Connection, Receipt
from pitwatch.messaging.faults import NO_RETAIN, TWIN
from pitwatch.messaging.settings import Broker
from pitwatch.shoes import load_decoder
from pitwatch.station.config import HubLink, ShoeConfig
from pitwatch.station.shoe_link import ShoeLink
from pitwatch.station.uploader import HubClient
from shoe_driver.port import PortError

PLUG_IN = "Check the shoe's cable, and `port`, `baud` and `protocol` under [shoe]."
NO_SHOE = Check("todo", "This table has no reading shoe.")
_PATIENCE = 5.0  # seconds
_LISTEN = 2.0  # seconds for a link that has opened to show that it does not last
_RENEW = timedelta(days=30)
_ENROL = "On the hub, run `pitwatch enrol` with --replace, and install the folder that it makes."


def shoe_check(shoe: ShoeConfig) -> Check:
    try:
        load_decoder(shoe.protocol, shoe.codes)
    except InputError as error:
        return Check("bad", str(error), "Mend `codes` under [shoe], or make it with `pitwatch shoe learn`.")
    link = ShoeLink(shoe, monotonic, lambda _: None)
    try:
        link.port.open()
    except PortError as error:
        return Check("bad", str(error), PLUG_IN)
    with link.port:
        sleep(_LISTEN)
    if not link.sensor.ok:
        return Check("bad", link.sensor.reason, PLUG_IN)
    return Check(
        "good", f"{shoe.port} opens. To prove {shoe.protocol}, draw a card under `pitwatch shoe watch`."
    )


def broker_check(broker: Broker, table: str) -> Check:
    """Only while the station is stopped. It takes the station's id, to see whether another device has it."""
    try:
        connection = Connection(broker, f"pitwatch-table-{table}", {(table, "commands"): 1})
    except InputError as error:
        return Check("bad", str(error), _ENROL)
    with connection:
        problem = _try_publishing(connection, table) or _try_staying(connection) or connection.shortcoming
    if problem:
        return broker_fault(problem)
    fact = "{}:{} takes this table's messages".format(*broker.address)
    return Check("good", f"{fact}, over TLS." if broker.tls else f"{fact}, without TLS.")


def broker_fault(problem: str) -> Check:
    if TWIN in problem:
        return Check("bad", problem, "Find that device. Stop it, or enrol it under an id of its own.")
    if NO_RETAIN in problem or "packet size" in problem.lower() or "QoS" in problem:
        return Check("bad", problem, "Have the broker allow retained messages, QoS 1, and packets of 300 kB.")
    if "has expired" in problem:
        return Check("bad", problem, "If that date is right, renew the broker's certificate.")
    if "refused the connection" in problem:
        return Check("bad", problem, _ENROL)
    if "refuse" in problem and "cannot be reached" not in problem:
        return Check(
            "bad", problem, "Under [broker], `username` must be the table's id. Check the access list."
        )
    return Check("bad", problem, _way_through(problem, "`host`, `port` and `tls` under [broker]"))


def hub_check(link: HubLink | None, table: str) -> tuple[Check, float | None]:
    """Also gives the seconds by which our clock is surely ahead of the hub's."""
    if not link:
        return Check("warn", "No evidence goes to a hub.", "`pitwatch enrol` writes a [hub] section."), None
    try:
        client, before = HubClient(link, table), datetime.now(UTC)
        status, time, certified_until = client.greet(_PATIENCE)
    except InputError as error:
        return Check("bad", str(error), _ENROL), None
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "verify_message", None) or getattr(error, "strerror", None) or error
        problem = f"{link.url} cannot be reached ({cause})"
        return Check("bad", problem, _way_through(problem, "`url` under [hub]")), None
    now = datetime.now(UTC)
    ahead = _ahead(before, now, time) if time else None
    if status == 401:
        return Check("bad", f"{link.url} refuses this table's login.", _ENROL), ahead
    if status != 422:
        return Check("bad", f"{link.url} answers HTTP {status}.", "Check `url` under [hub]."), None
    if certified_until and certified_until - now < _RENEW:
        fact = f"The hub's certificate ends on {certified_until:%Y-%m-%d}."
        return Check("warn", fact, "On the hub, run `install.sh hub` again with its --name."), ahead
    return Check("good", f"{link.url} takes this table's login."), ahead


def _ahead(before: datetime, after: datetime, theirs: datetime) -> float:
    """They answered between our two readings, with a time that may be up to two seconds stale."""
    least, most = (before - theirs).total_seconds() - 2, (after - theirs).total_seconds()
    return max(least, 0) + min(most, 0)


def _try_publishing(connection: Connection, table: str) -> str:
    deadline, sent = monotonic() + _PATIENCE, None
    while monotonic() < deadline and not connection.problem:
        if sent is None and connection.ready.is_set():
            sent = connection.publish(table, "state", "")  # which only clears the stopped station's last felt
        elif connection.inbox.empty():
            sleep(0.02)
        elif isinstance(news := connection.inbox.get(), Receipt):
            return news.refusal and f"The broker refuses this table's messages ({news.refusal})"
    return connection.problem or f"The broker does not answer within {_PATIENCE:g} s"


def _try_staying(connection: Connection) -> str:
    """A station that has been thrown off takes its id back after a second."""
    sleep(_LISTEN)
    return f"The broker {TWIN}" if connection.connects > 1 or not connection.ready.is_set() else ""


def _way_through(problem: str, keys: str) -> str:
    if "certificate" in problem.lower():
        return (
            "Check this device's date, that `ca_file` is the hub's, and that its certificate has this name."
        )
    return f"Check that it is running, that the network lets this device reach it, and {keys}."
