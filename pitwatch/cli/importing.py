"""`pitwatch import`: from a video to its rounds in a browser."""

import os
import sys
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime, tzinfo
from pathlib import Path
from queue import SimpleQueue
from typing import TYPE_CHECKING, Annotated

import typer

from pitwatch.cli.hub_side import opened_hub
from pitwatch.cli.output import JsonOption, note, show
from pitwatch.cli.service import log_to_stderr, on_stop_signal, progress_bar
from pitwatch.errors import InputError

if TYPE_CHECKING:
    from calibration.layout import Layout
    from pitwatch.hub.config import HubConfig
    from pitwatch.importing.job import Import
    from pitwatch.station.config import TableConfig
    from pitwatch.station.pipeline import MakeWatcher
    from table_state.rules import Rules


def import_(
    video: Annotated[
        Path, typer.Argument(help="A recording, or a folder of one camera's consecutive files.")
    ],
    rules: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="The game. Without this, you are asked.")
    ] = None,
    layout: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The table's layout, if you have one.")
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="What to call the table. Recordings of one name are counted together.")
    ] = None,
    start: Annotated[
        str | None, typer.Option(metavar="TIME", help='When the recording begins, as in "2026-03-01 21:00".')
    ] = None,
    hub: Annotated[
        Path | None, typer.Option(metavar="HUB.TOML", help="Store it in this hub, which may be running.")
    ] = None,
    folder: Annotated[Path, typer.Option(help="Gets the layout and, without --hub, the rounds.")] = Path(
        "pitwatch-trial"
    ),
    replace: Annotated[
        bool, typer.Option("--replace", help="Judge it again, in place of an earlier import.")
    ] = False,
    check: Annotated[
        bool | None, typer.Option(help="Show the layout for checking. At a terminal, a new one is.")
    ] = None,
    models: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Other models than the shipped ones.")
    ] = None,
    parameters: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The tracker's parameters, as `fit` writes them.")
    ] = None,
    chips: Annotated[
        bool, typer.Option("--chips", help="Watch the wagers too, and judge how they are settled.")
    ] = False,
    console: Annotated[bool, typer.Option(help="Without --hub, serve the console until Ctrl-C.")] = True,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For the console; 0 is any free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open pages in a browser.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Calibrate a recording of your own, judge its rounds, and open them in a browser. It raises no alarm."""
    from pitwatch.importing.job import Import
    from pitwatch.layouts import load_layout
    from pitwatch.parameters import load_parameters
    from pitwatch.profiles import load_rules
    from pitwatch.station.config import TableConfig
    from pitwatch.station.pipeline import CardWatchers
    from pitwatch.video.recording import Recording
    from table_state.tracking.parameters import SHIPPED

    log_to_stderr()
    game, given = load_rules(rules) if rules else None, _parse_time(start) if start else None
    tuning, watchers = (
        load_parameters(parameters) if parameters else SHIPPED,
        CardWatchers(models, chips=chips),
    )
    if layout:
        load_layout(layout)  # so that a fault in it is found before any question is asked
    recording, name = Recording(video), _checked_name(name, video)
    if not recording.seconds:  # which also refuses a file that is no video, before any folder is made
        raise InputError(f"{video}: it has no length")
    with opened_hub(hub or _own_hub(folder)) as (site, engine), ExitStack() as stack:
        with progress_bar("Reading the files"):
            job = Import(engine, site.evidence or folder, recording, name, replace=replace)
        _tell_of_earlier(job, game)
        if not job.is_done:
            began = _start_of(job, given, site.time_zone)
            game, table = stack.enter_context(job).journal.settings() or (game or _ask_for_game(), None)
            path = layout or folder / f"layout-{job.fingerprint[:8]}.toml"
            table = table or _layout_for(job, path, check, browser)
            job.begin(began, game.name)
        is_served = console and not hub
        url = stack.enter_context(_serving(site, port)) if is_served else ""
        _announce(job, url, browser, as_json)
        if not job.is_done:
            own = {"journal": job.journal.path, "layout": table, "rules": game, "parameters": tuning}
            config = TableConfig.model_validate(own | {"table": job.table, "shadow": True, "chips": chips})
            _judge(job, began, config, watchers, as_json, may_fail=not is_served)
        if is_served:
            _wait_for_stop(url)


def _own_hub(folder: Path) -> Path:
    """A hub's folder like any other, so that every command that takes a hub.toml works on it."""
    from pitwatch.files import file_errors

    with file_errors(folder, "create"):
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if not (settings := folder / "hub.toml").exists():
            settings.write_text("version = 1\n", encoding="utf-8")
    return settings


def _checked_name(name: str | None, video: Path) -> str:
    if name is None:
        return (video.resolve().name if video.is_dir() else video.stem)[:60]
    if not 0 < len(name := " ".join(name.split())) <= 60:
        raise InputError("--name takes 1 to 60 characters")
    return name


def _parse_time(text: str) -> datetime:
    try:
        time = datetime.fromisoformat(text.strip().upper())
    except ValueError:
        raise InputError(f'--start {text}: give a date and time, as in "2026-03-01 21:00"') from None
    if not 2000 <= time.year < 2100:
        raise InputError(f"--start {text}: the year must be from 2000 to 2099")
    return time


