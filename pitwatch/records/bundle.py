"""The export's format: a ZIP file whose every part, and every byte, is signed.

The table signs it all. A hub that adds staff's notes signs those, and the file around the parts.
"""

import hashlib
import os
import shutil
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import BinaryIO, Literal

from pydantic import BaseModel

from pitwatch.errors import InputError
from pitwatch.files import file_errors
from pitwatch.messaging.payloads import Serial
from pitwatch.records.chain import Row
from pitwatch.records.signing import Checkpoint, Hex32, Signer, as_pem, file_digest, from_pem, is_signed
from pitwatch.records.verify import Intact, TamperError, check_chain, witnesses

VERSION = 1
CLIP = "clip.mp4"
MAX_TEXT = 256 * 2**20  # bytes in a part that is read whole
MAX_PARTS = 20_000  # a round of a day's length has fewer

_SUMS, _SIGNATURE = "SHA256SUMS", "SHA256SUMS.sig"
_NOTES, _NOTES_SIGNATURE, _HUB_KEY = _HUBS = "notes.txt", "notes.sig", "hub-key.pem"
_SEAL = 128  # hex digits that end the file, as the ZIP's comment: the signature of all the bytes before
_BROKEN = (zipfile.BadZipFile, ValueError, KeyError, OSError, EOFError, RuntimeError, OverflowError)


class About(BaseModel):
    """`about.json`. The records run from `first`, which follows `chain`, to the `checkpoint`."""

    version: Literal[1] = 1
    round: Serial
    first: int
    chain: Hex32
    checkpoint: Checkpoint


class _Versioned(BaseModel):
    version: int


def write_bundle(
    path: Path, key: Signer, about: About, rows: Sequence[Row], parts: Mapping[str, Path | bytes]
) -> None:
    everything = {
        **parts,
        "about.json": about.model_dump_json(indent=2).encode() + b"\n",
        "records.txt": "".join(map(_line, rows)).encode(),
        "checkpoint.txt": about.checkpoint.statement,
        "checkpoint.sig": bytes.fromhex(about.checkpoint.signature),
        "key.pem": as_pem(key.public),
        "check.sh": Path(__file__).with_name("check.sh").read_bytes(),
    }
    sums = "".join(
        f"{file_digest(part) if isinstance(part, Path) else hashlib.sha256(part).hexdigest()}  {name}\n"
        for name, part in everything.items()
    ).encode()
    with os.fdopen(os.open(path, os.O_RDWR | os.O_CREAT | os.O_TRUNC, 0o600), "w+b") as file:
        with zipfile.ZipFile(file, "w", strict_timestamps=False) as bundle:
            for name, part in (everything | {_SUMS: sums, _SIGNATURE: key.sign(sums)}).items():
                bundle.write(part, name) if isinstance(part, Path) else bundle.writestr(name, part)
            bundle.comment = b"0" * _SEAL
        _seal(file, key)


def add_notes(path: Path, notes: str, hub: Signer, file: BinaryIO) -> None:
    """Copy an export to `file`, with these notes. Raises TamperError rather than sign for a fault."""
    verify_export(path)
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(file, "w") as new:
        for part in old.infolist():
            if part.filename not in _HUBS:
                with old.open(part) as source, new.open(copy(part), "w") as target:
                    shutil.copyfileobj(source, target)
        text = notes.encode() + _tie(_read(old, _SUMS))
        for name, data in zip(_HUBS, (text, hub.sign(text), as_pem(hub.public)), strict=True):
            new.writestr(name, data)
        new.comment = b"0" * _SEAL
    _seal(file, hub)


def verify_export(path: Path, hubs: Sequence[Checkpoint] = ()) -> tuple[Intact, About]:
    """Raises TamperError. Whose key it is, only the hub's checkpoints or the table's owner can say."""
    with file_errors(path), path.open("rb") as file:
        try:
            with zipfile.ZipFile(file) as bundle:
                about = _check_parts(bundle, path)
                intact = _check_records(bundle, about, hubs)._replace(hub_key=_check_notes(bundle))
            statement, seal = _sealed_part(file), file.read()
            signature = bytes.fromhex(seal.decode())
        except _BROKEN:
            raise TamperError("The file has been cut short, damaged or packed anew.") from None
        if signature.hex().encode() != seal or not is_signed(
            intact.hub_key or intact.key, statement, signature
        ):
            raise TamperError("Its parts are intact, but the file around them has been changed.")
    return intact, about


def read_records(bundle: zipfile.ZipFile) -> Iterator[Row]:
    """Unchecked."""
    return _rows(_read(bundle, "records.txt"), 1)


