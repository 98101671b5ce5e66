"""The topics' JSON Schemas. `python -m pitwatch.messaging.schemas docs/schemas` writes them."""

import json
import sys
from pathlib import Path

from pitwatch.messaging.topics import TOPICS


def schemas() -> dict[str, str]:
    """The text of each schema, by file name."""
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.json": json.dumps(dialect | topic.payload.json_schema(), indent=2) + "\n"
        for name, topic in TOPICS.items()
    }


if __name__ == "__main__":
    for file_name, text in schemas().items():
        Path(sys.argv[1], file_name).write_text(text, encoding="utf-8")