def _tell_of_earlier(job: "Import", game: "Rules | None") -> None:
    if job.earlier and game and game.name != job.earlier.game:
        raise InputError(
            f"{job.recording.path}: it was imported as {job.earlier.game}; "
            f"to judge it as {game.name}, give --replace"
        )
    if job.is_done:
        note("This has been imported already, so nothing is added. To judge it again, give --replace.")
    elif job.earlier:
        note("Going on with the import that was interrupted, under the game, layout and time that it had.")
    elif job.skipped:
        note(f"Leaving out {job.skipped} of the files, which have been imported already.")


def _start_of(job: "Import", given: datetime | None, zone: tzinfo | None) -> datetime:
    from pitwatch.video.recording import in_zone

    if job.earlier:
        return in_zone(job.earlier.began, zone)
    if given and job.skipped:
        raise InputError("--start is the time of the first file, which is left out; give --replace too")
    stated = in_zone(given, zone) if given else job.recording.began(zone)
    began = stated or in_zone(job.guess_start(), zone)
    doubt = "" if stated else ", going only by the file's date. If that is wrong, give --start"
    note(f"The recording begins at {began.astimezone(zone):%Y-%m-%d %H:%M:%S %Z}{doubt}.")
    return began


def _ask_for_game() -> "Rules":
    from pitwatch.profiles import load_rules
    from table_state.rules import PROFILES
    from table_state.wording import summary

    games = {str(number): game for number, game in enumerate(PROFILES.values(), 1)}
    note("\n".join(f"{number:>2}  {game.name:<18}{summary(game)}" for number, game in games.items()))
    while True:
        print(
            "Which game is dealt? Give its number, its name or a rules file: ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        if not (line := sys.stdin.readline()):
            note("")
            raise InputError("say which game is dealt, with --rules")
        try:
            return games.get(answer := line.strip().strip("\"'")) or load_rules(answer)
        except InputError as error:
            note(str(error))


def _layout_for(job: "Import", path: Path, check: bool | None, browser: bool) -> "Layout":
    from pitwatch.files import file_errors
    from pitwatch.importing.calibrating import propose
    from pitwatch.layouts import load_layout
    from pitwatch.station.camera import fit

    if not path.exists():
        check = sys.stdin.isatty() if check is None else check
        with file_errors(path.parent, "create"):
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
        try:
            with progress_bar("Calibrating") as show_progress:
                boxes = propose(job.recording, path, show_progress).boxes
            note(f"Worked out a layout with {len(boxes)} boxes from the play, and saved it as {path}.")
        except ValueError as error:
            if not check:
                raise InputError(
                    f"{str(error).rstrip('.')}. To mark the table by hand, give --check."
                ) from None
            note(str(error))
    if check:
        _have_it_checked(job, path, browser)
    return fit(load_layout(path), next(job.recording.frames()), str(job.recording.path))


def _have_it_checked(job: "Import", path: Path, browser: bool) -> None:
    from pitwatch.importing.calibrating import check_on_page

    enough = threading.Event()

    def await_enter() -> None:
        if os.read(sys.stdin.fileno(), 4096):  # Python cannot exit while a thread is inside `sys.stdin`
            enough.set()

    def invite(url: str) -> None:
        note(f"Check the dealer's place, the boxes and their numbers at {url} and press Save there.")
        if path.exists() and sys.stdin.isatty():
            note("Or press Enter here to take the layout as it is.")
            threading.Thread(target=await_enter, daemon=True).start()
        _open(url, browser)

    check_on_page(job.recording, path, invite, enough)


@contextmanager
def _serving(site: "HubConfig", port: int) -> Iterator[str]:
    from pitwatch.hub.server import Hub
    from pitwatch.messaging.embedded import embedded_broker

    with embedded_broker() as broker, Hub(broker, site.database, port=port, site=site, demo=True) as hub:
        yield hub.url


def _announce(job: "Import", console: str, browser: bool, as_json: bool) -> None:
    page = f"#accuracy/{job.table}"
    text = (
        f"The rounds are at {console}{page}"
        if console
        else "The rounds are under Accuracy, in the hub's console."
    )
    show({"type": "started", "table": job.table, "url": console + page if console else None}, text, as_json)
    _open(console + page, browser and bool(console))


def _open(url: str, is_wanted: bool) -> None:
    if is_wanted:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def _judge(
    job: "Import",
    began: datetime,
    config: "TableConfig",
    watchers: "MakeWatcher",
    as_json: bool,
    *,
    may_fail: bool,
) -> None:
    """A video that breaks off is no reason to close the console on the rounds that it gave."""
    from pitwatch.cli.analyze import show_round

    seconds = job.recording.seconds
    try:
        with progress_bar("Importing") as show_progress:
            for ended in job.run(began, config, watchers, lambda time: show_progress(time, seconds)):
                show_round(ended, as_json, with_times=True)
    except KeyboardInterrupt:
        note("Interrupted. The same command goes on from the last round that was stored.")
        raise
    except InputError as error:
        if may_fail or not job.is_done:
            raise
        note(f"pitwatch: {error}")
    rounds = job.journal.last_round()
    hint = "" if rounds else " Is the layout right for this camera? `pitwatch calibrate` shows it."
    show({"type": "finished", "rounds": rounds}, f"Rounds imported: {rounds}.{hint}", as_json)


def _wait_for_stop(url: str) -> None:
    signals: SimpleQueue[None] = SimpleQueue()
    on_stop_signal(lambda: signals.put(None))
    note(f"The console stays at {url} until Ctrl-C. The same command opens it again.")
    signals.get()
