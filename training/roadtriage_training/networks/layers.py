"""Layers that the networks share."""

import torch
from torch import nn


def conv(inputs: int, outputs: int, kernel: int = 1, stride: int = 1) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False),
        nn.BatchNorm2d(outputs, momentum=0.03),
        nn.ReLU(inplace=True),
    )


def double(features: torch.Tensor) -> torch.Tensor:
    return nn.functional.interpolate(features, scale_factor=2.0)


def unit_range(image: torch.Tensor) -> torch.Tensor:
    """From UINT8 pictures with channels last to floats from 0 to 1 with channels first."""
    return image.permute(0, 3, 1, 2).float() / 255
