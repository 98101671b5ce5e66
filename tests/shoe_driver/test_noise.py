import random

import pytest

from benchmarks.harness.cable import at_wrong_speed
from shoe_driver import PROTOCOLS, baud_rate
from shoe_driver.noise import NoiseCheck
from table_state.cards import DECK
from tests.shoe_driver.test_decoders import ENCODERS, angel


def dealt(protocol, cards=DECK):
    return [ENCODERS[protocol](count, card) for count, card in enumerate(cards)]


def faults(check, reads):
    return [check.hear(data) or check.fault for data in reads]


@pytest.mark.parametrize("protocol", PROTOCOLS)
@pytest.mark.parametrize("ratio", [0.25, 0.5, 2, 4, 12])
def test_a_wrong_speed_is_a_fault_until_a_message_comes(protocol, ratio):
    baud = baud_rate(protocol)
    check, cards = NoiseCheck(protocol, baud), random.Random(1).sample(DECK * 2, 40)
    heard = faults(check, [at_wrong_speed(data, baud * ratio, baud) for data in dealt(protocol, cards)])
    assert "speed" in heard[-1]
    assert faults(check, dealt(protocol))[1:] == [""] * 51


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_good_line_with_a_stray_byte_now_and_then_is_no_fault(protocol):
    data = b"\xff".join(dealt(protocol))
    assert not any(faults(NoiseCheck(protocol, 9600), [bytes([byte]) for byte in data]))


def test_long_alarms_and_faces_that_come_late_are_no_fault():
    alarm = b"[Manual Burn Cards]<Alarm:%s>" % (b"E1 " * 24)
    assert not any(faults(NoiseCheck("bee-tek", 9600), [bytes([byte]) for byte in alarm * 3]))
    burns = [3 * angel(count % 9 + 1, "D", 0xD0 + count, 0x80) for count in range(11)]
    assert not any(faults(NoiseCheck("angel-eye", 4800), burns))


@pytest.mark.parametrize(
    ("configured", "spoken", "cause"),
    [("star", "bee-tek", "speak bee-tek"), ("lines", "star", "speak star"), ("bee-tek", "lines", "protocol")],
)
def test_a_wrong_protocol_is_named(configured, spoken, cause):
    assert cause in faults(NoiseCheck(configured, 9600), dealt(spoken))[-1]


def test_a_code_table_for_another_deck_is_named():
    check = NoiseCheck("lines", 9600, {"1010": DECK[0]})
    assert "code table" in faults(check, [b"%d\r\n" % code for code in range(5000, 5030)])[-1]
    assert faults(check, [b"1010\r\n"]) == [""]
