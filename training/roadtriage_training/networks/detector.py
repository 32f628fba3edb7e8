"""Damage detectors. Each ends in Ultralytics' `Detect` head and trains with its loss."""

from types import SimpleNamespace
from typing import Any

import torch
from torch import nn
from ultralytics.nn.modules import SPPF, Detect
from ultralytics.nn.tasks import DetectionModel
from ultralytics.utils.loss import v8DetectionLoss
from ultralytics.utils.tal import make_anchors

from roadtriage_core.damage import ROAD_CLASSES
from roadtriage_core.errors import UserError
from roadtriage_training.networks.backbone import Backbone
from roadtriage_training.networks.layers import conv, double
from roadtriage_training.recipe import Recipe

NECK_CHANNELS = 64
LOSS_GAINS = SimpleNamespace(box=7.5, cls=1.0, dfl=1.5)


class Detector(nn.Module):
    """Takes UINT8 pictures. In evaluation mode it gives what `roadtriage_core.vision.decode_boxes` reads."""

    head: Detect

    def raw(self, image: torch.Tensor) -> Any:
        raise NotImplementedError

    def forward(self, image: torch.Tensor) -> Any:
        if self.training:
            return self.raw(image)
        output = self.raw(image)[1]
        centres, strides = make_anchors(output["feats"], self.head.stride)
        # A sum where Ultralytics convolves: OpenVINO keeps FP32 only after the last convolution of a graph.
        bins = output["boxes"].reshape(-1, 4, self.head.reg_max, len(centres)).softmax(dim=2)
        reach = (bins * torch.arange(float(self.head.reg_max))[:, None]).sum(dim=2)
        corners = (centres.T.repeat(2, 1) + reach * torch.tensor([[-1.0], [-1], [1], [1]])) * (
            strides.T / image.shape[1]
        )
        return torch.cat([corners, output["scores"].sigmoid()], dim=1)

    def loss(self, output: dict[str, Any], batch: dict[str, torch.Tensor]) -> torch.Tensor:
        criterion = v8DetectionLoss(SimpleNamespace(args=LOSS_GAINS, model=[self.head], parameters=self.parameters))
        criterion.class_weights = batch["labelled"][:, None]  # A class that a source leaves unlabelled costs nothing.
        output = output | {"boxes": output["boxes"].float(), "scores": output["scores"].float()}
        total: torch.Tensor = criterion(output, batch)[0].sum() / len(batch["image"])
        return total


class PanDetector(Detector):
    """A pretrained backbone under a narrow path-aggregation neck."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        width = NECK_CHANNELS
        self.backbone = backbone
        c8, c16, c32 = backbone.channels[2:]
        self.lateral8, self.lateral16 = conv(c8, width), conv(c16, width)
        self.lateral32 = nn.Sequential(SPPF(c32, 2 * width), conv(2 * width, width))
        self.top16, self.top8 = conv(width, width, 3), conv(width, width, 3)
        self.down16, self.down32 = conv(width, width, 3, 2), conv(width, width, 3, 2)
        self.out16 = nn.Sequential(conv(width, width, 3), conv(width, width, 3))
        self.out32 = nn.Sequential(conv(width, width, 3), conv(width, width, 3))
        self.head = Detect(len(ROAD_CLASSES), ch=(width,) * 3)
        # Stride 8 has three quarters of all anchors, so its branches get one layer instead of two.
        self.head.cv2[0] = nn.Sequential(conv(width, 32, 3), nn.Conv2d(32, 4 * self.head.reg_max, 1))
        self.head.cv3[0] = nn.Sequential(conv(width, 32, 3), nn.Conv2d(32, len(ROAD_CLASSES), 1))
        self.head.stride = torch.tensor([8.0, 16.0, 32.0])
        self.head.bias_init()

    def raw(self, image: torch.Tensor) -> Any:
        f8, f16, f32 = self.backbone(image)[2:]
        p32 = self.lateral32(f32)
        p16 = self.top16(self.lateral16(f16) + double(p32))
        p8 = self.top8(self.lateral8(f8) + double(p16))
        p16 = p16 + self.out16(p16 + self.down16(p8))
        p32 = p32 + self.out32(p32 + self.down32(p16))
        return self.head([p8, p16, p32])


class YoloDetector(Detector):
    """One of Ultralytics' own architectures, built from its configuration with random weights."""

    def __init__(self, name: str) -> None:
        super().__init__()
        try:
            self.yolo = DetectionModel(f"{name}.yaml", nc=len(ROAD_CLASSES), verbose=False)
        except FileNotFoundError:
            raise UserError(f"Ultralytics has no architecture `{name}`; try yolov3, yolov5l or yolo11n.") from None
        self.head = self.yolo.model[-1]

    def raw(self, image: torch.Tensor) -> Any:
        return self.yolo(image.permute(0, 3, 1, 2).float() / 255)


def build_detector(recipe: Recipe) -> Detector:
    if recipe.architecture.startswith("yolo"):
        return YoloDetector(recipe.architecture)
    return PanDetector(Backbone(recipe.architecture, pretrained=recipe.pretrained, frozen_stages=recipe.frozen_stages))
