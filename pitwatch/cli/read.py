"""`pitwatch read`: the cards and chips in photographs."""

import math
from collections import Counter
from pathlib import Path
from statistics import median
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.photos import ModelsOption, load_reader, vision_errors
from pitwatch.errors import InputError

if TYPE_CHECKING:
    from vision.reader import CardRead
    from vision.reading.stacks import StackRead


def read(
    images: Annotated[
        list[str], typer.Argument(help="Photos: JPEG, PNG, HEIC, WebP, TIFF or BMP.", metavar="IMAGE...")
    ],
    card_width: Annotated[
        float | None,
        typer.Option(
            min=20, max=5000, metavar="PX", help="Roughly how many pixels wide a card is. Found if left out."
        ),
    ] = None,
    annotate: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Save a copy of each photo here, with the cards marked."),
    ] = None,
    chips: Annotated[bool, typer.Option("--chips", help="Find the stacks of chips too.")] = False,
    models: ModelsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Name the cards in photos. A photo that cannot be opened is reported, and the others are still read."""
    from vision.annotate import annotate as mark_cards
    from vision.images import ImageError, read_image, write_image
    from vision.reading.stacks import StackFinder

    if card_width and math.isnan(card_width):
        raise InputError("--card-width: nan is not a number of pixels")
    reader, failed = load_reader(models), False
    with vision_errors():
        finder = StackFinder() if chips else None
    for name, copy in zip(images, _copy_names(images), strict=True):
        try:
            image = read_image(Path(name))
            cards = reader.read_photo(image, card_width)
            width = card_width or (median(card.width for card in cards) if cards else None)
            stacks = finder.find_in_photo(image, width) if finder else None
            show(_record(name, cards, stacks), _text(name, cards, stacks), as_json)
            if annotate:
                write_image(annotate / copy, mark_cards(image, cards, stacks or ()))
        except ImageError as error:
            note(f"pitwatch: {error}")
            failed = True
    raise typer.Exit(2 if failed else 0)


def _copy_names(images: list[str]) -> list[str]:
    """Names that overwrite neither the photos nor each other."""
    used: Counter[str] = Counter()
    names = []
    for stem in (Path(name).stem for name in images):
        used[stem] += 1
        names.append(f"{stem}.cards.jpg" if used[stem] == 1 else f"{stem}.cards-{used[stem]}.jpg")
    return names


def _record(name: str, cards: list["CardRead"], stacks: list["StackRead"] | None) -> dict[str, object]:
    return {
        "image": name,
        "cards": [_entry(card) for card in cards if card.face != "cut"],
        "cut_cards": [_place(card) for card in cards if card.face == "cut"],
    } | ({} if stacks is None else {"stacks": list(map(_stack, stacks))})


def _stack(stack: "StackRead") -> dict[str, object]:
    center, top = ([round(value, 1) for value in place.tolist()] for place in (stack.center, stack.top))
    return {
        "center": center,
        "top": top,
        "width": round(stack.width, 1),
        "confidence": round(stack.confidence, 4),
    }


def _entry(card: "CardRead") -> dict[str, object]:
    from table_state.cards import RANKS, SUITS

    entry = {"card": str(card.card), "confidence": round(card.confidence, 4), "doubtful": card.doubtful}
    if card.face == "up":
        entry["ranks"] = {
            rank: round(chance, 4) for rank, chance in zip(RANKS, card.ranks.tolist(), strict=True)
        }
        entry["suits"] = {
            suit: round(chance, 4) for suit, chance in zip(SUITS, card.suits.tolist(), strict=True)
        }
    return entry | _place(card)


def _place(card: "CardRead") -> dict[str, object]:
    center = [round(value, 1) for value in card.center.tolist()]
    return {"center": center, "angle": round(card.angle, 1), "width": round(card.width, 1)}


def _text(name: str, cards: list["CardRead"], stacks: list["StackRead"] | None) -> str:
    names = {"down": "face down", "cut": "cut card"}
    words = [names.get(card.face, card.card.pretty) + " (doubtful)" * card.doubtful for card in cards]
    chips = "" if stacks is None else f"; {len(stacks) or 'no'} stack{'s' * (len(stacks) != 1)} of chips"
    return f"{name}: {', '.join(words) or 'no cards'}{chips}"
