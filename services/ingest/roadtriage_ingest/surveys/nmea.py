"""Reads the RMC sentences of NMEA 0183, whatever a dashcam writes around them."""

import re
from collections.abc import Iterator
from contextlib import suppress

import pynmea2

from roadtriage_ingest.surveys.track import Fix

RMC = re.compile(rb"\$G[A-Z]RMC,[\w,.-]{0,120}(?:\*[0-9A-Fa-f]{2})?")


def read_nmea(data: bytes, start_s: float = 0.0, _duration_s: float = 0.0) -> list[Fix]:
    """The first sentence is at `start_s`, even if the receiver had no position yet."""
    sentences = list(_sentences(data))
    return [
        Fix(start_s + (it.datetime - sentences[0].datetime).total_seconds(), it.latitude, it.longitude, it.datetime)
        for it in sentences
        if it.status == "A"
    ]


def _sentences(data: bytes) -> Iterator[pynmea2.RMC]:
    for found in RMC.finditer(data):
        with suppress(ValueError, TypeError):  # A wrong checksum, or no time.
            sentence = pynmea2.parse(found[0].decode())
            if sentence.datetime and isinstance(sentence.latitude + sentence.longitude, float):
                yield sentence
