"""`pitwatch rules`: the games that Pitwatch knows, in plain words."""

from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption, show


def rules(
    name: Annotated[str | None, typer.Argument(help="A shipped game, or a house's TOML file.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the shipped house rules, or show one game in plain words."""
    from pitwatch.profiles import load_rules
    from table_state.rules import PROFILES
    from table_state.wording import describe, summary

    for game in PROFILES.values() if name is None else [load_rules(name)]:
        if name is None:
            text = f"{game.name:<18}{summary(game)}"
        else:
            text = "\n  ".join([game.name, *describe(game)])
        show(game.model_dump(mode="json"), text, as_json)
