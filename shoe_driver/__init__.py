"""Dealing shoes: one decoder a protocol, the serial loop in `port`, and the shoe log in `log`."""

from shoe_driver.messages import CardDrawn, Decoder, Message, Notice
from shoe_driver.protocols import PROTOCOLS, baud_rate, decoder

__all__ = ["PROTOCOLS", "CardDrawn", "Decoder", "Message", "Notice", "baud_rate", "decoder"]
