"""`pitwatch shoe`: a technician's tools for a dealing shoe."""

from collections.abc import Generator, Iterator
from contextlib import closing
from pathlib import Path
from queue import SimpleQueue
from typing import Annotated

import typer

from pitwatch.cli.output import JsonOption, note, show
from pitwatch.errors import InputError
from shoe_driver import PROTOCOLS, CardDrawn, Message, baud_rate
from shoe_driver.lines import Scanner, write_codes
from table_state.cards import DECK, Card

app = typer.Typer(no_args_is_help=True, help="Find, watch and decode dealing shoes.")

Port = Annotated[str, typer.Argument(help="A serial port, or a pyserial URL such as socket://HOST:PORT.")]
Protocol = Annotated[str, typer.Option(help=f"One of {', '.join(PROTOCOLS)}.")]
Codes = Annotated[Path | None, typer.Option(help="A code table, for the lines protocol.")]
Baud = Annotated[int | None, typer.Option(min=50, max=4_000_000, help="If not the protocol's usual speed.")]


@app.command()
def ports(as_json: JsonOption = False) -> None:
    """List this machine's serial ports, by the names that survive replugging."""
    from shoe_driver.port import list_ports

    found = list_ports()
    for port in found:
        record = {"port": port.stable, "device": port.device, "description": port.description}
        show(record, f"{port.stable}  {port.description}", as_json)
    if not found:
        note("No serial ports found.")


@app.command()
def decode(
    file: Annotated[Path, typer.Argument(help="Raw bytes captured from a shoe.")],
    protocol: Protocol = "bee-tek",
    codes: Codes = None,
    as_json: JsonOption = False,
) -> None:
    """Print the messages in a capture."""
    from pitwatch.files import file_errors
    from pitwatch.shoes import load_decoder

    decoder = load_decoder(protocol, codes)
    count = 0
    with file_errors(file), file.open("rb") as capture:
        while data := capture.read(65536):
            count += _show_all(decoder.feed(data), as_json)
    if not count + _show_all(decoder.finish(), as_json):
        note(f"{file} holds no {protocol} message. Check the protocol, and that these are raw bytes.")


@app.command()
def watch(
    port: Port,
    protocol: Protocol = "bee-tek",
    codes: Codes = None,
    baud: Baud = None,
    raw: Annotated[bool, typer.Option("--raw", help="Also print each read's bytes, on stderr.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Print what a shoe says until Ctrl-C. It shows every card, so never use it on a table in play."""
    from pitwatch.shoes import load_codes, load_decoder
    from shoe_driver.noise import NoiseCheck

    decoder, baud = load_decoder(protocol, codes), baud or baud_rate(protocol)
    noise = NoiseCheck(protocol, baud, load_codes(codes) if codes else None)
    with closing(_reads(port, baud)) as reads:
        for data in reads:
            if raw:
                note(f"{data.hex(' ')}  {data!r}")
            _show_all(decoder.feed(data), as_json)
            was_noisy = noise.fault
            noise.hear(data)
            if noise.fault and not was_noisy:
                note(noise.fault)


@app.command()
def learn(
    port: Port,
    codes: Annotated[Path, typer.Argument(help="The code table to write, or to add this deck to.")],
    baud: Baud = None,
) -> None:
    """Learn a deck's barcodes or RFID tags, by scanning each card as it is asked for."""
    from pitwatch.files import file_errors
    from pitwatch.shoes import load_codes

    known = load_codes(codes) if codes.exists() else {}
    draft = codes.with_name(codes.name + ".new")
    with file_errors(codes, "write"):  # find out before the first scan, not after
        draft.touch()
        draft.unlink()
    scanner = Scanner()
    with closing(_reads(port, baud or baud_rate("lines"))) as reads:
        scans = (code for data in reads for code in scanner.feed(data))
        for card in DECK:
            known[_scan(card, scans, known)] = card
            with file_errors(codes, "write"):  # after every card, so that Ctrl-C loses none
                draft.write_text(write_codes(known), encoding="utf-8")
                draft.replace(codes)
    note(f"{codes} now holds {len(known)} codes.")


def _scan(card: Card, scans: Iterator[str], known: dict[str, Card]) -> str:
    note(f"Scan the {card.pretty}")
    while True:
        code = next(scans)
        if "\ufffd" in code:
            note(f"That was not text; check --baud. Scan the {card.pretty}")
        elif known.get(code, card) != card:
            note(f"That was the {known[code].pretty}. Scan the {card.pretty}")
        else:
            return code


def _reads(address: str, baud: int) -> Generator[bytes, None, None]:
    from shoe_driver.port import PortError, ShoePort

    reads: SimpleQueue[bytes] = SimpleQueue()
    port = ShoePort(address, baud, reads.put, lambda ok, why: note(f"Listening on {address}" if ok else why))
    try:
        port.open()
    except PortError as error:
        raise InputError(str(error)) from None
    with port:
        while True:
            yield reads.get()


def _show_all(messages: list[Message], as_json: bool) -> int:
    for message in messages:
        if isinstance(message, CardDrawn):
            show({"type": "card", "card": str(message.card)}, f"card {message.card}", as_json)
        else:
            show({"type": message.kind, "text": message.text}, f"{message.kind}: {message.text}", as_json)
    return len(messages)
