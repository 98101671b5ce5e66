"""Gathering named cards from a user's photos or recording, and keeping a deck that reads them better."""

import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import Any

from calibration.layout import Layout
from pitwatch.errors import InputError
from pitwatch.files import file_errors
from pitwatch.labels import photos_in
from pitwatch.shoes import load_decoder, read_shoe_log
from pitwatch.station.camera import fit
from shoe_driver import CardDrawn
from table_state.cards import DECK
from vision.camera.held_pictures import with_held_pictures
from vision.camera.sources import video_frames
from vision.images import Floats, Image, read_image
from vision.learning.cutouts import Pictures, cut_out, named_by_place
from vision.learning.lessons import Lesson, from_list, from_rows
from vision.learning.shoe_lessons import MOST_CARDS, from_recording
from vision.reader import Reader
from vision.reading.deck_file import save_deck
from vision.reading.models_folder import DECK_FILE

Progress = Callable[[Iterable[Any], str], Iterable[Any]]


def photo_lessons(places: Sequence[Path], reader: Reader, progress: Progress) -> list[Lesson]:
    lessons: list[Lesson] = []
    for photo in progress([photo for place in places for photo in photos_in(place)], "Finding cards"):
        if len(lessons) < MOST_CARDS:
            image = read_image(photo.path)
            reads = reader.read_photo(image, photo.card_width)
            lessons += (
                from_rows(image, reads) if photo.cards is None else from_list(image, reads, photo.cards)
            )
    if not lessons:
        raise InputError(
            "no card could be named: lay each suit in a row of its own, from ace to king. "
            "If `pitwatch read` does not find these cards, add --new-design"
        )
    return lessons


def face_pictures(places: Sequence[Path], progress: Progress) -> Pictures:
    """From a deck laid out in order, or from photos of one named card each."""
    photos = [photo for place in places for photo in photos_in(place)][:MOST_CARDS]
    named: Pictures = {}
    laid_out = []
    for photo in progress(photos, "Cutting out cards"):
        cutouts = cut_out(read_image(photo.path))
        if photo.cards is None:
            laid_out.append(cutouts)
        elif len(photo.cards) == len(cutouts) == 1 and "?" not in photo.cards[0]:
            named.setdefault(photo.cards[0], []).append(cutouts[0].image)
        else:
            raise InputError(f"{photo.path}: a named photo must show one card, whole, on plain cloth")
    try:
        faces = named_by_place(laid_out) if laid_out else {}
    except ValueError as error:
        raise InputError(f"cannot learn: {error}") from None
    if missing := [str(card) for card in DECK if card not in faces | named and card.rank != "T"]:
        raise InputError(f"cannot learn: there is no picture of {', '.join(missing)}")
    return {card: faces.get(card, []) + named.get(card, []) for card in faces | named}


def back_pictures(photos: Sequence[Path]) -> list[Image]:
    backs = []
    for photo in photos:
        if not (cutouts := cut_out(read_image(photo))):
            raise InputError(
                f"{photo}: no card was found; lay the backs apart on plain cloth of another colour"
            )
        backs += [cutout.image for cutout in cutouts]
    return backs


def recording_lessons(
    video: Path, layout: Layout, log: Path, protocol: str, reader: Reader, progress: Progress
) -> list[Lesson]:
    decoder = load_decoder(protocol)
    heard = [(read.time, message) for read in read_shoe_log(log) for message in decoder.feed(read.data)]
    draws = [(time, message.card) for time, message in heard if isinstance(message, CardDrawn)]
    if not draws:
        raise InputError(f"{log}: it holds no card in the {protocol} protocol")
    with closing(with_held_pictures(video_frames(video))) as frames:
        first = next(frames)
        watched = progress(chain([first], frames), "Watching")
        lessons = from_recording(watched, draws, fit(layout, first, str(video)), reader)
    if not lessons:
        raise InputError(f"{log}: its cards do not match those that land in {video}")
    return lessons


def keep(folder: Path, reader: Reader, deck: Floats | None = None) -> None:
    """The networks are copied too, so that the deck outlives an upgrade that ships others."""
    files = reader.files
    with file_errors(folder, "write"):
        folder.mkdir(parents=True, exist_ok=True)
        for name, model in (("detector", files.detector), ("classifier", files.classifier)):
            if model.parent.resolve() != folder.resolve():
                shutil.copyfile(model, folder / f"{name}{model.suffix}")
        if deck is not None:
            save_deck(folder / DECK_FILE, deck, files.classifier)
