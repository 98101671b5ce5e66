"""Who is asking, and whether they may. A route names its right by the type of its `who`."""

import base64
import hashlib
import hmac
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import APIKeyCookie

from pitwatch.errors import InputError
from pitwatch.hub.access import audit_log
from pitwatch.hub.access.accounts import Right, User, login_name
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.web.attempts import TooManyAttemptsError
from pitwatch.hub.web.console import Console, Hub

COOKIE = "pitwatch_session"
DEMO = User("demo", "surveillance")

_cookie = APIKeyCookie(name=COOKIE, scheme_name="session", auto_error=False)


@dataclass(frozen=True)
class Caller:
    user: User
    actor: Actor
    token: str  # empty without a session

    @property
    def csrf(self) -> str:
        """Only the hub's own page can learn this, since no other may read an answer or the cookie."""
        return hashlib.sha256(f"csrf {self.token}".encode()).hexdigest()


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def check_password(hub: Console, address: str, name: str, password: str) -> User:
    try:
        name = login_name(name)
    except InputError:
        name = ""
    try:
        if user := hub.attempts.make(name, address, lambda: hub.accounts.check(name, password)):
            return user
    except TooManyAttemptsError:
        raise HTTPException(429, "Too many attempts. Try again in five minutes.") from None
    # A name that is nobody's may be a password typed in the wrong place.
    is_known = any(login["name"] == name for login in hub.accounts.all())
    audit_log.note(hub.store.engine, Actor(name if is_known else "", address), "failed sign-in")
    raise HTTPException(401, "That name and password do not match.")


def _caller(request: Request, hub: Hub, token: Annotated[str | None, Depends(_cookie)]) -> Caller:
    address = address_of(request)
    # This is for programs. No route here asks a browser for it, so none sends it unbidden.
    if basic := _basic(request):
        user = check_password(hub, address, *basic)
        return Caller(user, Actor(user.name, address), "")
    holder = hub.accounts.holder(token) if token else None
    if not holder and not hub.demo:
        raise HTTPException(401, "Sign in first.")
    user = holder or DEMO
    caller = Caller(user, Actor(user.name, address), token if holder and token else "")
    shown = request.headers.get("X-CSRF-Token", "")
    if request.method != "GET" and not hmac.compare_digest(shown.encode(), caller.csrf.encode()):
        raise HTTPException(403, "This did not come from the hub's own page. Reload it and try again.")
    return caller


def _basic(request: Request) -> tuple[str, str] | None:
    scheme, _, coded = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return None
    try:
        name, _, password = base64.b64decode(coded).decode().partition(":")
    except ValueError:
        raise HTTPException(401, "The Authorization header cannot be read.") from None
    return name, password


def _needs(right: Right) -> Callable[..., Caller]:
    def check(caller: Annotated[Caller, Depends(_caller)]) -> Caller:
        if not caller.user.may(right):
            raise HTTPException(403, f"The {caller.user.role} role may not do this.")
        return caller

    return check


def may_operate(hub: Console, user: User) -> bool:
    """Whoever may see sealed cards must not also be able to end the shoe that seals them."""
    return user.may("answer") and not (hub.site.separate_duties and user.may("investigate"))


def _operator(hub: Hub, caller: Annotated[Caller, Depends(_needs("answer"))]) -> Caller:
    if not may_operate(hub, caller.user):
        raise HTTPException(403, "Duties are separate here, so only the pit may operate a table.")
    return caller


def still_allowed(hub: Console, who: Caller) -> Callable[[], bool]:
    """For a stream: whether its session, or the login that it came with, still stands."""
    if who.token:
        return lambda: hub.accounts.holder(who.token) is not None
    stamp = hub.accounts.stamp(who.user.name)
    return lambda: hub.accounts.stamp(who.user.name) == stamp


Operator = Annotated[Caller, Depends(_operator)]
Watcher = Annotated[Caller, Depends(_needs("watch"))]
Answerer = Annotated[Caller, Depends(_needs("answer"))]
Investigator = Annotated[Caller, Depends(_needs("investigate"))]
Reporter = Annotated[Caller, Depends(_needs("report"))]
Auditor = Annotated[Caller, Depends(_needs("audit"))]
Administrator = Annotated[Caller, Depends(_needs("administer"))]