def _check_parts(bundle: zipfile.ZipFile, path: Path) -> About:
    parts, names = bundle.infolist(), set(bundle.namelist())
    if len(parts) > MAX_PARTS:
        raise TamperError(f"It has more than the limit of {MAX_PARTS:,} parts.")
    is_packed = any(part.compress_type != zipfile.ZIP_STORED for part in parts)
    if is_packed or sum(part.compress_size for part in parts) > path.stat().st_size:
        raise ValueError  # so there is never more to read than the file's own size
    text = _read(bundle, "about.json")
    if (version := _Versioned.model_validate_json(text).version) > VERSION:
        raise InputError(f"{path}: this export has version {version} and needs a newer Pitwatch")
    about, sums = About.model_validate_json(text), _read(bundle, _SUMS)
    if not is_signed(about.checkpoint.key, sums, _read(bundle, _SIGNATURE)):
        raise TamperError(f"The list of parts, {_SUMS}, is not as it was signed.")
    listed = {line[66:]: line[:64] for line in sums.decode().splitlines()}
    for name in names - {*listed, _SUMS, _SIGNATURE, *_HUBS}:
        raise TamperError(f"{name} has been added.")
    for name, digest in listed.items():
        if name not in names:
            raise TamperError(f"{name} has been removed.")
        if _digest(bundle, name) != digest:
            if name == "records.txt":
                _check_records(bundle, about, ())  # which may be able to name the record
            raise TamperError(f"{name} has been changed.")
    return about


def _check_notes(bundle: zipfile.ZipFile) -> str:
    """The key that signed them, if there are any."""
    if not set(_HUBS) & set(bundle.namelist()):
        return ""
    text, signature, pem = (_read(bundle, name) for name in _HUBS)
    if not is_signed(key := from_pem(pem), text, signature):
        raise TamperError(f"{_NOTES} is not as it was signed.")
    if not text.endswith(_tie(_read(bundle, _SUMS))):
        raise TamperError(f"{_NOTES} belongs to another export.")
    return key


def _tie(sums: bytes) -> bytes:
    """The last line of the notes, by which they belong to one export. `sha256sum` can check it."""
    return f"{hashlib.sha256(sums).hexdigest()}  {_SUMS}\n".encode()


def _digest(bundle: zipfile.ZipFile, name: str) -> str:
    digest = hashlib.sha256()
    with suppress(zipfile.BadZipFile), bundle.open(name) as part:  # its own checksum may be the first to fail
        while block := part.read(2**20):
            digest.update(block)
    return digest.hexdigest()


def _check_records(bundle: zipfile.ZipFile, about: About, hubs: Sequence[Checkpoint]) -> Intact:
    own = about.checkpoint
    theirs = witnesses(hubs, own.table, own.journal, own.key)
    theirs = [each for each in theirs if about.first <= each.record <= own.record]
    rows = _rows(_read(bundle, "records.txt"), about.first)
    for _ in check_chain(rows, about.first - 1, bytes.fromhex(about.chain), [own, *theirs]):
        pass
    witnessed = max((each.record for each in theirs), default=0)
    return Intact(own.table, own.journal, own.key, about.first, own.record, witnessed)


def _read(bundle: zipfile.ZipFile, name: str) -> bytes:
    if name not in bundle.namelist():
        raise TamperError(f"{name} has been removed.")
    with bundle.open(name) as part:
        return part.read(MAX_TEXT)


def _line(row: Row) -> str:
    content = f"{row.salt.hex()} {row.body}" if row.salt else "-"
    return f"{row.chain.hex()} {row.heading} {content}\n"


def _rows(text: bytes, first: int) -> Iterator[Row]:
    for expected, line in enumerate(text.split(b"\n")[:-1], first):
        try:
            chain, number, time, utc, kind, round_, digest, content = line.decode().split(" ", 7)
            salt, _, body = content.partition(" ")
            heading = (int(number), float(time), utc, kind, None if round_ == "-" else int(round_))
            rest = (None, None) if content == "-" else (bytes.fromhex(salt), body)
            yield Row._make((*heading, bytes.fromhex(digest), bytes.fromhex(chain), *rest))
        except ValueError:
            raise TamperError(f"Record {expected} has been changed.", expected) from None


def _seal(file: BinaryIO, key: Signer) -> None:
    signature = key.sign(_sealed_part(file))
    file.seek(-_SEAL, os.SEEK_END)
    file.write(signature.hex().encode())


def _sealed_part(file: BinaryIO) -> bytes:
    """What the seal signs. It leaves the file at the seal."""
    digest, left = hashlib.sha256(), file.seek(-_SEAL, os.SEEK_END)
    file.seek(0)
    while left > 0 and (block := file.read(min(left, 2**20))):
        digest.update(block)
        left -= len(block)
    return f"pitwatch-export 1 {digest.hexdigest()}\n".encode()
