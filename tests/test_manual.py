"""The manual's commands run as they are written, and its links and paths lead somewhere."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import cv2
import httpx
import pytest

from table_state.cards import parse_card
from vision.drawing.canvas import filled, paste
from vision.drawing.deck import Design, draw_face

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```\n", re.MULTILINE | re.DOTALL)
ACTIVATE = ". .venv/bin/activate"

# What a command must print, where the page tells of it in words instead of showing it.
PROMISED = {
    "make test": "tests collected",
    "pitwatch rules spanish-21": "Blackjack pays 3:2",
    "pitwatch read": "K♦",
    "pitwatch analyze": "dealer_stood_on_soft_17",
}


def shown_commands():
    """Each command of the two pages once, in order, with the output that is shown under it."""
    commands = {}
    for page in ("README.md", "docs/trying-it.md"):
        for language, text in BLOCK.findall((ROOT / page).read_text("utf-8")):
            if language == "console":
                command, _, output = text.removeprefix("$ ").partition("\n")
                commands[command] = output
            else:
                commands |= dict.fromkeys(line.split("  #")[0].strip() for line in text.splitlines())
    return commands


@pytest.fixture
def checkout(tmp_path):
    """A source folder in which make has installed this environment, and the user has saved a photo."""
    for name in ("Makefile", "pyproject.toml", "deploy"):
        (tmp_path / name).symlink_to(ROOT / name)
    (venv := tmp_path / ".venv").joinpath("bin").mkdir(parents=True)
    for name in ("activate", "pitwatch", "pytest"):
        (venv / "bin" / name).symlink_to(Path(sys.executable).with_name(name))
    for name in ("bin/pip", ".product", ".tools"):  # by which make knows that nothing needs installing
        (venv / name).touch()
    photo = filled(500, 300, (60, 110, 30))
    paste(photo, draw_face(parse_card("KD"), Design(), 110).image, (120, 150), 0)
    cv2.imwrite(str(tmp_path / "photo.jpg"), photo)
    return tmp_path


def shell(line, folder, make_arguments=""):
    """A user's shell, which knows nothing of the make that may be running these tests."""
    env = {name: value for name, value in os.environ.items() if name not in ("MAKEFLAGS", "VENV")}
    return subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", line],
        cwd=folder,
        env=env | {"ARGS": make_arguments},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        start_new_session=True,
    )


def test_make_demo_prints_the_address_of_the_pit_display(checkout):
    assert "make demo" in shown_commands()
    with shell("make demo", checkout) as demo:
        try:
            address = next(found[0] for line in demo.stdout if (found := re.search(r"http://\S+", line)))
            page = httpx.get(address, trust_env=False, timeout=60)
        finally:
            os.killpg(demo.pid, signal.SIGINT)
            demo.communicate(timeout=60)
    assert "Error feed" in page.text


def test_the_other_commands_do_what_the_pages_say(checkout):
    commands, printed = shown_commands(), {}
    del commands["make demo"], commands[ACTIVATE]
    for command, shown in commands.items():
        # The suite cannot run itself, so `make test` only collects this file.
        with shell(f"{ACTIVATE} && {command}", checkout, f"--collect-only {__file__}") as process:
            printed[command] = output = process.communicate(timeout=300)[0]
        assert process.returncode == 0, f"{command}\n{output}"
        if shown:
            assert output == shown
    for start, words in PROMISED.items():
        [command] = (command for command in commands if command.startswith(start))
        assert words in printed[command]
    assert list(checkout.glob("marked/photo*"))


def prose(page):
    return BLOCK.sub("", page.read_text("utf-8"))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert broken == []


@pytest.mark.parametrize("page", ["README.md", "docs/architecture.md"])
def test_the_files_that_a_contributor_is_sent_to_exist(page):
    paths = re.findall(r"`([a-z_]+/[a-z\d_./-]*)`", prose(ROOT / page))
    from_the_root = [path for path in paths if (ROOT / path.split("/")[0]).is_dir()]
    assert from_the_root and [path for path in from_the_root if not (ROOT / path).exists()] == []


def test_the_readme_links_to_every_page():
    readme = prose(ROOT / "README.md")
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)}" not in readme] == []
