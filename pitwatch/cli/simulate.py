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
    rules: Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="The game.")] = "us-shoe",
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
    tilt: Annotated[
        float | None, typer.Option(metavar="DEGREES", help="The camera's tilt from the vertical, up to 55.")
    ] = None,
    felt: Annotated[
        str | None, typer.Option(metavar="COLOUR", help="Such as `green`, `tan`, `pale` or `1e7034`.")
    ] = None,
    sleeves: Annotated[str | None, typer.Option(metavar="COLOUR", help="A colour, `felt` or `bare`.")] = None,
    shadows: Annotated[
        float | None, typer.Option(metavar="SHARE", help="How much light a shadow takes, such as 0.4.")
    ] = None,
    look: Annotated[
        list[str] | None,
        typer.Option(
            help="`print`, `pale-backs`, `idle-hand`, `side-bets`, or `varied` for a bit of everything."
        ),
    ] = None,
    trouble: Annotated[
        list[str] | None,
        typer.Option(help="What the recorder does, such as `frozen` or `night-mode`; repeat it for more."),
    ] = None,
    chips: Annotated[
        bool, typer.Option("--chips", help="Players bet, and the dealer pays and takes, at times wrongly.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Make a recording of a simulated table, with its shoe log and what really happened."""
    from pitwatch.files import file_errors
    from pitwatch.profiles import load_rules
    from pitwatch.simulator.faces import load_faces
    from pitwatch.simulator.look import PLAIN, Look
    from pitwatch.simulator.recording import file_names, record
    from pitwatch.simulator.simulation import Simulation, usual_errors
    from pitwatch.simulator.style import TIDY, Mess
    from pitwatch.simulator.troubles import Trouble

    house = load_rules(rules)
    asked = [None if code.lower() == "none" else code.lower() for code in error or ()]
    if len(asked) > rounds:
        raise InputError(f"--error is given {len(asked)} times, for {rounds} rounds")
    plan = chain(asked, repeat(None)) if asked else usual_errors(house, chips=chips)
    try:
        with file_errors(faces or out):
            deck = load_faces(faces) if faces else None
        details = [name for name in look or () if name.lower() != "varied"]
        usual = PLAIN if details == (look or []) else Look.varied(seed)
        troubles, messes = Trouble.named(trouble or ()), reduce(or_, map(Mess.named, mess or ()), TIDY)
        simulation = Simulation(
            house, seed, players, messes, deck, usual.but(tilt, felt, sleeves, shadows, details), chips
        )
        played = [simulation.next_round(code) for code in islice(plan, rounds)]
    except ValueError as problem:
        raise InputError(str(problem)) from None
    seconds, files = round(played[-1][1].end, 1), file_names(troubles)
    with file_errors(out, "write to"):
        if taken := [name for name in files if (out / name).exists()]:  # they could be a real table's
            raise InputError(f"{out / taken[0]} already exists; remove it or choose another folder")
        out.mkdir(parents=True, exist_ok=True)
        note(f"Recording {seconds:.0f} s of {house.name}...")
        record(simulation, played, out, troubles)
    show(
        {"folder": str(out), "rounds": rounds, "seconds": seconds},
        f"Wrote {', '.join(files)} in {out}",
        as_json,
    )
