"""The folder that a newly enrolled table takes to its device."""

import ipaddress
import json
import shutil
from pathlib import Path
from typing import NamedTuple

from cryptography import x509

from pitwatch.errors import InputError
from pitwatch.files import file_errors
from pitwatch.hub.config import HubConfig
from pitwatch.messaging.settings import check_host
from pitwatch.records.archive import beside
from pitwatch.records.signing import Key
from pitwatch.station.config import load_draft

_SETTINGS = """\
# This table's station. Paths are relative to this file.
version = 1

table = "{table}"
name = "{table}"  # what the pit display calls it
rules = {rules}
layout = "layout.toml"  # `pitwatch calibrate` makes it
journal = "records/{table}.journal"

[camera]
source = "/dev/pitwatch/camera"  # or an rtsp:// address
{shoe}
[broker]
{broker}

[hub]
{hub}
"""
_SHOE = '\n[shoe]\nport = "/dev/pitwatch/shoe"\nprotocol = "{}"\n'


class Table(NamedTuple):
    id: str
    rules: str | Path  # a shipped game's name, or a file
    shoe: str | None  # its protocol


class Passwords(NamedTuple):
    broker: str
    hub: str


def write_table_folder(
    folder: Path, table: Table, passwords: Passwords, hub: HubConfig, address: str | None
) -> str:
    """Fill an empty folder, and give the public half of the signing key that was made in it."""
    address, authority = _checked(address, hub) if address else _address_of(hub), hub.broker.ca_file
    trust = {"ca_file": _copy(authority, folder)} if authority else {}
    host, port = hub.broker.address
    broker = {"host": address if _is_local(host) else host, "port": port, "prefix": hub.broker.prefix}
    broker |= {"username": table.id, "password_file": f"{table.id}.broker-password", "tls": hub.broker.tls}
    url = f"{'https' if hub.tls else 'http'}://{f'[{address}]' if ':' in address else address}:{hub.port}"
    link = {"url": url, "password_file": f"{table.id}.hub-password"}
    settings = _SETTINGS.format(
        table=table.id,
        rules=_value(table.rules if isinstance(table.rules, str) else _copy(table.rules, folder)),
        shoe=_SHOE.format(table.shoe) if table.shoe else "",
        broker=_keys(broker | trust),
        hub=_keys(link | (trust if hub.tls else {})),
    )
    (folder / "table.toml").write_text(settings, encoding="utf-8")
    for kind, password in passwords._asdict().items():
        (path := folder / f"{table.id}.{kind}-password").touch(0o600)
        path.write_text(f"{password}\n")
    journal = load_draft(folder / "table.toml").journal
    journal.parent.mkdir(0o700)
    return Key(beside(journal, "key"), create=True).public


def _checked(address: str, hub: HubConfig) -> str:
    try:
        check_host(address)
    except ValueError as error:
        raise InputError(f"--address {address}: {error}") from None
    if not hub.tls and not _is_local(address):
        raise InputError(f"--address {address}: the hub needs [tls] before another machine can reach it")
    return address


def _address_of(hub: HubConfig) -> str:
    """The first name on the hub's certificate, since a table will accept no other."""
    if not hub.tls:
        return hub.host
    with file_errors(hub.tls.certificate):
        pem = hub.tls.certificate.read_bytes()
    try:
        extensions = x509.load_pem_x509_certificate(pem).extensions
        names = extensions.get_extension_for_class(x509.SubjectAlternativeName).value
        hosts = (str(name.value) for name in names if isinstance(name, x509.DNSName | x509.IPAddress))
        return next(host for host in hosts if "*" not in host)
    except (ValueError, x509.ExtensionNotFound, StopIteration):
        raise InputError(f"{hub.tls.certificate}: it names no host; give the hub's with --address") from None


def _is_local(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _copy(path: Path, folder: Path) -> str:
    with file_errors(path):
        shutil.copyfile(path, folder / path.name)
    return path.name


def _keys(values: dict[str, object] | dict[str, str]) -> str:
    return "\n".join(f"{key} = {_value(value)}" for key, value in values.items())


def _value(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)  # JSON's strings, integers and booleans are TOML's too
