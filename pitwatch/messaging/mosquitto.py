"""The logins of a Mosquitto on this machine, found through its own configuration file."""

import base64
import fcntl
import hashlib
import os
import secrets
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pitwatch.errors import InputError
from pitwatch.files import file_errors, read_lines

_ROUNDS = 101  # Mosquitto's own choice, and ample for a random password


class Mosquitto:
    def __init__(self, config: Path) -> None:
        options = dict(words for line in read_lines(config) if len(words := line.strip().split(None, 1)) == 2)
        if "password_file" not in options:
            raise InputError(f"{config}: it names no password_file")
        self._logins = config.parent / options["password_file"]
        self._pid, self._rules = (
            config.parent / options[name] if name in options else None for name in ("pid_file", "acl_file")
        )

    def special_logins(self) -> set[str]:
        """Those with access rules of their own."""
        lines = (line.split(None, 1) for line in (read_lines(self._rules) if self._rules else ()))
        return {words[1].strip() for words in lines if len(words) == 2 and words[0] == "user"}

    def set_login(self, name: str, password: str | None) -> None:
        """None ends the login. The file is replaced in one step, since the broker may read it at any time."""
        path = self._logins
        with file_errors(path, "change"), _locked(path.parent) as folder:
            lines = [line for line in read_lines(path) if line.partition(":")[0] != name]
            lines += [f"{name}:{_hashed(password)}"] if password else []
            draft, old = path.with_name(f"{path.name}.new"), path.stat()
            with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                os.fchown(file.fileno(), old.st_uid, old.st_gid)
                os.fchmod(file.fileno(), old.st_mode)
                file.writelines(f"{line}\n" for line in lines)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
            os.fsync(folder)

    def reload(self) -> bool:
        """Whether a running broker was told. It then drops every client whose login no longer holds."""
        if not self._pid:
            return False
        try:
            pid = int(self._pid.read_text())
            if Path(f"/proc/{pid}/comm").read_text().strip() != "mosquitto":  # the file outlived a crash
                return False
            os.kill(pid, signal.SIGHUP)
        except (OSError, ValueError):
            return False
        return True


def _hashed(password: str) -> str:
    """As mosquitto_passwd writes it. That program would show the password in the list of processes."""
    salt = secrets.token_bytes(12)
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, _ROUNDS)
    return f"$7${_ROUNDS}${base64.b64encode(salt).decode()}${base64.b64encode(digest).decode()}"


@contextmanager
def _locked(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield descriptor
    finally:
        os.close(descriptor)
