"""ISSD: SSD on VGG-16 with depth-separable deformable convolution, inception modules and feature recalibration."""

from collections.abc import Collection
from contextlib import nullcontext

import torch
from torch import nn
from torchvision.ops import Conv2dNormActivation, SqueezeExcitation

from roadtriage_training.networks.anchor_boxes import BACKGROUND, Levels, OffsetDetector, cell_centres
from roadtriage_training.networks.layers import conv, unit_range

LEVEL_CHANNELS = (512, 1024, 512, 256, 256, 256)
# SSD300's default boxes: a scale for each level and one beyond, and each level's aspect ratios.
SCALES = (0.07, 0.15, 0.33, 0.51, 0.69, 0.87, 1.05)
ASPECTS = ((2,), (2, 3), (2, 3), (2, 3), (2,), (2,))
NEGATIVES_PER_POSITIVE = 3
FIRST_SMALL_LEVEL = 2
# Only the hardest negatives are trained. Anchors that start at even odds stay there, and then every tile looks cracked.
FIRST_BACKGROUND_LOGIT = 5.0
# The summed odds of a tile's anchors at which it is as likely cracked as sound.
EVEN_TILE_ODDS = 20.0


class DeformableSeparable(nn.Module):
    """A 3 by 3 depthwise convolution whose taps move by learnt offsets, then a pointwise one.

    It samples with `grid_sample`, which every ONNX runtime has, unlike a deformable convolution.
    """

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        super().__init__()
        to_offsets = nn.Conv2d(inputs, 18, 1)
        for parameter in to_offsets.parameters():
            nn.init.zeros_(parameter)  # It starts as an ordinary convolution.
        self.offsets = nn.Sequential(nn.Conv2d(inputs, inputs, 3, stride, 1, groups=inputs), to_offsets)
        self.taps = nn.Parameter(torch.randn(inputs, 9) / 3)
        self.pointwise = conv(inputs, outputs)
        self.stride = stride

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        channels, side = int(features.shape[1]), int(features.shape[2])
        offsets = self.offsets(features).float()
        cells = int(offsets.shape[2])
        positions_xy = (cell_centres(offsets) * cells - 0.5) * self.stride + 0.5
        taps_xy = offsets.new_tensor([(x, y) for y in (-1, 0, 1) for x in (-1, 0, 1)])
        points = positions_xy + taps_xy[:, None] + offsets.reshape(-1, 9, 2, cells**2).transpose(2, 3)
        samples = nn.functional.grid_sample(features.float(), points * (2 / side) - 1, align_corners=False)
        mixed: torch.Tensor = self.pointwise(
            (samples * self.taps[..., None]).sum(2).reshape(-1, channels, cells, cells)
        )
        return mixed


class Inception(nn.Module):
    """Four widths of view side by side. Two 3 by 3 convolutions stand in for the original's 5 by 5."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        share, narrow = outputs // 4, outputs // 8
        self.branches = nn.ModuleList(
            [
                conv(inputs, share),
                nn.Sequential(conv(inputs, narrow), conv(narrow, share, 3)),
                nn.Sequential(conv(inputs, narrow), conv(narrow, narrow, 3), conv(narrow, share, 3)),
                nn.Sequential(nn.MaxPool2d(3, 1, 1), conv(inputs, share)),
            ]
        )

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        return torch.cat([branch(features) for branch in self.branches], dim=1)


class Issd(OffsetDetector):
    """With every switch off it is plain SSD, with batch norms so that it can train from random weights."""

    def __init__(self, classes: int, without: Collection[str]) -> None:
        super().__init__()

        def deep(inputs: int, outputs: int, stride: int = 1) -> nn.Module:
            if "deformable" in without:
                return conv(inputs, outputs, 3, stride)
            return DeformableSeparable(inputs, outputs, stride)

        def extra(inputs: int, outputs: int) -> nn.Module:
            reduce = conv if "inception" in without else Inception
            return nn.Sequential(reduce(inputs, outputs // 2), deep(outputs // 2, outputs, 2))

        first = nn.Sequential()
        for inputs, outputs, layers in ((3, 64, 2), (64, 128, 2), (128, 256, 3)):
            first.extend([*(conv(outputs if i else inputs, outputs, 3) for i in range(layers)), nn.MaxPool2d(2)])
        first.extend([deep(256, 512), deep(512, 512), deep(512, 512)])
        second = nn.Sequential(nn.MaxPool2d(2), deep(512, 512), deep(512, 512), deep(512, 512), nn.MaxPool2d(3, 1, 1))
        if "inception" in without:
            second.extend([Conv2dNormActivation(512, 1024, dilation=6), conv(1024, 1024)])
        else:
            second.append(Inception(512, 1024))
        self.stages = nn.ModuleList([first, second, *map(extra, LEVEL_CHANNELS[1:], LEVEL_CHANNELS[2:])])
        self.recalibration = nn.ModuleList(
            nn.Identity() if "recalibration" in without else SqueezeExcitation(c, c // 16) for c in LEVEL_CHANNELS
        )
        self.columns = 1 + classes  # The first is background.
        counts = [2 + 2 * len(aspects) for aspects in ASPECTS]
        self.box_heads, self.class_heads = (
            nn.ModuleList(nn.Conv2d(c, n * columns, 3, padding=1) for c, n in zip(LEVEL_CHANNELS, counts, strict=True))
            for columns in (4, self.columns)
        )
        for head in self.class_heads:
            nn.init.constant_(head.get_parameter("bias")[:: self.columns], FIRST_BACKGROUND_LOGIT)

    def raw(self, image: torch.Tensor) -> Levels:
        features, offsets, logits = unit_range(image), [], []
        for index, stage in enumerate(self.stages):
            # In BF16 on a CPU, a kernel that overhangs a tiny map now and then gets NaN in its gradient.
            small = index >= FIRST_SMALL_LEVEL
            with torch.autocast("cpu", enabled=False) if small else nullcontext():
                features = stage(features.float() if small else features)
                level = self.recalibration[index](features)
                offsets.append(self.box_heads[index](level))
                logits.append(self.class_heads[index](level))
        return offsets, logits

    def anchor_sizes_wh(self, index: int, cells: int) -> list[tuple[float, float]]:
        side, between = SCALES[index], (SCALES[index] * SCALES[index + 1]) ** 0.5
        stretches = [aspect**power for aspect in ASPECTS[index] for power in (0.5, -0.5)]
        return [(side, side), (between, between), *((side * stretch, side / stretch) for stretch in stretches)]

    def scores(self, logits: torch.Tensor) -> torch.Tensor:
        return logits.softmax(dim=2)[..., 1:]

    def tile_chance(self, scores: torch.Tensor) -> torch.Tensor:
        """A smooth maximum: from random weights, the one best anchor of each tile teaches too little."""
        odds = scores.logit(eps=1e-6).exp().sum(dim=1)
        return odds / (odds + EVEN_TILE_ODDS)

    def class_loss(self, logits: torch.Tensor, classes: torch.Tensor, labelled: torch.Tensor) -> torch.Tensor:
        losses = nn.functional.cross_entropy(logits.transpose(1, 2), classes + 1, reduction="none")
        positive = classes != BACKGROUND
        # The hardest negatives are taken from the whole batch, so that sound pictures teach something too.
        negatives = losses[~positive & labelled.bool().all(dim=1, keepdim=True)]
        count = min(len(negatives), NEGATIVES_PER_POSITIVE * max(1, int(positive.sum())))
        return losses[positive].sum() + negatives.topk(count).values.sum()
