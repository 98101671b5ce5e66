"""`pitwatch simulate`: a recording of a table that never was, with its truth."""

from itertools import chain, islice, repeat
from pathlib import Path
from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.errors import InputError


def simulate(
    out: Annotated[
        Path, typer.Argument(help="A folder for table.mp4, layout.toml, shoe.log and truth.json.")
    ],
    rules: Annotated[str, typer.Option(help="A profile's name or file.")] = "us-shoe",
    rounds: Annotated[int, typer.Option(min=1, max=10_000)] = 8,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same table.")] = 0,
    error: Annotated[
        list[str] | None,
        typer.Option(
            help="The next round's finding code, or `none`; repeat it for each round. "
            "Without it, every third round has an error."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Film a simulated table, with its shoe log and what really happened."""
    from pitwatch.files import file_errors
    from pitwatch.profiles import load_rules
    from pitwatch.simulator.recording import FILES, record
    from pitwatch.simulator.simulation import Simulation, usual_errors

    house = load_rules(rules)
    asked = [None if code.lower() == "none" else code.lower() for code in error or ()]
    if len(asked) > rounds:
        raise InputError(f"--error is given {len(asked)} times, for {rounds} rounds")
    plan = chain(asked, repeat(None)) if asked else usual_errors(house)
    try:
        simulation = Simulation(house, seed)
        played = [simulation.next_round(code) for code in islice(plan, rounds)]
    except ValueError as problem:
        raise InputError(str(problem)) from None
    seconds = round(played[-1][1].end, 1)
    with file_errors(out, "write to"):
        if taken := [name for name in FILES if (out / name).exists()]:  # they could be a real table's
            raise InputError(f"{out / taken[0]} already exists; remove it or choose another folder")
        out.mkdir(parents=True, exist_ok=True)
        note(f"Filming {seconds:.0f} s of {house.name}...")
        record(simulation, played, out)
    show(
        {"folder": str(out), "rounds": rounds, "seconds": seconds},
        f"Wrote {', '.join(FILES)} in {out}",
        as_json,
    )
