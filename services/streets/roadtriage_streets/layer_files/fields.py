"""Knows a layer's fields by their words, so that `L_F_ADD` is the first house number on the left."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from roadtriage_contracts.layers import LayerKind
from roadtriage_core.errors import UserError
from roadtriage_core.geo.addresses.words import DIRECTIONS, KINDS, words_of
from roadtriage_core.spreadsheets.csv_columns import squeeze

MIN_UNIQUE_SHARE = 0.9
FULLER_NAME = 1.05

_STREET = "(?:street|str|st|road|rd)"
_LINE = (
    f"(?:{_STREET}|segment|seg|centerline|centreline|cl|cnn|block|link|edge|line|linear|physical|facility|asset|osm)"
)
_NAME = "(?:name|nam|nm)"
_NUMBER = "(?:address|addr|add|adr|hn|house|number|num|range)*"
_FROM, _TO = "(?:from|frm|fr|f|low|lo|min|start|begin|beg)", "(?:to|t|high|hi|max|end)"
_NUMBERED_AREA = "(?:council|city|community)?(?:district|dist|ward|precinct)"
_AREA = f"(?:{_NUMBERED_AREA}|(?:city|community)?(?:neighbou?rhood|nbhd|nhood|borough|area|barrio|bezirk))"


def _range(side: str, end: str) -> tuple[str, ...]:
    return (f"{_NUMBER}{side}{_NUMBER}{end}{_NUMBER}|{_NUMBER}{end}{_NUMBER}{side}{_NUMBER}",)


# For each role, patterns of a heading's letters and digits, the likeliest first.
_LINES = {
    "id": (
        f"{_STREET}?(?:segment|seg){_NUMBER}(?:id)?|cnn|tlid",
        "id",
        f"{_LINE}+(?:id|key|no|num)",
        "objectid|globalid|fid|gid",
    ),
    "name": (
        f"(?:full|complete|whole){_STREET}?{_NAME}?|{_STREET}{_NAME}?(?:full|complete){_NAME}?",
        _STREET,
        f"{_STREET}{_NAME}1?",
        f"{_NAME}|nombre|nom|naam|strasse|calle",
        f"{_STREET}?label",
    ),
    "name_prefix": (f"{_STREET}?(?:pre|prefix)(?:dir|direction|directional)?|dirprefix",),
    "name_type": (f"{_STREET}?(?:post|pos|suf|suffix)(?:type|typ)|{_STREET}(?:type|typ|suffix)|suffix",),
    "name_suffix": (f"{_STREET}?(?:post|pos|suf|suffix)(?:dir|direction|directional)|dirsuffix",),
    "class": (
        "roadclass",
        "highway",
        f"(?:{_STREET}|f|func|funct|function|functional)*(?:class|classification|cls)(?:code)?",
        f"{_STREET}?(?:hierarchy|category)|major{_STREET}|mtfcc",
    ),
    "left_from": _range("(?:left|lft|l)", _FROM),
    "left_to": _range("(?:left|lft|l)", _TO),
    "right_from": _range("(?:right|rgt|rt|r)", _FROM),
    "right_to": _range("(?:right|rgt|rt|r)", _TO),
    "traffic": ("vehiclesperday", r"aadt\d*", r"adt\d*", "traffic"),
    "width": (f"(?:{_STREET}|pavement|pave|paved|surface)?width(?:m|ft|feet)?",),
}
# Wards are known by their numbers, beside which `Name` may be the councillor's. Neighbourhoods are known by name.
_DISTRICTS: dict[str, tuple[str, ...]] = {
    "name": (f"{_AREA}{_NAME}", _NUMBERED_AREA, f"{_NAME}|nombre|nom|label", _AREA, f"{_AREA}(?:id|no|num|number|code)")
}
ROLES: dict[LayerKind, dict[str, tuple[str, ...]]] = {
    LayerKind.STREETS: _LINES,
    LayerKind.ROADS: {role: _LINES[role] for role in ("class", "traffic")},
    LayerKind.DISTRICTS: _DISTRICTS,
    LayerKind.ACCIDENTS: {},
}


class Choice(NamedTuple):
    fields: dict[str, str]
    """The heading for each role that has one."""
    corrections: dict[str, str]
    """Those that a person named. An empty heading means that the role has none."""


def may_have_a_role(kind: LayerKind, heading: str) -> bool:
    return any(_rank(patterns, heading) is not None for patterns in ROLES[kind].values())


def choose(
    kind: LayerKind, columns: Mapping[str, list[str]], chosen: Mapping[str, str], remembered: Mapping[str, str]
) -> Choice:
    for role, heading in chosen.items():
        if role not in ROLES[kind]:
            raise UserError(f"The {kind} have no role {role!r}. They have {', '.join(ROLES[kind]) or 'none'}.")
        if heading and heading not in columns:
            raise UserError(f"The file has no field {heading!r}.")
    corrections = {role: it for role, it in remembered.items() if not it or it in columns} | dict(chosen)
    found = {role: _best(kind, role, columns) for role in ROLES[kind]} | corrections
    if kind == LayerKind.STREETS and found["name"]:
        for part in {"name_prefix", "name_type", "name_suffix"} - corrections.keys():
            found[part] = found[part] and _unless_in_name(columns[found[part]], columns[found["name"]], found[part])
    return Choice({role: heading for role, heading in found.items() if heading}, corrections)


def _best(kind: LayerKind, role: str, columns: Mapping[str, list[str]]) -> str:
    ranks = {name: rank for name in columns if (rank := _rank(ROLES[kind][role], name)) is not None}
    fitting = [name for name in sorted(ranks, key=ranks.__getitem__) if any(columns[name])]
    if role == "id":
        fitting = [name for name in fitting if len(set(columns[name])) >= MIN_UNIQUE_SHARE * len(columns[name])]
    if role == "name" and kind == LayerKind.STREETS:  # `Street_Name` may lack the "St" that `Street` has.
        letters = {name: sum(len(value) for value in columns[name] if not value.isdigit()) for name in fitting}
        fitting = [name for name in fitting if letters[name] * FULLER_NAME >= max(letters.values()) > 0]
    return next(iter(fitting), "")


def _unless_in_name(parts: list[str], names: list[str], heading: str) -> str:
    """A part of a name must be a word that the name lacks. A street's "type" can also be its class."""
    pairs = {(part, name) for part, name in zip(parts, names, strict=True) if part}
    lacking = sum(_is_lacking(set(words_of(part)), name) for part, name in pairs)
    return heading if lacking > len(pairs) / 2 else ""


def _is_lacking(part: set[str], name: str) -> bool:
    return part <= KINDS | DIRECTIONS and not part & set(words_of(name))


def _rank(patterns: tuple[str, ...], heading: str) -> int | None:
    letters = squeeze(heading[:60])
    return next((rank for rank, pattern in enumerate(patterns) if re.fullmatch(pattern, letters)), None)
