import json
import random
import shutil
import subprocess
import warnings
import zipfile

import av
import pytest

from benchmarks.harness.broker import program
from pitwatch.errors import InputError
from pitwatch.export import export
from pitwatch.records.archive import Archive, beside
from pitwatch.records.bundle import add_notes, read_records, verify_export, write_bundle
from pitwatch.records.replay import rounds
from pitwatch.records.signing import Key, Signer
from pitwatch.records.verify import TamperError
from tests.pitwatch.records.test_verify import alter

HUB = Signer(bytes(32))


def with_notes(original, path):
    with path.open("w+b") as file:
        add_notes(original, "Dismissed: a card was misread.\n", HUB, file)
    return path


@pytest.fixture
def annotated(exported, tmp_path):
    return with_notes(exported, tmp_path / "annotated.zip")


def parts_of(path):
    with zipfile.ZipFile(path) as bundle:
        return [(name, bundle.read(name)) for name in bundle.namelist()]


def export_round(journal, number, folder):
    with Archive(journal) as archive:
        done = export(archive, Key(beside(journal, "key")), number, path := folder / f"{number}.zip")
    verify_export(path)
    return done, dict(parts_of(path))


def lines(edit):
    return lambda parts: [
        (name, b"".join(edit(data.splitlines(True))) if name == "records.txt" else data)
        for name, data in parts
    ]


def test_an_export_holds_the_round_and_its_clip_is_in_step(exported, recorded, tmp_path):
    parts = dict(parts_of(exported))
    assert "Dealer stood on 6♦ A♠" in parts["report.txt"].decode()
    assert {name.partition("/")[0] for name in parts} >= {"stills", "video", "run.json", "records.txt"}
    (tmp_path / "clip.mp4").write_bytes(parts["clip.mp4"])
    with Archive(recorded) as archive, av.open(tmp_path / "clip.mp4") as clip:
        [found], stream = rounds(archive, 2), clip.streams.video[0]
        assert (stream.codec_context.name, stream.pix_fmt) == ("h264", "yuv420p")
        lumas = [frame.to_ndarray()[: frame.height] for frame in clip.decode(stream)]
    assert len(lumas) / 10 == pytest.approx(found.ended.duration, abs=0.2)
    for step in found.ended.moves:  # each frame's brightness is its time
        luma, tenths = lumas[round(step.at * 10)], round((found.span.start + step.at) * 10)
        assert (luma[20:60].mean() - 20 - tenths + 100) % 200 - 100 == pytest.approx(0, abs=9)
        assert luma[92:].max() > luma[92:].min() + 60  # the date and time


def test_a_sealed_card_is_exported_only_as_a_digest_until_its_shoe_has_ended(recorded, tmp_path):
    ended, running = (export_round(recorded, number, tmp_path)[1] for number in (3, 4))
    assert b"The shoe read QH" in ended["report.txt"] and b'"QH"' in ended["records.txt"]
    for name in ("report.txt", "records.txt"):
        assert b"4C" not in running[name] + ended[name] and b"<Card".hex().encode() not in running[name]


@pytest.mark.parametrize(("original", "part"), [("exported", "report.txt"), ("annotated", "notes.txt")])
def test_standard_tools_check_it(request, original, part, tmp_path):
    program("openssl")
    with zipfile.ZipFile(path := request.getfixturevalue(original)) as bundle:
        bundle.extractall(tmp_path)

    def check():
        return subprocess.run(["sh", "check.sh"], cwd=tmp_path, capture_output=True, text=True)

    *notes, verdict = check().stdout.splitlines()
    assert verdict == f"Intact, and signed by key {verify_export(path)[0].key}"
    assert [line.split()[-1] for line in notes] == [HUB.public] * (original == "annotated")
    (tmp_path / part).write_text("Nothing happened.")
    assert check().returncode == 1


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda parts: [*parts, ("note.txt", b"")], "note.txt has been added"),
        (lambda parts: [("report.txt", b"first"), *parts], "around them"),
        (lambda parts: parts[::-1], "around them"),
        (lines(lambda all: [*all[:5], all[5].replace(b" 20", b" 19", 1), *all[6:]]), "Record .* changed"),
        (lines(lambda all: all[:5] + all[6:]), "Record .* removed"),
        (lines(lambda all: [*all[:5], all[6], all[5], *all[7:]]), "Record .* moved"),
        (lines(lambda all: all[:-1]), "cut off"),
        (
            lines(lambda all: [b" ".join(line.split()[:7]) + b" -\n" for line in all]),
            "records.txt has been changed",
        ),
    ],
)
def test_an_export_packed_anew_is_caught(exported, tmp_path, edit, problem):
    with pytest.raises(TamperError, match=problem):
        verify_export(repack(exported, edit(parts_of(exported)), tmp_path))


def repack(original, parts, folder):
    with zipfile.ZipFile(folder / "new.zip", "w") as bundle, warnings.catch_warnings(action="ignore"):
        bundle.comment = original.read_bytes()[-128:]
        for name, data in parts:
            bundle.writestr(name, data)
    return folder / "new.zip"


