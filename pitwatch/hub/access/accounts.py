"""Logins, their roles and their sessions. Neither a password nor a session's token is ever stored."""

import hashlib
import re
import secrets
import unicodedata
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Literal, NamedTuple

import sqlalchemy as sa
from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.storage.database import Json, rows, writing
from pitwatch.hub.storage.schema import sessions, users

Role = Literal["display", "pit", "surveillance", "administrator"]
Right = Literal["watch", "answer", "investigate", "report", "audit", "administer"]

# Whoever gives out logins does not also judge dealers or see the evidence.
RIGHTS: dict[Role, tuple[Right, ...]] = {
    "display": ("watch",),
    "pit": ("watch", "answer"),
    "surveillance": ("watch", "answer", "investigate", "report", "audit"),
    "administrator": ("watch", "report", "audit", "administer"),
}

MIN_PASSWORD, MAX_PASSWORD = 10, 256
SHIFT = timedelta(hours=12)
ON_THE_WALL = timedelta(days=365)  # nobody climbs up to sign a display in each morning

_hasher = PasswordHasher(time_cost=2, memory_cost=19_456, parallelism=1)


class User(NamedTuple):
    name: str
    role: Role

    def may(self, right: Right) -> bool:
        return right in RIGHTS[self.role]


def login_name(text: str) -> str:
    """The same name however a tablet capitalised it."""
    name = unicodedata.normalize("NFKC", text).strip().casefold()
    if not re.fullmatch(r"\w[\w.@-]{0,63}", name):
        raise InputError("a login name is 1 to 64 letters, digits and . _ - @, with no spaces")
    return name


class Accounts:
    def __init__(self, engine: sa.Engine) -> None:
        self._engine = engine

    def all(self) -> list[Json]:
        query = sa.select(users.c.name, users.c.role, users.c.enabled).order_by(users.c.name)
        return [row._asdict() for row in rows(self._engine, query)]

    def add(self, actor: Actor, name: str, role: Role, password: str) -> None:
        name = login_name(name)
        user = {"name": name, "role": role, "password": _hash(password), "enabled": True}
        with writing(self._engine) as db:
            if db.scalar(sa.select(users.c.name).filter_by(name=name)):
                raise InputError(f"there is already a login named {name}")
            db.execute(users.insert().values(user))
            audit_log.record(db, actor, "add login", name, role)

    def change(
        self,
        actor: Actor,
        name: str,
        role: Role | None = None,
        password: str | None = None,
        enabled: bool | None = None,
    ) -> None:
        """Change what is given, and sign that user out everywhere. A login is disabled, never removed."""
        name = login_name(name)
        given = {"role": role, "password": None if password is None else _hash(password), "enabled": enabled}
        changes = {key: value for key, value in given.items() if value is not None}
        if not changes:
            raise InputError("give a role or a password, or enable or disable the login")
        told = ", ".join(key if key == "password" else f"{key}: {value}" for key, value in changes.items())
        with writing(self._engine) as db:
            if not db.execute(users.update().filter_by(name=name).values(changes)).rowcount:
                raise InputError(f"there is no login named {name}")
            db.execute(sessions.delete().filter_by(user=name))
            audit_log.record(db, actor, "change login", name, told)

    def check(self, name: str, password: str) -> User | None:
        """It takes as long for a name that does not exist."""
        found = rows(self._engine, sa.select(users).filter_by(name=name, enabled=True))
        try:
            _hasher.verify(found[0].password if found else _decoy(), _as_typed(password))
        except VerificationError:
            return None
        return User(found[0].name, found[0].role)

    def stamp(self, name: str) -> object:
        """It differs once the login has been changed in any way."""
        return [tuple(row) for row in rows(self._engine, sa.select(users).filter_by(name=name))]

    def open_session(self, actor: Actor, user: User) -> tuple[str, timedelta]:
        token, now = secrets.token_urlsafe(32), datetime.now(UTC)
        life = ON_THE_WALL if user.role == "display" else SHIFT
        with writing(self._engine) as db:
            db.execute(sessions.delete().where(sessions.c.expires < now))
            db.execute(sessions.insert().values(digest=_digest(token), user=user.name, expires=now + life))
            audit_log.record(db, actor, "sign in")
        return token, life

    def close_session(self, actor: Actor, token: str) -> None:
        with writing(self._engine) as db:
            db.execute(sessions.delete().filter_by(digest=_digest(token)))
            audit_log.record(db, actor, "sign out")

    def holder(self, token: str) -> User | None:
        is_open = (sessions.c.digest == _digest(token)) & (sessions.c.expires > datetime.now(UTC))
        query = sa.select(users.c.name, users.c.role).join(sessions).where(is_open, users.c.enabled)
        return next((User(*row) for row in rows(self._engine, query)), None)


def _hash(password: str) -> str:
    if not MIN_PASSWORD <= len(password) <= MAX_PASSWORD:
        raise InputError(f"a password has {MIN_PASSWORD} to {MAX_PASSWORD} characters")
    return _hasher.hash(_as_typed(password))


def _as_typed(password: str) -> bytes:
    """Keyboards differ in how they compose an accent."""
    return unicodedata.normalize("NFKC", password).encode(errors="backslashreplace")


@cache
def _decoy() -> str:
    return _hasher.hash(secrets.token_bytes())


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
