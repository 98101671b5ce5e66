"""Giving a table its logins at the hub and the broker, and ending them."""

import secrets
import shutil
from pathlib import Path

import sqlalchemy as sa

from pitwatch.admin.table_folder import Passwords, Table, write_table_folder
from pitwatch.errors import InputError
from pitwatch.files import file_errors
from pitwatch.hub.access import audit_log
from pitwatch.hub.config import HubConfig
from pitwatch.hub.evidence import devices
from pitwatch.hub.evidence.queries import set_login
from pitwatch.hub.evidence.schema import logins
from pitwatch.hub.pit import known_tables
from pitwatch.hub.storage.database import rows, writing
from pitwatch.messaging.mosquitto import Mosquitto


class Registrar:
    """`broker` is None at a site that keeps its broker's logins by other means."""

    def __init__(self, hub: HubConfig, engine: sa.Engine, broker: Mosquitto | None) -> None:
        self._hub, self._engine, self._broker = hub, engine, broker

    def enrol(self, table: Table, folder: Path, address: str | None, *, replace: bool) -> str:
        """Make `folder` for the table's device, and give its public key. No login changes before that."""
        self._check_free(table.id, replace)
        passwords = Passwords(secrets.token_urlsafe(32), secrets.token_urlsafe(32))
        with file_errors(folder, "create"):
            folder.mkdir(0o700, parents=True)
        try:
            with file_errors(folder, "write in"):
                key = write_table_folder(folder, table, passwords, self._hub, address)
            with writing(self._engine) as db:
                set_login(db, table.id, passwords.hub)
                devices.enrol(db, table.id, key)
                audit_log.record(db, audit_log.COMMAND_LINE, "enrol table", table.id, f"key {key}")
                if self._broker:
                    self._broker.set_login(table.id, passwords.broker)
        except BaseException:
            shutil.rmtree(folder)
            raise
        known_tables.reinstate(self._engine, audit_log.COMMAND_LINE, table.id)
        return key

    def retire(self, table: str) -> None:
        self._check_not_special(table)
        if self._broker:  # first, since a table that goes on reporting comes back on the display
            self._broker.set_login(table, None)
            self._broker.reload()
        known_tables.retire(self._engine, audit_log.COMMAND_LINE, table)
        with writing(self._engine) as db:
            db.execute(logins.delete().filter_by(table_id=table))

    def _check_free(self, table: str, replace: bool) -> None:
        self._check_not_special(table)
        known = {row.table_id for row in rows(self._engine, sa.select(logins.c.table_id))}
        if twin := next((other for other in known - {table} if other.lower() == table.lower()), None):
            raise InputError(f"table {twin} is already enrolled, and differs from {table} only in case")
        if table in known and not replace:
            raise InputError(
                f"table {table} is already enrolled; --replace ends its logins and makes new ones"
            )

    def _check_not_special(self, table: str) -> None:
        """A table's id is its login at the broker, so it would take over that login's rights."""
        if table in {self._hub.broker.username, *(self._broker.special_logins() if self._broker else ())}:
            raise InputError(f"{table} is a login at the broker that no table may have")