def test_every_part_is_named_when_it_is_changed_or_removed(exported, tmp_path):
    parts = parts_of(exported)
    for name, data in parts:
        others = [part for part in parts if part[0] != name]
        for altered in (others, [*others, (name, data + b" ")]):
            with pytest.raises(TamperError, match=name.removesuffix(".sig") if "SUMS" in name else name):
                verify_export(repack(exported, altered, tmp_path))


@pytest.mark.parametrize("original", ["exported", "annotated"])
def test_any_byte_changed_added_or_cut_is_caught(request, original, tmp_path):
    data, chance = request.getfixturevalue(original).read_bytes(), random.Random(0)
    places = [*chance.sample(range(len(data)), 100), *range(0, 60, 3), *range(len(data) - 400, len(data), 5)]
    flipped = (data[:place] + bytes([data[place] ^ 1 << place % 8]) + data[place + 1 :] for place in places)
    for altered in (*flipped, data + b"\n", b"\n" + data, data[:-1], data[: len(data) // 2], data[:10]):
        (tmp_path / "new.zip").write_bytes(altered)
        with pytest.raises((TamperError, InputError)):
            verify_export(tmp_path / "new.zip")


def test_notes_join_the_tables_parts_and_cannot_be_changed_dropped_or_moved(
    annotated, exported, recorded, tmp_path
):
    *tables, notes, signature, key = parts = parts_of(annotated)
    assert (tables, verify_export(annotated)[0].hub_key) == (parts_of(exported), HUB.public)
    for altered, problem in [
        ([*tables, ("notes.txt", notes[1].replace(b"Dismissed", b"Confirmed")), signature, key], "notes.txt"),
        ([*tables, signature, key], "notes.txt has been removed"),
        (tables, "around them"),
        ([*export_round(recorded, 1, tmp_path)[1].items(), *parts[-3:]], "another export"),
    ]:
        with pytest.raises(TamperError, match=problem):
            verify_export(repack(annotated, altered, tmp_path))
    with pytest.raises(TamperError):  # nor does a hub sign around a file that is not intact
        with_notes(repack(exported, tables[::-1], tmp_path), tmp_path / "signed.zip")


def test_the_command_names_the_key_behind_the_notes(pitwatch, annotated):
    result = pitwatch("verify", annotated, "--hub-key", "0" * 64)
    assert (result.returncode, f"another key: {HUB.public}" in result.stdout) == (1, True)


@pytest.mark.parametrize(
    "change",
    ["replace(body, '6D', '5D') WHERE round = 2", "'{' WHERE round = 2", "'{}' WHERE kind = 'run'"],
)
def test_the_table_does_not_sign_for_a_changed_record(journal, tmp_path, change):
    alter(journal, f"UPDATE records SET body = {change}")
    with pytest.raises(TamperError):
        export_round(journal, 2, tmp_path)


def test_a_torn_segment_is_left_out_and_owned_up_to(journal, tmp_path):
    with Archive(journal) as archive:
        torn = archive.video / archive.footage(archive.span(2)[1])[0][1].file
    torn.write_bytes(torn.read_bytes()[:1000])
    done, parts = export_round(journal, 2, tmp_path)
    assert done.has_clip and torn.name in parts["report.txt"].decode() and f"video/{torn.name}" not in parts


def test_the_command_writes_once_and_never_over_a_file(pitwatch, recorded, tmp_path):
    first, again = (pitwatch("export", recorded, "--round", 1, "--json", cwd=tmp_path) for _ in range(2))
    assert verify_export(tmp_path / json.loads(first.stdout)["file"])[1].round == 1
    assert (again.returncode, "already exists" in again.stderr) == (2, True)


def test_a_name_in_an_export_adds_no_line_to_the_verdict(exported, tmp_path, pitwatch):
    with zipfile.ZipFile(path := shutil.copy(exported, tmp_path), "a") as bundle:
        bundle.writestr("x\nround-2.zip: intact.\u2028\x1b[2J", b"")
    [line] = pitwatch("verify", path).stdout.splitlines()
    assert line.endswith(r"NOT INTACT. x\nround-2.zip: intact.\u2028\x1b[2J has been added.")


def test_many_parts_are_listed_only_a_few_times_and_too_many_are_refused(
    recorded, exported, tmp_path, monkeypatch
):
    about, lists = verify_export(exported)[1], []
    with zipfile.ZipFile(exported) as bundle:
        rows = list(read_records(bundle))
    parts = {f"video/{number}": b"" for number in range(2000)}
    write_bundle(path := tmp_path / "many.zip", Key(beside(recorded, "key")), about, rows, parts)
    namelist = zipfile.ZipFile.namelist
    monkeypatch.setattr(zipfile.ZipFile, "namelist", lambda self: lists.append(1) or namelist(self))
    assert verify_export(path)[1] == about and len(lists) < 20
    monkeypatch.setattr("pitwatch.records.bundle.MAX_PARTS", 2000)
    with pytest.raises(TamperError, match="limit of 2,000 parts"):
        verify_export(path)
