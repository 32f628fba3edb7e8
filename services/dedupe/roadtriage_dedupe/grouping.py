"""From sightings, links and decisions to defects. It is pure, so any order of arrival gives the same."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from roadtriage_dedupe.lives import defects_of
from roadtriage_dedupe.records import Decision, Defect, Link, Sighting


class _Sets:
    """Disjoint sets of sightings, which know their photos and which side of each split they are on."""

    def __init__(self, sightings: Iterable[Sighting]) -> None:
        self._parent: dict[int, int] = {}
        self._reports: dict[int, set[int]] = {}
        self._sides: defaultdict[int, dict[str, int]] = defaultdict(dict)
        for sighting in sightings:
            self._parent[sighting.id], self._reports[sighting.id] = sighting.id, {sighting.report}

    def root(self, member: int) -> int:
        while self._parent[member] != member:
            self._parent[member] = self._parent[self._parent[member]]
            member = self._parent[member]
        return member

    def join(self, a: int, b: int, *, even_in_one_photo: bool) -> None:
        small, large = sorted((self.root(a), self.root(b)), key=lambda root: len(self._reports[root]))
        if small == large or not (even_in_one_photo or self._reports[small].isdisjoint(self._reports[large])):
            return
        if any(self._sides[large].get(split, side) != side for split, side in self._sides[small].items()):
            return
        self._parent[small] = large
        self._reports[large] |= self._reports.pop(small)
        self._sides[large] |= self._sides.pop(small)

    def keep_apart(self, split: str, sides: dict[int, int]) -> None:
        for member, side in sides.items():
            self._sides[self.root(member)].setdefault(split, side)


def lineages(sightings: Sequence[Sighting], links: Iterable[Link], decisions: Iterable[Decision]) -> dict[int, int]:
    """For each sighting, the first of all those that it has any tie to."""
    sets, present = _Sets(sightings), {sighting.id for sighting in sightings}
    ties = [(link.sighting, link.other) for link in links] + [*_same_claims(sightings)]
    ties += [pair for decision in decisions for pair in pairwise(present & decision.sides.keys())]
    for a, b in ties:
        sets.join(a, b, even_in_one_photo=True)
    first: dict[int, int] = {}
    return {member: first.setdefault(sets.root(member), member) for member in sorted(present)}


def group(sightings: Sequence[Sighting], links: Iterable[Link], decisions: Sequence[Decision]) -> list[Defect]:
    """`decisions` are in the order in which they were made; `links` are between the given sightings."""
    by_id = {sighting.id: sighting for sighting in sorted(sightings)}
    sets = _Sets(sightings)
    for decision in reversed(decisions):  # A later decision overrules an earlier one, and any overrules the machine.
        sides = {member: side for member, side in decision.sides.items() if member in by_id}
        if decision.kind in ("merge", "join"):
            for a, b in pairwise(sorted(sides)):
                sets.join(a, b, even_in_one_photo=True)
        elif decision.kind in ("split", "keep_apart"):
            sets.keep_apart(decision.message.id, sides)
            # Each side stays whole: a chain of matches may have held it together only through the other.
            for side in set(sides.values()):
                for a, b in pairwise(sorted(member for member in sides if sides[member] == side)):
                    sets.join(a, b, even_in_one_photo=True)
    for link in sorted(links, key=lambda it: (-it.score, sorted((by_id[it.sighting].name, by_id[it.other].name)))):
        sets.join(link.sighting, link.other, even_in_one_photo=False)
    for a, b in _same_claims(sightings):
        sets.join(a, b, even_in_one_photo=True)
    groups: defaultdict[int, list[Sighting]] = defaultdict(list)
    for sighting in by_id.values():
        groups[sets.root(sighting.id)].append(sighting)
    about: defaultdict[int, list[Decision]] = defaultdict(list)
    for decision in decisions:
        for root in {sets.root(member) for member in decision.sides if member in by_id}:
            about[root].append(decision)
    return [defect for root, members in groups.items() for defect in defects_of(members, about[root])]


def _same_claims(sightings: Iterable[Sighting]) -> Iterator[tuple[int, int]]:
    first: dict[str, int] = {}
    for sighting in sorted(sighting for sighting in sightings if sighting.claim):
        yield first.setdefault(str(sighting.claim), sighting.id), sighting.id
