"""A deck's faces from a folder of pictures."""

from pathlib import Path

from table_state.cards import DECK, Card, parse_card
from vision.drawing.canvas import die_cut
from vision.images import SUFFIXES, Image, ImageError, read_image, resize

Faces = dict[Card, Image]  # BGRA, upright

_WIDTH = 250  # pixels: more than any simulated camera sees


def load_faces(folder: Path) -> Faces:
    """From files named for their cards, such as `AS.jpg` or `10h.png`. Raises ValueError or OSError."""
    paths: dict[Card, Path] = {}
    for path in sorted(folder.iterdir()):
        try:
            card = parse_card(path.stem)
        except ValueError:
            continue  # a joker, a back or a note
        if path.suffix.lower() in SUFFIXES and paths.setdefault(card, path) != path:
            raise ValueError(f"{folder}: {paths[card].name} and {path.name} are the same card")
    if missing := [str(card) for card in DECK if card not in paths]:
        cards = " ".join(missing[:6]) + (f" and {len(missing) - 6} more" if len(missing) > 6 else "")
        raise ValueError(f"{folder}: no picture of {cards}; name each file for its card, as in AS.jpg")
    try:
        return {card: die_cut(resize(read_image(paths[card]), _WIDTH, 1.4 * _WIDTH)) for card in DECK}
    except ImageError as error:
        raise ValueError(str(error)) from None
