"""Takes a typed address apart."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from roadtriage_core.geo.addresses.words import DIRECTIONS, KINDS, ORDINALS, words_of
from roadtriage_core.text import folded

MAX_CHARS = 300
MAX_TOWN_WORDS = 5

_LEAD = re.compile(
    r"^\W*(?:(?:near|at|on|by|outside|opposite|in front of|across from|the|(?:[ns][ew] )?corner of|"
    r"intersection of|junction of)\s+)+"
)
_POSTCODE = re.compile(r"(?<=[^\W\d]|[.,])[ ,]+\d{5}(?:-\d{4})?(?:[ ,]+(?:us|usa|united states))?\W*$")
_UNIT = re.compile(r"(?<=\S)[ ,]+(?:(?:apt|apartment|unit|suite|ste)\b\.? *#?|# *)\w{1,5}\b")
_AND = re.compile(r"\s*(?:&amp;|&+|[@/+\\]|\s(?:and|at|x|by|near|off|y)\s)\s*")
_NUMBER = r"(\d{1,6})(?:[a-z]| 1/2|\s*-\s*\d{1,6}[a-z]?)?"
_NUMBER_FIRST = re.compile(rf"#?{_NUMBER}(?:\s+(?:block|blk)(?:\s+of)?)?[\s,]+(?P<rest>\S.*)")
_NUMBER_LAST = re.compile(rf"(?P<rest>[^,]*[^\d\s,])\s+{_NUMBER}(?P<town>[\s,]\D*|,.*)?")


class Query(NamedTuple):
    """One reading of an address."""

    streets: list[list[str]]
    """The words of one street, of two that meet, or of one and the two that it lies between."""
    number: int | None
    town: list[str]


def readings(text: str) -> Iterator[Query]:
    """The likeliest first. Only the city's own names can tell which is right."""
    plain = " ".join(folded(text[:MAX_CHARS]).split())
    plain = _LEAD.sub("", _UNIT.sub("", _POSTCODE.sub("", plain))).strip(" .")
    first, *later = re.split(r"\s*[,;(]\s*", plain)
    town, parts = words_of(" ".join(later)), _AND.split(first.replace(" between ", " & "))
    if numbered := _NUMBER_FIRST.fullmatch(plain):
        street, *after = re.split(r"\s*[,;(]\s*", numbered["rest"])
        yield from _with_town([_AND.split(street)[0]], int(numbered[1]), words_of(" ".join(after)))
    if len(parts) == (3 if " between " in first else 2):
        yield from _with_town(parts, None, town)
    if parts[1:]:
        yield Query([words_of(first)], None, town)  # Such as Lewis and Clark Blvd.
    else:
        yield from _with_town([first], None, town)
    if numbered := _NUMBER_LAST.fullmatch(plain):
        yield from _with_town([numbered["rest"]], int(numbered[2]), words_of(numbered["town"] or ""))


def _with_town(names: list[str], number: int | None, town: list[str]) -> Iterator[Query]:
    """A town may follow the last street without a comma."""
    *others, last = map(words_of, names)
    for count in range(min(MAX_TOWN_WORDS + 1, len(last)) if all(others) else 0):
        own, rest = last[: len(last) - count], last[len(last) - count :]
        if not rest or _can_be_a_town(rest, after_kind=own[-1] in KINDS):
            yield Query([*others, own], number, rest + town)


def _can_be_a_town(words: list[str], *, after_kind: bool) -> bool:
    """Once the street has had its kind, the town can be Oak Park, or lie in CT."""
    is_number = words[0] in ORDINALS or words[0][0].isdigit()
    return not (is_number or set(words) <= DIRECTIONS or KINDS & set(words[:1] if after_kind else words))
