"""Cuts the world into areas of a bounded number of defects, so that a change is clustered with its own area alone.

A cell is a position with the bits of longitude and latitude interleaved, so every area is one range of cells. An area
is halved for as long as it holds too many defects: the cuts depend on the defects alone, not on their history.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from roadtriage_core.arrays import Floats, Ints

MAX_DEFECTS = 600
AXIS_BITS = 20  # A cell is 38 m wide at the equator. It is never cut, however many defects it holds.
BITS = 2 * AXIS_BITS


class Area(NamedTuple):
    low: int
    high: int
    """The first cell after it."""

    @classmethod
    def around(cls, cell: int, depth: int) -> "Area":
        size = 1 << (BITS - depth)
        return cls(cell // size * size, (cell // size + 1) * size)

    @property
    def depth(self) -> int:
        return BITS + 1 - (self.high - self.low).bit_length()


WORLD = Area.around(0, 0)


def cells(lat_lon: Floats) -> Ints:
    # The origin is moved off the round meridians and parallels, which run through London and many a street grid.
    steps = ((lat_lon + np.array([127.3, 169.7])) % 360 / 360 * 2**AXIS_BITS).astype(np.int64)
    bits = (steps[..., None] >> np.arange(AXIS_BITS)) & 1
    interleaved: Ints = (bits << (2 * np.arange(AXIS_BITS) + np.array([[0], [1]]))).sum(axis=(-2, -1))
    return interleaved


def area_of(cell: int, crowded: Callable[[Area], bool], max_depth: int = BITS) -> Area:
    """The largest area around the cell that is not crowded, and no deeper than `max_depth`."""
    return Area.around(
        cell, bisect_left(range(max_depth), True, key=lambda depth: not crowded(Area.around(cell, depth)))
    )


def covering(touched: Iterable[int], crowded: Callable[[Area], bool]) -> list[Area]:
    found: list[Area] = []
    for cell in sorted(touched):
        if not found or cell >= found[-1].high:
            found.append(area_of(cell, crowded))
    return found


def cut(area: Area, sorted_cells: Sequence[int]) -> Iterator[slice]:
    """The slices of `sorted_cells` that each lie in one uncrowded part of the area."""
    start, stop = bisect_left(sorted_cells, area.low), bisect_left(sorted_cells, area.high)
    if stop - start > MAX_DEFECTS and area.depth < BITS:
        middle = (area.low + area.high) // 2
        yield from cut(Area(area.low, middle), sorted_cells)
        yield from cut(Area(middle, area.high), sorted_cells)
    elif stop > start:
        yield slice(start, stop)
