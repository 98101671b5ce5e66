"""`pitwatch demo`: see the whole product work, with no camera, shoe or broker."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.service import on_stop_signal

if TYPE_CHECKING:
    from table_state.events import Event


def demo(
    rounds: Annotated[int | None, typer.Option(min=1, max=1_000_000, help="Stop after this many.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For the page; 0 is any free one.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Watch a simulated table, whose dealer makes mistakes, on the pit display."""
    from pitwatch.demo import simulated_floor
    from pitwatch.messaging.embedded import embedded_broker

    note("This table is simulated: drawn cards go through the real reader, and shoe bytes through pyserial.")
    with (
        embedded_broker() as broker,
        simulated_floor(broker, partial(_show_event, as_json=as_json), rounds, port) as (hub, station),
    ):
        on_stop_signal(station.stop)
        show(
            {"type": "started", "url": hub.url, "simulated": True},
            f"The pit display is at {hub.url}",
            as_json,
        )
        note("Keep an eye on the dealer in the first two rounds. Ctrl-C stops.")
        station.run()


def _show_event(event: "Event", as_json: bool) -> None:
    from table_state.events import Alert, RoundEnded, Withdrawal

    match event:
        case Alert(round=number, finding=finding, provisional=provisional):
            record = {"type": "alert", "round": number, "provisional": provisional, **finding.as_json()}
            text = f"{'warning' if provisional else 'ALERT'}: {finding.message} [{finding.code}]"
        case Withdrawal(round=number, reason=reason):
            record, text = {"type": "withdrawal", "round": number, "reason": reason}, f"withdrawn: {reason}"
        case RoundEnded(round=number, report=report):
            record = {"type": "round", **report.as_json(number)}
            text = f"{report.verdict}: {report.reason}" if report.reason else report.verdict
        case _:
            return
    show(record, f"Round {number}, {text}", as_json)
