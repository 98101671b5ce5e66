"""Signing in and out, and managing logins."""

from typing import Annotated

from fastapi import APIRouter, HTTPException, Request, Response
from pydantic import BaseModel, ConfigDict, Field

from pitwatch.hub.access.accounts import MAX_PASSWORD, RIGHTS, Role, login_name
from pitwatch.hub.access.audit_log import Actor
from pitwatch.hub.storage.database import Json
from pitwatch.hub.web.console import Hub
from pitwatch.hub.web.guard import (
    COOKIE,
    Administrator,
    Caller,
    Watcher,
    address_of,
    check_password,
    may_operate,
)

router = APIRouter(tags=["access"])

Password = Annotated[str, Field(max_length=MAX_PASSWORD)]


class Login(BaseModel):
    name: str = Field(max_length=200)
    password: Password


class NewLogin(Login):
    role: Role


class LoginChange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    role: Role | None = None
    password: Password | None = None
    enabled: bool | None = None


class PasswordChange(BaseModel):
    old: Password
    new: Password


@router.post("/session")
def sign_in(hub: Hub, login: Login, request: Request, response: Response) -> Json:
    """Sets the session's cookie. Send `csrf` back as the header `X-CSRF-Token` with every change."""
    if request.headers.get("Sec-Fetch-Site", "same-origin") != "same-origin":
        raise HTTPException(403, "Sign in on the hub's own page.")
    user = check_password(hub, address_of(request), login.name, login.password)
    actor = Actor(user.name, address_of(request))
    token, life = hub.accounts.open_session(actor, user)
    seconds, secure = int(life.total_seconds()), bool(hub.site.tls)
    response.set_cookie(COOKIE, token, seconds, secure=secure, httponly=True, samesite="strict")
    return session(hub, Caller(user, actor, token))


@router.get("/session")
def session(hub: Hub, who: Watcher) -> Json:
    """Who is signed in, what they may do, and the house's calendar."""
    rights = {"rights": RIGHTS[who.user.role], "may_operate": may_operate(hub, who.user)}
    house = {"separate_duties": hub.site.separate_duties, "house": hub.site.calendar(), "demo": hub.demo}
    return who.user._asdict() | rights | house | {"csrf": who.csrf}


@router.delete("/session", status_code=204)
def sign_out(hub: Hub, who: Watcher, response: Response) -> None:
    hub.accounts.close_session(who.actor, who.token)
    response.delete_cookie(COOKIE)


@router.put("/session/password", status_code=204)
def change_own_password(hub: Hub, who: Watcher, change: PasswordChange) -> None:
    """It signs the user out everywhere."""
    check_password(hub, who.actor.address, who.user.name, change.old)
    hub.accounts.change(who.actor, who.user.name, password=change.new)


@router.get("/users")
def list_logins(hub: Hub, who: Administrator) -> list[Json]:
    return hub.accounts.all()


@router.post("/users", status_code=204)
def add_login(hub: Hub, who: Administrator, login: NewLogin) -> None:
    hub.accounts.add(who.actor, login.name, login.role, login.password)


@router.patch("/users/{name}", status_code=204)
def change_login(hub: Hub, who: Administrator, name: str, change: LoginChange) -> None:
    """It signs that user out everywhere."""
    if login_name(name) == who.user.name:
        raise HTTPException(409, "Ask another administrator to change your own login.")
    hub.accounts.change(who.actor, name, change.role, change.password, change.enabled)
