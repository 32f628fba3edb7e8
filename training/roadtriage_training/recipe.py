"""A training run, described in one TOML file."""

import tomllib
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from roadtriage_core.damage import ROAD_CLASSES, Damage
from roadtriage_core.errors import UserError


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Source(_Table):
    """What is particular to the photos of one `source` in a manifest."""

    weight: float = Field(1.0, gt=0, description="How often its photos are drawn, relative to others.")
    classes: tuple[Damage, ...] = Field(ROAD_CLASSES, description="The classes that it labels; others are ignored.")
    top_down: bool = Field(False, description="Seen from straight above, so any quarter turn is a valid photo.")


class Augmentation(_Table):
    """The chance of each change for one training picture."""

    mosaic: float = Field(0.5, ge=0, le=1)
    colour: float = Field(0.9, ge=0, le=1)
    weather: float = Field(0.02, ge=0, le=1)
    shadow: float = Field(0.1, ge=0, le=1)
    blur: float = Field(0.08, ge=0, le=1)
    noise: float = Field(0.06, ge=0, le=1)
    mixup: float = Field(0.0, ge=0, le=1)
    cutmix: float = Field(0.0, ge=0, le=1)
    fmix: float = Field(0.0, ge=0, le=1)


class Recipe(_Table):
    task: Literal["detector", "segmenter"]
    architecture: str = Field(description="A timm backbone; also `plain` for a UNet, or a YOLO name for a detector.")
    pretrained: bool = Field(True, description="Start a timm backbone from its ImageNet weights.")
    frozen_stages: int = Field(2, ge=0, description="Backbone stages after the stem that keep their weights.")
    side_px: int = Field(ge=64, multiple_of=32, description="The model's input size.")
    crop_px: int | None = Field(None, ge=64, multiple_of=32, description="A cheaper window for most of the run.")
    finish_share: float = Field(0.15, ge=0, le=1, description="The end of the run that sees whole, unmixed photos.")
    minutes: float | None = Field(None, gt=0)
    epochs: float | None = Field(None, gt=0)
    seed: int = 0
    batch_size: int = Field(12, ge=2)
    learning_rate: float = Field(2e-3, gt=0)
    backbone_learning_rate: float = Field(6e-4, ge=0)
    weight_decay: float = Field(0.05, ge=0)
    damage: tuple[str, ...] = Field((), description="Folders of photos with boxes, under the data folder.")
    road: tuple[str, ...] = Field((), description="Folders of photos with road masks.")
    no_road: tuple[str, ...] = Field((), description="Folders of pictures that show no road.")
    exclude: tuple[str, ...] = Field((), description="Sources to leave out.")
    sources: dict[str, Source] = {}
    augmentation: Augmentation = Augmentation()

    @model_validator(mode="after")
    def _has_a_limit(self) -> Self:
        if (self.minutes is None) == (self.epochs is None):
            raise ValueError("give either `minutes` or `epochs`")
        return self

    def source(self, name: str) -> Source:
        return self.sources.get(name, Source())


def load_recipe(path: Path, **overrides: object) -> Recipe:
    try:
        fields = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        given = {name: value for name, value in overrides.items() if value is not None}
        if given.keys() & {"minutes", "epochs"}:
            fields |= {"minutes": None, "epochs": None}
        return Recipe.model_validate(fields | given)
    except (OSError, UnicodeError, tomllib.TOMLDecodeError, ValidationError) as error:
        raise UserError(f"Cannot use the recipe {path}: {error}") from error
