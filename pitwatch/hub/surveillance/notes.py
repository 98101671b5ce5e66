"""What staff have said about a round, as the text that goes into its export."""

from datetime import UTC, datetime

import sqlalchemy as sa

from pitwatch.hub.pit import incidents
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.storage.database import rows
from pitwatch.hub.storage.schema import identity
from pitwatch.records.round_text import as_text, moment
from pitwatch.records.signing import Signer


def signer(engine: sa.Engine) -> Signer:
    return Signer(bytes.fromhex(rows(engine, sa.select(identity))[0].secret))


def notes_on(engine: sa.Engine, at: RoundId) -> str:
    """Empty if nothing has been said."""
    if not (remarks := incidents.remarks_on(engine, at)):
        return ""
    findings = {row.id: incidents.as_json(row)["finding"]["message"] for row in incidents.of(engine, at)}
    lines = [f"What staff have said about table {at.table_id}, round {at.round}, oldest first", ""]
    for remark in remarks:
        kind = "passed to surveillance" if remark["kind"] == "passed" else remark["kind"]
        about = f": {findings[remark['alert']]}" if remark["alert"] in findings else ""
        lines.append(f"{moment(remark['time'])}, {remark['user']}, {kind}{about}")
        lines += [*(f"  > {line}" for line in remark["text"].splitlines()), ""]
    lines.append(f"Added by the hub at {moment(datetime.now(UTC))} to the export whose parts are listed in")
    return as_text(lines)
