from benchmarks.harness.scripted import PICTURE, Script
from pitwatch.station.pipeline import Pipeline
from shoe_driver import decoder
from shoe_driver.log import Read
from table_state.observations import Drawn, Gone, Sensor, Tick
from vision.camera.frames import Frame


def frame(time):
    return Frame.from_bgr(time, PICTURE)


def test_the_shoe_waits_for_the_camera_to_catch_up():
    script = Script()
    pipeline = Pipeline(script, script, decoder("bee-tek"))
    for read in [Read(0.5, b"<Card:"), Read(0.6, b"4S>"), Read(1.5, b"<Card:KH>")]:
        pipeline.hear(read)
    pipeline.see(frame(0))
    script.sights.append(Gone(0, 1))
    for time in (1, 1.1):
        pipeline.see(frame(time))
    assert script.observed == [Sensor(0, "camera", True), Tick(0), Drawn(0.6, "4S"), Gone(1, 1), Tick(1)]
    pipeline.drain()
    assert script.observed[-1] == Drawn(1.5, "KH")


def test_inputs_are_recorded_before_they_are_judged():
    script, calls = Script(), []
    pipeline = Pipeline(
        script, script, decoder("bee-tek"), lambda new: calls.append((new, [*script.observed]))
    )
    pipeline.hear(read := Read(0, b"<Card:4S>"))
    pipeline.see(frame(0))
    assert calls == [([read, Drawn(0, "4S"), Sensor(0, "camera", True), Tick(0)], [])]


def test_no_card_is_made_from_both_sides_of_a_gap():
    script = Script()
    pipeline = Pipeline(script, script, decoder("bee-tek"))
    for news in [
        Read(1, b"<Card:4"),
        Sensor(2, "shoe", False),
        Sensor(3, "shoe", True),
        Read(4, b"S><Card:KH>"),
    ]:
        pipeline.hear(news)
    pipeline.see(frame(5))
    assert [each.card for each in script.observed if isinstance(each, Drawn)] == ["KH"]


def test_a_camera_gap_dates_from_the_last_picture_and_time_goes_on():
    script = Script()
    pipeline = Pipeline(script, script)
    pipeline.see(frame(1))
    pipeline.blind(6, "gone")
    pipeline.blind(7, "gone")
    pipeline.see(frame(8))
    lost, back = Sensor(1, "camera", False, "gone"), Sensor(8, "camera", True)
    assert script.observed[2:] == [lost, Tick(6), Tick(7), back, Tick(8)]


def test_reconnecting_does_not_clear_a_fault_in_the_picture():
    script = Script()
    pipeline = Pipeline(script, script)
    script.sights.append(Sensor(0, "camera", False, "covered"))
    pipeline.see(frame(1))
    pipeline.blind(2, "gone")
    pipeline.see(frame(3))
    assert pipeline.sensors["camera"] == Sensor(3, "camera", False, "covered")
