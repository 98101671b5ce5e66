import pytest
from pydantic import BaseModel, ConfigDict

from pitwatch.errors import InputError
from pitwatch.files import MAX_LINE, load_toml, read_lines, read_text


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_any_editor_gives_the_same_text(tmp_path, encoding, ending):
    path = tmp_path / "notes"
    path.write_bytes("café\n\n€5".replace("\n", ending).encode(encoding))
    assert list(read_lines(path)) == ["café", "", "€5"]
    assert read_text(path) == "café\n\n€5\n"


@pytest.mark.parametrize(
    ("content", "last"),
    [
        (b"", None),
        (b"1:AS D:KD\n" * 30_000 + "José".encode("cp1252"), "José"),
        ("1:A♠ D:K♥\n".encode() * 400_000, "1:A♠ D:K♥"),
        ("version = 1\n".encode("utf-8-sig") + "name = 'é'\n".encode("utf-8-sig"), "name = 'é'"),
        (b"one\r\ntwo\x1a", "two"),
        ("# 山田\nrules = 1".encode("shift_jis"), "rules = 1"),
    ],
    ids=["empty", "late accent", "longer than the sample", "joined", "DOS", "foreign comment"],
)
def test_odd_files_open(tmp_path, content, last):
    (tmp_path / "notes").write_bytes(content)
    assert [None, *read_lines(tmp_path / "notes")][-1] == last


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        (b"\x89PNG\n" + bytes(range(256)), "line 2: this is not a text file"),
        (b"x" * (MAX_LINE + 1), "line 1: longer than the limit"),
        (b"line\n" * 30, "larger than the limit of 100"),
    ],
    ids=["missing", "binary", "long line", "large"],
)
def test_what_cannot_be_read_is_named(tmp_path, content, cause):
    path = tmp_path / "notes"
    if content:
        path.write_bytes(content)
    with pytest.raises(InputError, match=f"notes.*{cause}"):
        read_text(path, 100)


class Seat(BaseModel):
    model_config = ConfigDict(extra="forbid")
    number: int


class Room(BaseModel):
    seats: list[Seat]


@pytest.mark.parametrize(
    ("second_seat", "message"),
    [
        ("number = 'two'", r"line 5: seats\[2\].number = 'two': should be a valid integer"),
        ("numbr = 2", r"line 5: unknown key 'seats\[2\].numbr'"),
        ("", r"line 4: seats\[2\].number is missing"),
        ("number 2", "not valid TOML.*line 5"),
        ("number = " + "[" * 5000, "nested"),
    ],
    ids=["value", "unknown", "missing", "syntax", "deep"],
)
def test_toml_errors_give_line_key_and_value(tmp_path, second_seat, message):
    path = tmp_path / "room.toml"
    path.write_text(f"[[seats]]\nnumber = 1\n\n[[seats]]  # second\n{second_seat}\n")
    with pytest.raises(InputError, match=f"room.toml.*{message}"):
        load_toml(path, Room.model_validate)
