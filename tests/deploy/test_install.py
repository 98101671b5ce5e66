"""install.sh into a scratch prefix. A tiny wheel stands in for Pitwatch where only the script is on trial."""

import os
import platform
import shutil
import subprocess
import sys
import tomllib
import zipfile
from itertools import chain

import pytest
from packaging.requirements import Requirement

from benchmarks.harness.broker import program
from tests.fixtures.site import DEPLOY

WHEELS = DEPLOY.parent / "build" / f"pitwatch-{platform.machine()}" / "wheels"
AT_A_TABLE = ["admin.restore", "calibrate.web", "doctor.examination", "learning", "station.live", "watchdog"]
MODEL_CHECK = "from pitwatch.doctor.sight import model_check; print(model_check(None).fact)"


def run(*line, status=0):
    environment = os.environ | {"PYTHON": os.path.realpath(sys.executable)}
    done = subprocess.run(list(map(str, line)), capture_output=True, text=True, env=environment, timeout=600)
    assert done.returncode == status, done.stderr
    return done.stdout + done.stderr


def stand_in(kit, version, needs=""):
    shutil.rmtree(kit / "wheels", ignore_errors=True)
    (kit / "wheels").mkdir()
    info = f"pitwatch-{version}.dist-info"
    about = f"Metadata-Version: 2.1\nName: pitwatch\nVersion: {version}\nProvides-Extra: postgresql\n"
    with zipfile.ZipFile(kit / f"wheels/pitwatch-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr("stand_in.py", f"def main(): print('pitwatch {version}')")
        wheel.writestr(f"{info}/METADATA", about + (needs and f"Requires-Dist: {needs}\n"))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/entry_points.txt", "[console_scripts]\npitwatch = stand_in:main\n")
        wheel.writestr(f"{info}/RECORD", "")


@pytest.fixture
def kit(tmp_path):
    if sys.platform != "linux":
        pytest.skip("install.sh is for Linux")
    return shutil.copytree(DEPLOY, tmp_path / "kit")


def test_an_upgrade_replaces_the_release_and_one_that_fails_changes_nothing(kit, tmp_path):
    prefix = tmp_path / "root"
    install, command = (kit / "install.sh", "table", "--prefix", prefix), prefix / "usr/local/bin/pitwatch"
    for old in ("0.8-00000000", "0.9-00000000"):
        (prefix / "opt/pitwatch" / old).mkdir(parents=True)
    (prefix / "opt/pitwatch/current").symlink_to("0.9-00000000")
    stand_in(kit, "1.0")
    assert "Enrol the table" in run(*install)
    stand_in(kit, "2.0", needs="not-in-the-folder")
    assert "nothing has changed" in run(*install, status=2)
    assert run(command) == "pitwatch 1.0\n"
    assert sorted(path.name[:3] for path in prefix.glob("opt/pitwatch/*")) == ["0.9", "1.0", "cur"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "table or a hub"),
        ("table --name hub.example", "is for a hub"),
        ("table --enrolment", "needs a value"),
        ("table --enrolment nowhere", "has no table.toml"),
        ("hub --colour", "unknown argument --colour"),
    ],
)
def test_bad_arguments_get_one_message(kit, tmp_path, arguments, message):
    [line] = run(kit / "install.sh", "--prefix", tmp_path / "root", *arguments.split(), status=2).splitlines()
    assert message in line and not (tmp_path / "root").exists()


def test_a_hub_and_a_table_install_with_no_index_and_keep_their_settings(kit, tmp_path):
    if not WHEELS.is_dir():
        pytest.skip("there is no wheel folder; `make wheels` fetches it")
    program("mosquitto"), program("openssl")
    (kit / "wheels").symlink_to(WHEELS)
    prefix = tmp_path / "root"
    etc, command = prefix / "etc/pitwatch", prefix / "usr/local/bin/pitwatch"
    install = kit / "install.sh", "--prefix", prefix
    run(*install, "hub", "--name", "hub.example")
    enrol = command, "enrol", etc / "hub.toml", "t1", "--rules", "us-shoe", "-o"
    run(*enrol, tmp_path / "first")
    said = run(*install, "table", "--enrolment", tmp_path / "first")
    assert "Calibrate the table" in said and "Installing" not in said
    assert 'url = "https://hub.example:8021"' in (etc / "table.toml").read_text()
    assert "load and run" in run(prefix / "opt/pitwatch/current/bin/python", "-Ic", MODEL_CHECK)

    (etc / "table.toml").write_text((etc / "table.toml").read_text() + "# edited\n")
    run(*enrol, tmp_path / "second", "--replace")
    run(*install, "table", "--enrolment", tmp_path / "second")
    assert (etc / "table.toml").read_text().endswith("# edited\n")
    assert (etc / "t1.hub-password").read_text() == (tmp_path / "second/t1.hub-password").read_text()
    key = prefix / "var/lib/pitwatch/t1.journal.key"
    assert key.read_text() == (tmp_path / "first/records/t1.journal.key").read_text()
    assert not any(path.stat().st_mode & 0o077 for path in [etc, key, *etc.iterdir()])
    assert len(list(prefix.glob("etc/systemd/system/*.service"))) == 3
    shutil.rmtree(prefix)  # 400 MB


def test_a_table_gets_none_of_the_hubs_packages_and_needs_none(kit, tmp_path):
    if not WHEELS.is_dir():
        pytest.skip("there is no wheel folder; `make wheels` fetches it")
    (kit / "wheels").symlink_to(WHEELS)
    run(kit / "install.sh", "--prefix", prefix := tmp_path / "root", "table")
    release = prefix / "opt/pitwatch/current"
    installed = {path.name.partition("-")[0].lower() for path in release.glob("lib/*/site-packages/*-info")}
    assert "onnxruntime" in installed and not installed & {"alembic", "iotcore", "psycopg", "sqlalchemy"}
    run(release / "bin/python", "-Ic", f"import {', '.join(f'pitwatch.{name}' for name in AT_A_TABLE)}")
    assert "only what a table needs" in run(release / "bin/pitwatch", "hub", status=2)
    shutil.rmtree(prefix)


def test_every_dependency_has_a_pin_within_its_range():
    project = tomllib.loads((DEPLOY.parent / "pyproject.toml").read_text())["project"]
    pins = dict(line.split("==") for line in (DEPLOY / "constraints.txt").read_text().splitlines()[1:])
    for need in map(Requirement, chain(project["dependencies"], *project["optional-dependencies"].values())):
        assert pins[need.name] in need.specifier and "==" not in str(need), need
