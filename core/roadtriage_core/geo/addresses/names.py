"""Finds the streets that a typed name can mean."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice, takewhile
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from roadtriage_core.geo.addresses.words import DIRECTIONS, KINDS, ORDINALS, words_of

# What each liberty costs. A match below INEXACT only leaves something out.
OMITTED, INEXACT, PER_TYPO, SHORTENED, OTHER_KIND = 1, 10, 10, 14, 25
MIN_CHARS_FOR_TYPOS = (4, 8)  # For one, and for two.
MIN_PREFIX_CHARS, MIN_INITIALS, MAX_SIMILAR = 4, 3, 30
_LONG_KINDS = sorted(kind for kind in KINDS if len(kind) > 3)


class Name(NamedTuple):
    base: str
    kind: str
    direction: str


class _Spellings:
    """Texts by their length, since a slip changes that by one at most."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._by_length: dict[int, list[str]] = {}
        for text in texts:
            self._by_length.setdefault(len(text), []).append(text)
        self.within = lru_cache(1024)(self._within)

    def _within(self, typed: str, most_typos: int) -> dict[str, int]:
        """The texts that the fewest slips, if any, turn into this one."""
        for typos in range(1, most_typos + 1):
            lists = (self._by_length.get(len(typed) + more, ()) for more in range(-typos, typos + 1))
            near = (
                process.extract(typed, it, scorer=OSA.distance, score_cutoff=typos, limit=MAX_SIMILAR) for it in lists
            )
            if found := [*chain.from_iterable(near)]:
                return {text: int(count) for text, count, _ in found}
        return {}


class NameIndex:
    def __init__(self, names: Sequence[str]) -> None:
        self._streets: defaultdict[str, list[tuple[int, Name]]] = defaultdict(list)
        self._by_initials: defaultdict[str, set[str]] = defaultdict(set)
        self._by_letters: defaultdict[str, list[int]] = defaultdict(list)
        for street, whole in enumerate(names):
            for words in map(words_of, whole.split(";")):  # OpenStreetMap lists other names like this.
                for letters in {"".join(words), "".join(words).replace("street", "strasse")}:
                    self._by_letters[letters].append(street)
                splits = list(_splits(words))
                for base, kind, direction in [it for it in splits if it[1]] or splits:
                    self._streets["".join(base)].append((street, Name("".join(base), kind, direction)))
                    if len(initials := [word[0] for word in base if word != "junior"]) >= MIN_INITIALS:
                        self._by_initials["".join(initials)].add("".join(base))
        self._bases = sorted(self._streets)
        self._near_base, self._near_letters = _Spellings(self._bases), _Spellings(self._by_letters)

    def matches(self, words: list[str], *, inexact: bool) -> dict[int, int]:
        """The cost of each street that the words can mean."""
        costs: dict[int, int] = {}
        for spelling, spelling_cost in _spellings(words) if inexact else [(words, 0)]:
            for base, kind, direction in _splits(spelling):
                typed = Name("".join(base), kind, direction)
                for known, base_cost in (self._similar(typed) if inexact else {typed.base: 0}).items():
                    for street, name in self._streets.get(known, ()):
                        if (cost := _cost(typed, name)) is not None:
                            cost += base_cost + spelling_cost
                            costs[street] = min(cost, costs.get(street, cost))
        if inexact:
            return costs or self._misspelt("".join(words))
        return {street: cost for street, cost in costs.items() if cost < INEXACT}

    def _misspelt(self, letters: str) -> dict[int, int]:
        """A slip in a direction or a kind hides where the name begins and ends, so here it is compared whole."""
        near = self._near_letters.within(letters, 1)
        alike = (known for known in near if re.sub(r"\D", "", known) == re.sub(r"\D", "", letters))
        return {
            street: PER_TYPO
            for known in alike
            for street in self._by_letters[known]
            if len(letters) > MIN_CHARS_FOR_TYPOS[1]
        }

    def beginning_with(self, words: list[str]) -> list[int]:
        bases = (known for base, _, _ in _splits(words) for known in self._with_prefix("".join(base)))
        return list(dict.fromkeys(street for known in bases for street, _ in self._streets[known]))

    def _similar(self, typed: Name) -> dict[str, int]:
        """A number is never a slip for another number."""
        base = typed.base
        if base in ORDINALS or any(map(str.isdigit, base)):
            return {base: 0}
        longer = self._with_prefix(base) if typed.kind and len(base) >= MIN_PREFIX_CHARS else []
        costs = dict.fromkeys([*longer, *self._by_initials.get(base, ())], SHORTENED)
        typos = sum(len(base) + 1 >= least for least in MIN_CHARS_FOR_TYPOS)
        near = self._near_base.within(base, typos)
        return costs | {base: 0} | {known: PER_TYPO * count for known, count in near.items()}

    def _with_prefix(self, prefix: str) -> list[str]:
        onward = (self._bases[at] for at in range(bisect_left(self._bases, prefix), len(self._bases)))
        return list(islice(takewhile(lambda known: known.startswith(prefix), onward), MAX_SIMILAR))


def _spellings(words: list[str]) -> Iterator[tuple[list[str], int]]:
    """As typed, and with a slip in the last word put right if that makes it a kind of street."""
    yield words, 0
    if words[1:] and words[-1] not in KINDS:
        for kind, _, _ in process.extract(words[-1], _LONG_KINDS, scorer=OSA.distance, score_cutoff=1):
            yield [*words[:-1], kind], PER_TYPO


def _splits(words: list[str]) -> Iterator[tuple[list[str], str, str]]:
    """Each way to take a direction and a kind off the ends. In West St and in Park, those words are the name."""
    undirected = [(words, "")]
    if words[1:] and words[0] in DIRECTIONS:
        undirected.append((words[1:], words[0]))
    if words[1:] and words[-1] in DIRECTIONS:
        undirected.append((words[:-1], words[-1]))
    for rest, direction in undirected:
        if rest and not (direction and len(rest) == 1 and rest[0] in KINDS):
            yield rest, "", direction
        if rest[1:] and rest[-1] in KINDS:
            yield rest[:-1], rest[-1], direction


def _cost(typed: Name, known: Name) -> int | None:
    if typed.direction and known.direction and typed.direction != known.direction:
        return None
    direction = 0 if typed.direction == known.direction else INEXACT if typed.direction else OMITTED
    return direction + (0 if typed.kind == known.kind else OTHER_KIND if typed.kind and known.kind else OMITTED)
