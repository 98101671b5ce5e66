import socket

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.harness.broker import free_port
from benchmarks.harness.cable import Cable
from benchmarks.harness.scripted import SOFT_17, running, table_config, whole_round
from benchmarks.harness.waiting import wait_for
from pitwatch.errors import InputError
from pitwatch.station.config import MonitorConfig, ShoeConfig
from pitwatch.station.monitor import Vitals, serving
from table_state.events import CardPlayed
from table_state.notation import parse_round
from table_state.observations import Drawn


def get(config, path):
    return httpx.get(f"http://127.0.0.1:{config.monitor.port}{path}", trust_env=False)


def metrics(config):
    families = text_string_to_metric_families(get(config, "/metrics").text)
    samples = (sample for family in families for sample in family.samples)
    return {(s.name.removeprefix("pitwatch_station_"), *s.labels.values()): s.value for s in samples}


def test_health_and_metrics_follow_the_table_and_name_no_card(tmp_path, mosquitto, monkeypatch):
    cable = Cable(tmp_path / "shoe")
    shoe = ShoeConfig(port=str(cable.link), protocol="bee-tek")
    config = table_config(tmp_path, mosquitto.broker, shoe=shoe, monitor=MonitorConfig(port=free_port()))
    with running(config) as script:
        script.say(*whole_round(1, SOFT_17))
        wait_for(
            lambda: get(config, "/health").status_code == 200 and metrics(config)["rounds_total", "error"]
        )
        before = metrics(config)
        cable.send(b"<Card:QH>")
        script.say(CardPlayed(0, 2, *parse_round("D:down:QH")))
        wait_for(lambda: any(isinstance(each, Drawn) for each in script.observed))
        wait_for(lambda: metrics(config)["frames_total",] > before["frames_total",] + 2)
        assert metrics(config).keys() == before.keys()
        assert "QH" not in get(config, "/health").text + get(config, "/metrics").text
        cable.unplug()
        wait_for(lambda: get(config, "/health").status_code == 503)
        assert "unplugged" in get(config, "/health").json()["shoe"]["reason"]
        assert [metrics(config)[key] for key in [("ok",), ("part_ok", "shoe"), ("part_ok", "camera")]] == [
            0,
            0,
            1,
        ]
        assert get(config, "/").status_code == 404
        monkeypatch.setattr("pitwatch.station.monitor.STALLED", 0)
        assert get(config, "/health").json()["stalled"]


def test_a_taken_port_stops_the_station_only_if_it_was_asked_for(caplog):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match="in use"), serving(Vitals(), MonitorConfig(port=port)):
            pass
        with serving(Vitals(), MonitorConfig.model_construct(set(), port=port)):  # as if by default
            assert "monitor.port" in caplog.text


def test_the_default_is_loopback():
    assert MonitorConfig().host == "127.0.0.1"
