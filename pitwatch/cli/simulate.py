"""`pitwatch simulate`: a recording of a table that never was, with its truth."""

from functools import reduce
from itertools import chain, islice, repeat
from operator import or_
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
    players: Annotated[int, typer.Option(min=1, max=9, help="The most boxes in play.")] = 5,
    mess: Annotated[
        list[str] | None,
        typer.Option(help="A kind of mess, such as `arms` or `light`, or `all`; repeat it for more."),
    ] = None,
    faces: Annotated[
        Path | None, typer.Option(help="A folder with a picture of each card, named as in AS.jpg.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Film a simulated table, with its shoe log and what really happened."""
    from pitwatch.files import file_errors
    from pitwatch.profiles import load_rules
    from pitwatch.simulator.faces import load_faces
    from pitwatch.simulator.recording import FILES, record
    from pitwatch.simulator.simulation import Simulation, usual_errors
    from pitwatch.simulator.style import TIDY, Mess

    house = load_rules(rules)
    asked = [None if code.lower() == "none" else code.lower() for code in error or ()]
    if len(asked) > rounds:
        raise InputError(f"--error is given {len(asked)} times, for {rounds} rounds")
    plan = chain(asked, repeat(None)) if asked else usual_errors(house)
    try:
        with file_errors(faces or out):
            deck = load_faces(faces) if faces else None
        simulation = Simulation(house, seed, players, reduce(or_, map(Mess.named, mess or ()), TIDY), deck)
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
