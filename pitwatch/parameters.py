"""The tracker's parameters as a file."""

from pathlib import Path

from pitwatch.files import load_toml
from table_state.tracking.parameters import Parameters


def load_parameters(path: Path) -> Parameters:
    """Raises InputError."""
    return load_toml(path, Parameters.model_validate)


def write_parameters(parameters: Parameters) -> str:
    values = parameters.model_dump()
    spreads, chances = values.pop("spreads"), values.pop("chances")
    lines = ["# The tracker's parameters. docs/tracking.md explains them."]
    lines += [f"{name} = {value!r}" for name, value in values.items()]
    for heading, tables in (("spreads", spreads), ("chances", chances)):
        lines += ["", f"[{heading}]"]
        for name, table in tables.items():
            pairs = ", ".join(f'"{key}" = {value!r}' for key, value in table.items())
            lines.append(f'"{name}" = {{ {pairs} }}')
    return "\n".join(lines) + "\n"
