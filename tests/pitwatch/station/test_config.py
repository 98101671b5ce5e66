import shutil

import pytest

from benchmarks.harness.scripted import DEPLOY
from pitwatch.errors import InputError
from pitwatch.station.config import load_config

SMALLEST = 'version = 1\ntable = "t1"\nrules = "us-shoe"\nlayout = "layout.toml"\n[camera]\nsource = 0\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        shutil.copy(DEPLOY / "layout.toml", tmp_path)
        (tmp_path / "table.toml").write_text(text, encoding=encoding)
        return load_config(tmp_path / "table.toml")

    return load


def test_the_example_loads():
    config = load_config(DEPLOY / "table.toml")
    assert (config.table, config.shoe.protocol, config.journal) == (
        "bj-07",
        "bee-tek",
        DEPLOY / "bj-07.journal",
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_defaults(load, tmp_path, encoding):
    config = load(SMALLEST.replace("\n", "\r\n"), encoding)
    assert (config.journal, config.shoe) == (tmp_path / "t1.journal", None)
    assert config.broker.address == ("127.0.0.1", 1883)


def test_paths_are_relative_to_the_file(load, tmp_path):
    (tmp_path / "house.toml").write_text('extends = "us-shoe"')
    text = SMALLEST.replace("us-shoe", "house.toml").replace("= 0", '= "film.mp4"')
    config = load(text + '[broker]\ntls = true\nca_file = "ca.pem"')
    assert (config.rules.name, config.camera.source) == ("house", tmp_path / "film.mp4")
    assert (config.broker.ca_file, config.broker.address[1]) == (tmp_path / "ca.pem", 8883)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("source", "sauce", "line 6: unknown key 'camera.sauce'"),
        ("= 0", "= -1", "line 6: camera.source = -1: should be"),
        ('"t1"', '"pit/1"', "line 2: table = 'pit/1': .*letters"),
        ("us-shoe", "vegas", "line 3: rules = 'vegas': .*us-shoe"),
        ("layout.toml", "none.toml", "line 4: layout = 'none.toml': .*No such file"),
        ("version = 1", "version = 2\nnew = 1", "newer Pitwatch"),
        ("version = 1", "", "version is missing"),
        ("[camera]\nsource = 0", "", "camera is missing"),
        ("= 0", '= 0\n[shoe]\nport = "a"\nprotocol = "x"', "line 9: shoe.protocol = 'x': .*bee-tek"),
        ("= 0", '= 0\n[broker]\nhost = "pit:1883"', "line 8: broker.host = 'pit:1883': .*without"),
        ("= 0", '= 0\n[broker]\nca_file = "a"', "line 7: broker: .*TLS"),
    ],
)
def test_a_mistake_is_named(load, old, new, message):
    with pytest.raises(InputError, match=f"table.toml.*{message}"):
        load(SMALLEST.replace(old, new))
