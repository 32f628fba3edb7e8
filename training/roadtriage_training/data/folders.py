"""Finds the photos of a recipe's folders, and pairs each with its labels, in the layouts that data sets ship in."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from roadtriage_core.errors import UserError
from roadtriage_training.data import label_files
from roadtriage_training.data.label_files import Boxes, Classes
from roadtriage_training.data.manifest import read_manifest
from roadtriage_training.data.samples import NOT_ROAD, UNKNOWN, Sample
from roadtriage_training.data.scenes import split_by_scene
from roadtriage_training.recipe import Recipe

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".heic"}
# Folders that tell what kind of file is inside. Without them, a photo and its label file have the same path.
KIND_FOLDERS = {"images", "jpegimages", "labels", "annotations", "xmls", "masks"}
SPLIT_FOLDER = re.compile(r"(train|val|test)(?:ing|id|idation)?\d*", re.IGNORECASE)


@dataclass(frozen=True)
class Data:
    damage: list[Sample]
    road: list[Sample]
    no_road: list[Sample]

    @property
    def streets(self) -> list[Sample]:
        """Street scenes taken as undamaged. One whose mask is partial may come from a damage survey, so is left out."""
        return [sample for sample in self.road if sample.outside_mask == NOT_ROAD]


def load_data(recipe: Recipe, root: Path) -> tuple[Data, Data]:
    """The training photos and the validation photos."""

    def read(names: tuple[str, ...], label: Callable[[_Folder], None]) -> list[Sample]:
        folders = [_Folder(root / name) for name in names]
        for folder in folders:
            label(folder)
            split_by_scene(folder.samples)
        return sorted((sample for folder in folders for sample in folder.samples), key=lambda sample: sample.path)

    groups = [
        read(recipe.damage, lambda folder: folder.add_boxes(Classes(recipe.classes, recipe.class_names))),
        read(recipe.road, _Folder.add_masks),
        read(recipe.no_road, lambda _folder: None),
    ]
    sources = {sample.source for group in groups for sample in group}
    if unknown := set(recipe.exclude) - sources:  # A misspelt name would train on the very data that is not allowed.
        raise UserError(f"Cannot leave out {', '.join(sorted(unknown))}: the sources are {', '.join(sorted(sources))}.")
    groups = [[sample for sample in group if sample.source not in recipe.exclude] for group in groups]
    train, val = ([[s for s in group if s.split == split] for group in groups] for split in ("train", "val"))
    return Data(*(_limited(group, recipe) for group in train)), Data(*val)


def _limited(samples: list[Sample], recipe: Recipe) -> list[Sample]:
    """A seeded choice of each source's `max_photos`."""
    taken: Counter[str] = Counter()
    chosen = []
    for index in np.random.default_rng(recipe.seed).permutation(len(samples)):
        source = samples[index].source
        taken[source] += 1
        if taken[source] <= (recipe.source(source).max_photos or len(samples)):
            chosen.append(index)
    return [samples[index] for index in sorted(chosen)]


class _Folder:
    def __init__(self, path: Path) -> None:
        self._path = path
        found = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
        files = sorted(file for file in found if not any(part.startswith((".", "__")) for part in file.parts))
        masks = {file for file in files if "masks" in (part.lower() for part in file.parts[:-1])}
        self._masks = {_key(file): path / file for file in masks}
        self._label_files = {_key(file): path / file for file in files if file.suffix.lower() in (".txt", ".xml")}
        self._coco_files = [path / file for file in files if file.suffix.lower() == ".json"]
        photos = [file for file in files if file.suffix.lower() in PHOTO_SUFFIXES and file not in masks]
        if not photos:
            raise UserError(f"{path} is not a folder with photos.")
        manifest = read_manifest(path)
        if absent := manifest.keys() - {name for photo in photos for name in (photo.stem, photo.name)}:
            raise UserError(f"{manifest[min(absent)]['line']}: there is no photo named `{min(absent)}`.")
        # RDD has a folder `train` and none for validation, so there the name decides nothing.
        has_val = any(_split(photo) == "val" for photo in photos)
        self._rows = {path / photo: manifest.get(photo.stem) or manifest.get(photo.name, {}) for photo in photos}
        self.samples = []
        for photo in photos:
            row = self._rows[path / photo]
            if manifest and not row:
                raise UserError(f"{path / photo} has no line in {path / 'manifest.csv'}.")
            split = row.get("split") or (_split(photo) if has_val or _split(photo) == "test" else "")
            groups = [part for part in _key(photo)[:-1] if not SPLIT_FOLDER.fullmatch(part)]
            source = row.get("source") or (groups[0] if groups else path.resolve().name)
            if split != "test":
                self.samples.append(Sample(path / photo, source, row.get("scene", ""), split))

    def add_masks(self) -> None:
        for sample in self.samples:
            sample.mask_path = self._masks.get(self._key(sample))
            if not sample.mask_path:
                raise UserError(f"{sample.path} has no mask of the same name in a folder `masks`.")
            sample.outside_mask = UNKNOWN if self._rows[sample.path].get("outside_mask") == "unknown" else NOT_ROAD

    def add_boxes(self, classes: Classes) -> None:
        """A photo with no label file shows no damage, as is usual for YOLO."""
        # COCO is read only where there are no other labels, since other tools leave JSON files of their own.
        keys = {self._key(sample) for sample in self.samples}
        from_coco = {} if keys & self._label_files.keys() else self._coco_boxes(classes)
        names = label_files.yolo_names(self._path, classes)
        for sample in self.samples:
            file, mask = self._label_files.get(self._key(sample)), self._masks.get(self._key(sample))
            if file and file.suffix.lower() == ".xml":
                found = label_files.read_voc(file, classes)
            elif file:
                found = label_files.read_yolo(file, names, classes)
            elif mask and len(classes.outputs) == 1:
                found = label_files.boxes_around_mask(mask)
            else:
                found = from_coco.get(sample.path, Boxes())
            sample.labels, sample.labelled_wh = found.labels, found.size_wh
            sample.unboxed_damage = not found.rows and self._rows[sample.path].get("label") == "crack"
        if not any(sample.damaged for sample in self.samples):
            raise UserError(f"{self._path} holds no YOLO, Pascal VOC or COCO box of {', '.join(classes.outputs)}.")

    def _coco_boxes(self, classes: Classes) -> dict[Path, Boxes]:
        by_name = defaultdict(list)
        for photo in self._rows:
            by_name[photo.name].append(photo)
        found = {}
        for file in self._coco_files:
            for name, boxes in label_files.read_coco(file, classes).items():
                photos = [photo for photo in by_name[Path(name).name] if photo.as_posix().endswith(name.lstrip("./"))]
                photos = [photo for photo in photos if photo == file.parent / name] or photos
                if len(photos) != 1:
                    raise UserError(f"{file}: `{name}` fits {len(photos)} photos in {self._path}, instead of one.")
                found[photos[0]] = boxes
        return found

    def _key(self, sample: Sample) -> tuple[str, ...]:
        return _key(sample.path.relative_to(self._path))


def _key(file: Path) -> tuple[str, ...]:
    return (*(part for part in file.parts[:-1] if part.lower() not in KIND_FOLDERS), file.stem)


def _split(file: Path) -> str:
    return next((match[1].lower() for part in file.parts[:-1] if (match := SPLIT_FOLDER.fullmatch(part))), "")
