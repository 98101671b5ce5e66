"""Ed25519 keys, and the checkpoints that a table signs."""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from pydantic import BaseModel, ConfigDict, Field

from pitwatch.errors import InputError
from pitwatch.files import file_errors, write_safely
from pitwatch.messaging.payloads import Identifier

Hex32 = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Signer:
    """A private key. `public` is its public half in hex, by which people know it."""

    def __init__(self, secret: bytes) -> None:
        private = Ed25519PrivateKey.from_private_bytes(secret)
        self.sign = private.sign
        self.public = private.public_key().public_bytes_raw().hex()


class Key(Signer):
    """A table's key, from its file."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        with file_errors(path):
            if create and not path.exists():
                _create(path)
            try:
                private = serialization.load_pem_private_key(path.read_bytes(), None)
            except (ValueError, TypeError, UnsupportedAlgorithm):
                private = None
        if not isinstance(private, Ed25519PrivateKey):
            raise InputError(f"{path}: not an Ed25519 key, or damaged")
        super().__init__(private.private_bytes_raw())


class Checkpoint(BaseModel):
    """The table's word that its journal, up to `record`, hashes to `chain`."""

    model_config = ConfigDict(frozen=True)

    version: Literal[1] = 1
    table: Identifier
    journal: Identifier
    record: int = Field(ge=1, lt=2**63)
    chain: Hex32
    utc: str = Field(pattern=r"^[0-9T:.+Z-]{20,40}$")
    key: Hex32
    signature: str = Field(default="", pattern=r"^([0-9a-f]{128})?$")

    @property
    def statement(self) -> bytes:
        """The line that is signed."""
        words = (self.version, self.table, self.journal, self.record, self.chain, self.utc)
        return f"pitwatch-checkpoint {' '.join(map(str, words))}\n".encode()

    @property
    def is_genuine(self) -> bool:
        return is_signed(self.key, self.statement, bytes.fromhex(self.signature))

    def signed(self, key: Key) -> "Checkpoint":
        return self.model_copy(update={"signature": key.sign(self.statement).hex()})


def is_signed(public: str, data: bytes, signature: bytes) -> bool:
    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(public)).verify(signature, data)
    except (InvalidSignature, ValueError):
        return False
    return True


def as_pem(public: str) -> bytes:
    """A public key as OpenSSL reads it."""
    key = Ed25519PublicKey.from_public_bytes(bytes.fromhex(public))
    return key.public_bytes(serialization.Encoding.PEM, serialization.PublicFormat.SubjectPublicKeyInfo)


def from_pem(pem: bytes) -> str:
    """Empty unless it is an Ed25519 public key."""
    with suppress(ValueError, UnsupportedAlgorithm):
        if isinstance(key := serialization.load_pem_public_key(pem), Ed25519PublicKey):
            return key.public_bytes_raw().hex()
    return ""


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _create(path: Path) -> None:
    pem = Ed25519PrivateKey.generate().private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    write_safely(path, pem)
