"""The words of street names, each in one spelling."""

import re

from roadtriage_core.text import folded

_KINDS = """
street st str strasse, avenue ave av aven, road rd, drive dr drv, lane ln, place pl, court ct crt, terrace ter terr tce,
boulevard blvd boul, parkway pkwy pky, highway hwy, freeway fwy, expressway expy expwy, turnpike tpk tpke, circle cir,
square sq, alley aly, way wy, park pk, trail trl, crescent cres, extension ext, plaza plz, bridge br brg, close cl,
cove cv, crossing xing, gardens gdns, grove gr, mews, row, loop, path, walk, pike
"""
_DIRECTIONS = "north n no, south s so, east e, west w, northeast ne, northwest nw, southeast se, southwest sw"
_OTHERS = """
mount mt, fort ft, saint sankt, junior jr, point pt, heights hts, center centre ctr, route rte rt, general gen,
first 1st, second 2nd, third 3rd, fourth 4th, fifth 5th, sixth 6th, seventh 7th, eighth 8th, ninth 9th, tenth 10th,
eleventh 11th, twelfth 12th, thirteenth 13th, fourteenth 14th, fifteenth 15th, sixteenth 16th, seventeenth 17th,
eighteenth 18th, nineteenth 19th, twentieth 20th
"""


def _spellings(table: str) -> dict[str, str]:
    return {word: entry.split()[0] for entry in table.split(",") for word in entry.split()}


KINDS, DIRECTIONS = (frozenset(_spellings(table).values()) for table in (_KINDS, _DIRECTIONS))
_SPELLINGS = _spellings(_KINDS) | _spellings(_DIRECTIONS) | _spellings(_OTHERS)
_BY_NUMBER = {short[:-2]: word for short, word in _SPELLINGS.items() if short[0].isdigit()}
ORDINALS = frozenset(_BY_NUMBER.values())
_NUMBER = re.compile(r"(\d+)(?:st|nd|rd|th|d)?")
_JOINED_KIND = re.compile(r"(?<=\w{3})(?:strasse|str)\b")


def words_of(name: str) -> list[str]:
    """`N. 3rd Ave` gives north, third, avenue."""
    words = []
    for word in re.findall(r"[^\W_]+", _JOINED_KIND.sub(" street", folded(name))):
        number = _NUMBER.fullmatch(word)
        words.append(_BY_NUMBER.get(number[1], number[1]) if number else _SPELLINGS.get(word, word))
    return ["saint", *words[1:]] if words[1:] and words[0] == "street" else words
