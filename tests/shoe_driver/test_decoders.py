import pickle
import random
from functools import reduce
from operator import xor

import pytest

from shoe_driver import PROTOCOLS, CardDrawn, Notice, decoder
from shoe_driver.lines import parse_codes, write_codes
from table_state.cards import DECK, RANKS, parse_card


def angel(number, kind, *payload):
    body = b"%d%s%s\x03" % (number, kind.encode(), bytes(payload))
    return b"\x05%s%02X" % (body, reduce(xor, body))


def star(card):
    body = f"0D{'HDCS'.index(card.suit)}{RANKS.index(card.rank) + 1:X}".encode()
    return b"*%s%02X\r\n" % (body, sum(body))


ENCODERS = {
    "bee-tek": lambda _, card: f" [Game]<Card:{card}> ".encode(),
    "angel-eye": lambda count, card: (
        3 * angel(count % 9 + 1, "d", 0xC0, 0x91 + 16 * "DCSH".index(card.suit) + RANKS.index(card.rank))
    ),
    "star": lambda _, card: star(card),
    "lines": lambda _, card: f"\n{card}\r".encode(),
}


def decode(protocol, pieces, codes=None):
    reader = decoder(protocol, codes)
    return [message for piece in pieces for message in reader.feed(piece)] + reader.finish()


def words(messages):
    return " ".join(str(each.card) if isinstance(each, CardDrawn) else each.kind for each in messages)


@pytest.mark.parametrize(
    ("protocol", "data", "expected"),
    [
        ("bee-tek", b" [Game]<Card:4S>  [Manual Burn Cards]<Card:TH>[GameAlarm]<Card:10H>", "4S TH TH"),
        ("bee-tek", b"rd:9D> [Game]<Car [Game]<Card:KD>", "KD"),
        ("bee-tek", b"[Game]<Alarm:E3 Card Not Read> <W0x01>\r\n[Game]<Game>", "alarm ?? warning ??"),
        ("bee-tek", b"<Card:1\xffS><Card:4>", "?? ??"),
        ("bee-tek", b"<Alarm:E1 Card:AS>", ""),
        ("angel-eye", angel(4, "D", 0x81, 0x80) + bytes.fromhex("05354981AC033532"), "QC"),
        ("angel-eye", angel(1, "D", 0x81, 0xB8) + angel(2, "I", 0x81, 0xB8), "8S"),
        (
            "angel-eye",
            angel(1, "D", 0x81, 0x80) + angel(2, "D", 0x91, 0xCD) + angel(3, "I", 0x81, 0xB8),
            "8S KH",
        ),
        ("angel-eye", angel(1, "D", 0x81, 0x80) + angel(2, "G", 0x80), "?? status"),
        ("angel-eye", angel(1, "D", 0x81, 0x80), "??"),
        ("angel-eye", angel(1, "d", 0xA0, 0x80) + angel(2, "i", 0x81, 0xB7), "7S status"),
        (
            "angel-eye",
            angel(1, "d", 0xA0, 0x80)
            + angel(2, "E", 0x82)
            + angel(3, "i", 0x81, 0xB7)
            + angel(4, "R", 0x81, 0xB7),
            "alarm 7S status status",
        ),
        ("angel-eye", angel(1, "d", 0xA0, 0xB7) + angel(2, "i", 0x81, 0xB7), "7S status"),
        (
            "angel-eye",
            angel(1, "d", 0xA0, 0x80) + angel(2, "C") + angel(3, "i", 0x81, 0xB7),
            "?? cut lost status",
        ),
        ("angel-eye", angel(1, "d", 0xA0, 0x80) + angel(2, "D", 0x81, 0xB8), "?? 8S"),
        ("angel-eye", angel(1, "I", 0x81, 0xB7), "lost"),
        ("angel-eye", angel(1, "D", 0x81, 0xB8) + angel(2, "I", 0x81, 0xB7), "8S lost"),
        (
            "angel-eye",
            angel(1, "D", 0x81, 0x80) + angel(2, "G", 0x80) + angel(3, "I", 0x81, 0xB7),
            "?? status lost",
        ),
        ("angel-eye", angel(1, "D", 0xB7), "lost"),
        ("angel-eye", angel(8, "C") + angel(1, "E", 0x81) + angel(2, "e", 0x81), "cut lost alarm cleared"),
        ("angel-eye", angel(5, "P") + angel(0, "S") + angel(1, "d", 0xC0, 0x91), "status status AD"),
        ("angel-eye", angel(1, "D", 0x81, 0xB8).replace(b"\xb8", b"\xb9") + angel(1, "D", 0x81, 0xB8), "8S"),
        ("star", b"*0D21D7\r\n*0D21D8\r\n*0D0AE5\r\n", "AC lost TH"),
        ("lines", b"AS\r\n10h\rKD\n\n\x02QC\x03\nwhat\n2S", "AS TH KD QC alarm ?? 2S"),
        ("lines", b"AS" + b" " * 500 + b"x\n", "alarm ??"),
    ],
)
def test_streams_whole_and_byte_by_byte(protocol, data, expected):
    assert words(decode(protocol, [data])) == expected
    assert words(decode(protocol, [bytes([byte]) for byte in data])) == expected


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_every_card_and_its_twin(protocol):
    cards = [card for card in DECK for _ in range(2)]
    pieces = [ENCODERS[protocol](count, card) for count, card in enumerate(cards)]
    assert decode(protocol, pieces) == [CardDrawn(card) for card in cards]


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_damage_never_depends_on_the_reads_and_is_recovered_from(protocol):
    rng = random.Random(7)
    for _ in range(300):
        data = bytearray().join(ENCODERS[protocol](count, rng.choice(DECK[1:])) for count in range(8))
        for _ in range(rng.randrange(6)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(4)] = rng.choice([rng.randbytes(rng.choice([0, 1, 200])), data[:at]])
        data = bytes(data) + ENCODERS[protocol](8, DECK[0])
        cuts = sorted(rng.choices(range(len(data)), k=30))
        messages = decode(protocol, [data])
        assert (
            decode(protocol, [data[a:b] for a, b in zip([0, *cuts], [*cuts, None], strict=True)]) == messages
        )
        assert messages[-1] == CardDrawn(DECK[0])


@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_endless_noise_is_not_kept(protocol):
    reader = decoder(protocol)
    for _ in range(100):
        reader.feed(b"<\x05*" + b"1" * 1000)
    assert len(pickle.dumps(reader)) < 1000


def test_a_code_table_matches_whole_lines_and_keeps_codes_secret():
    codes = parse_codes(["Code,Card", "1010,AS", "", "# tags", '"04 a2 9f";10h;', "H10 = K♥"])
    messages = decode("lines", [b"1010\r\n04 A2 9F\rh10\n10101\n"], codes)
    assert words(messages) == "AS TH KH alarm ??"
    assert messages[3] == Notice("alarm", "a code that means no card")
    codes |= {"#1;": parse_card("2S"), "A #2": parse_card("4S"), 'A"B': parse_card("3S")}
    assert parse_codes(write_codes(codes).splitlines()) == codes


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["1010 AS", "1010 KS"], "line 2: '1010' already stands for AS"),
        (["1010 ace"], "line 1: 'ace' is not a card"),
        (["AS"], "line 1: write a code"),
        (["version 2"], "newer Pitwatch"),
        ([], "no codes"),
    ],
)
def test_a_bad_code_table_is_refused(lines, cause):
    with pytest.raises(ValueError, match=cause):
        parse_codes(lines)
