"""Addresses as people type them, and positions as phones give them, on real street files."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import shapely

from roadtriage_contracts.layers import LayerKind, open_network
from roadtriage_core.arrays import Floats
from roadtriage_core.geo.addresses.describing import describe
from roadtriage_core.geo.addresses.geocoder import Geocoder
from roadtriage_core.geo.network import Network
from roadtriage_streets.layer_files.reader import read_layer

FILES = {
    "Cambridge": "cambridge_centrelines.geojson",
    "Harrisburg": "harrisburg.osm.pbf",
    "Vaduz": "liechtenstein.osm.pbf",
}
SAMPLES = 1000
GPS_ERROR_M = 5.0  # Along each axis.
OTHER_FORMS = {"St": "Street", "Ave": "Avenue", "Rd": "Road", "Pl": "Place", "Dr": "Drive", "Ct": "Court"}
OTHER_FORMS |= {"North": "N", "South": "S", "Third": "3rd", "Fifth": "5th", "Second": "2nd", "First": "1st"}
OTHER_FORMS |= {long: short for short, long in OTHER_FORMS.items()}
KINDS = {"St", "Street", "Ave", "Avenue", "Rd", "Road", "Dr", "Drive"}


class Figures(NamedTuple):
    within_40_m: float
    over_150_m: float
    right_street: float
    right_street_mid_block: float


def run(data: Path) -> list[tuple[str, str, str]]:
    rows = []
    for town, name in FILES.items():
        found = measure(open_network(read_layer(LayerKind.STREETS, data / "streets" / name).arrays), town, SAMPLES)
        rows += [
            (f"{name}: typed junctions within 40 m", f"{found.within_40_m:.1%}", "92%"),
            ("the same: over 150 m off", f"{found.over_150_m:.1%}", "1%"),
            ("the same: GPS fixes that get their street", f"{found.right_street:.1%}", "97%"),
            ("the same, in the middle half of a block", f"{found.right_street_mid_block:.1%}", "97%"),
        ]
    return rows


def measure(network: Network, town: str, samples: int, seed: int = 0) -> Figures:
    """Two streets that meet in several places are asked for too, though nobody can tell which is meant."""
    random, geocoder, errors_m = Random(seed), Geocoder(network), []
    for one, other, true_m in random.choices([*_junctions(network)], k=samples):
        text = random.choice([" & ", " and ", " at ", "/", " @ "]).join(_typed(random, it) for it in (one, other))
        text += random.choice(["", "", "", f", {town}", f" {town}", f", {town}, MA 02139"])
        place = geocoder.locate(random.choice([text, text.lower(), text.upper()])).place
        found_m = network.to_xy_m(np.array([[place.lat, place.lon]]))[0] if place else np.full(2, np.nan)
        errors_m.append(np.linalg.norm(found_m - true_m))
    near, far = float(np.mean(np.array(errors_m) <= 40)), float(np.mean(np.array(errors_m) > 150))
    return Figures(near, far, *(_right_street(network, 5 * samples, seed, margin) for margin in (0, 0.25)))


def _right_street(network: Network, samples: int, seed: int, margin: float) -> float:
    """`margin` is the share of each block, at either end, in which no point lies."""
    rng, lengths_m = np.random.default_rng(seed), network.length_m * (network.street > 0)
    segments = rng.choice(len(network), samples, p=lengths_m / lengths_m.sum())
    shares = rng.uniform(margin, 1 - margin, samples)
    points_m = shapely.get_coordinates(
        shapely.line_interpolate_point(network.lines_m[segments], shares, normalized=True)
    )
    found = describe(network, network.to_lat_lon(points_m + rng.normal(0, GPS_ERROR_M, (samples, 2))))
    return float(np.mean([it.street == network.name_of(at) for it, at in zip(found, segments, strict=True)]))


def _junctions(network: Network) -> Iterator[tuple[str, str, Floats]]:
    names: defaultdict[int, set[str]] = defaultdict(set)
    points = {}
    for segment in np.flatnonzero(network.street).tolist():
        for node, end in zip(network.nodes[segment].tolist(), (0, -1), strict=True):
            names[node].add(network.name_of(segment).partition(";")[0])
            points[node] = shapely.get_coordinates(network.lines_m[segment])[end]
    return ((one, other, points[node]) for node, own in names.items() for one, other in permutations(sorted(own), 2))


def _typed(random: Random, name: str) -> str:
    """In either form, often without its kind, and one time in ten with a slip."""
    words = [OTHER_FORMS.get(word, word) if random.random() < 0.4 else word for word in name.split()]
    if words[1:] and words[-1] in KINDS and random.random() < 0.35:
        words.pop()
    longest = max(words, key=len)
    if len(longest) > 4 and longest.isalpha() and random.random() < 0.1:
        at = random.randrange(1, len(longest) - 1)
        slips = (longest[at + 1 :], longest[at] + longest[at:], longest[at + 1] + longest[at] + longest[at + 2 :])
        words[words.index(longest)] = longest[:at] + random.choice(slips)
    return " ".join(words)
