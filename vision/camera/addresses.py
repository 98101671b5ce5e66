"""A camera's address, whose user, path and query may each hold a password."""

import re

_ADDRESS = re.compile(r"([a-z][a-z0-9+.-]*):/+([^/?]*)(.*)", re.IGNORECASE | re.DOTALL)
_HOST = re.compile(r"(?P<host>(?P<ip>\d+(\.\d+){3}|\[[\da-fA-F:.]+\])|[\w.-]+)(:\d{1,5})?")


def may_be_address(text: str) -> bool:
    """Whether this could be an address with a password in it, even a mistyped one."""
    return bool(re.search(r"[a-zA-Z]{2}:/|:.*@|[?&/;]\w+=", text))


def shown(source: object) -> str:
    """What may be said of a source: of an address, at most the scheme, host and port."""
    text = str(source)
    if not may_be_address(text):
        return text
    if not (address := _ADDRESS.search(text)) or ":" in text[: address.start()]:
        return "(address hidden)"
    scheme, authority, rest = address.groups()
    login, _, place = authority.rpartition("@")
    host = _HOST.fullmatch(place)
    # A later @ may be the real end of the login, and then what looked like a host or port is password.
    if host and (host["ip"] or "@" not in rest):
        return f"{scheme}://{place}"
    return f"{scheme}://{host['host'] if host and not login else '(address hidden)'}"


def escaped(address: str) -> str:
    """A password typed as it is may hold a #, where FFmpeg would take the address to end."""
    return re.sub(r"^[^/]*//[^/?]*@", lambda login: login[0].replace("#", "%23"), address)
