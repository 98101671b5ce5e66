"""What staff have said about a round, as the text that goes into its export."""

from collections.abc import Sequence
from datetime import UTC, datetime

import sqlalchemy as sa

from pitwatch.hub.pit import incidents
from pitwatch.hub.pit.incidents import RoundId
from pitwatch.hub.storage.database import rows
from pitwatch.hub.storage.schema import identity, messages, rounds
from pitwatch.hub.surveillance import search
from pitwatch.messaging.payloads import Alert, ShoeRead
from pitwatch.messaging.topics import TOPICS
from pitwatch.records.round_text import as_text, moment
from pitwatch.records.signing import Signer

_KINDS = {"passed": "passed to surveillance", "dismissal_asked": "asked surveillance to dismiss"}


def signer(engine: sa.Engine) -> Signer:
    return Signer(bytes.fromhex(rows(engine, sa.select(identity))[0].secret))


def notes_on(engine: sa.Engine, at: RoundId, news: Sequence[str] = ()) -> str:
    """Empty if nothing has been said."""
    remarks, dealer = incidents.remarks_on(engine, at), _dealer(engine, at)
    if not remarks and not dealer and not news:
        return ""
    findings = {row.id: incidents.as_json(row)["finding"]["message"] for row in incidents.of(engine, at)}
    lines = [f"What staff have said about table {at.table_id}, round {at.round}, oldest first", "", *dealer]
    for remark in remarks:
        kind = _KINDS.get(remark["kind"], remark["kind"])
        about = f": {findings[remark['alert']]}" if remark["alert"] in findings else ""
        lines.append(f"{moment(remark['time'])}, {remark['user']}, {kind}{about}")
        lines += [*(f"  > {line}" for line in remark["text"].splitlines()), ""]
    lines += ["What the table has said since it made this export", "", *news, ""] if news else []
    lines.append(f"Added by the hub at {moment(datetime.now(UTC))} to the export whose parts are listed in")
    return as_text(lines)


def later_news(alerts: Sequence[str], reads: Sequence[ShoeRead]) -> list[str]:
    """Alerts as they were published, and unsealed reads, in words."""
    lines = []
    for alert in map(TOPICS["alerts"].payload.validate_json, alerts):
        said = alert.finding.message if isinstance(alert, Alert) else alert.reason
        lines.append(f"{moment(alert.time)}, {alert.type}: {said}")
    return lines + [f"{read.at:6.1f} s  The shoe read {read.card}" for read in reads]


def _dealer(engine: sa.Engine, at: RoundId) -> list[str]:
    """Said only where the evidence itself names somebody else."""
    keys = [
        row.message
        for row in rows(engine, sa.select(rounds.c.message).join(messages).where(at.within(messages)))
    ]
    for ended in search.ended(engine, keys):
        if "recorded_dealer" in ended:
            was, now = (ended[key] or "nobody" for key in ("recorded_dealer", "dealer_name"))
            return [f"The table named {was} as the dealer. By the hub's audit log, it is {now}.", ""]
    return []
