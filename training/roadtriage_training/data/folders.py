import csv
from dataclasses import dataclass
from pathlib import Path
import numpy as np
from roadtriage_training.data.samples import Sample, UNKNOWN, NOT_ROAD


@dataclass
class Data:
    damage: list
    road: list
    no_road: list


def load_data(recipe, root, split):
    def rows(folders):
        return [
            (root / f, r)
            for f in folders
            for r in csv.DictReader(open(root / f / "manifest.csv"))
            if r["split"] == split and r["source"] not in recipe.exclude
        ]

    def labels(p):
        a = np.array(p.read_text().split(), float).reshape(-1, 5)
        return np.c_[a[:, :1], (a[:, 1:3] - a[:, 3:] / 2).clip(0, 1), (a[:, 1:3] + a[:, 3:] / 2).clip(0, 1)]

    d = Data(
        [
            Sample(
                f / "images" / split / (r["name"] + ".jpg"),
                r["source"],
                r["scene"],
                split,
                labels(f / "labels" / split / (r["name"] + ".txt")),
            )
            for f, r in rows(recipe.damage)
        ],
        [
            Sample(
                f / "images" / split / (r["name"] + ".jpg"),
                r["source"],
                r["scene"],
                split,
                mask_path=f / "masks" / split / (r["name"] + ".png"),
                outside_mask=UNKNOWN if r["outside_mask"] == "unknown" else NOT_ROAD,
            )
            for f, r in rows(recipe.road)
        ],
        [Sample(f / split / (r["name"] + ".jpg"), r["source"], r["name"], split) for f, r in rows(recipe.no_road)],
    )
    for l in (d.damage, d.road, d.no_road):
        l.sort(key=lambda s: s.path)
    return d
