"""The two blocks that RDD-YOLOv5 adds to YOLOv5. Sizes that its paper omits follow from its parameter counts."""

import torch
from torch import nn
from torchvision.models.swin_transformer import SwinTransformerBlock
from torchvision.ops import Conv2dNormActivation, Permute
from ultralytics.nn.modules import C3

from roadtriage_training.networks.layers import conv

# The paper's text says 7, but its count of parameters fits only 8.
WINDOW = 8
CODEWORDS = 64


def swin_block(channels: int) -> nn.Module:
    """A C3 block whose inner path is attention in windows, then in shifted windows."""
    block: nn.Module = C3(channels, channels)
    inner = channels // 2
    attention = [SwinTransformerBlock(inner, inner // 32, [WINDOW] * 2, [shift] * 2) for shift in (0, WINDOW // 2)]
    block.m = nn.Sequential(Permute([0, 2, 3, 1]), *attention, Permute([0, 3, 1, 2]))
    return block


class VisualCentre(nn.Module):
    """The EVC block: a light MLP for what lies far apart, beside a codebook that picks out local patterns."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.stem = nn.Sequential(conv(channels, channels, 7), nn.MaxPool2d(3, 1, 1))
        depthwise = Conv2dNormActivation(channels, channels, 1, groups=channels)
        widen, narrow = nn.Conv2d(channels, 4 * channels, 1), nn.Conv2d(4 * channels, channels, 1)
        self.mlp = nn.Sequential(
            _ScaledResidual(channels, depthwise, conv(channels, channels)),
            _ScaledResidual(channels, widen, nn.GELU(), narrow),
        )
        self.codebook = _Codebook(channels)
        self.join = nn.Conv2d(2 * channels, channels, 1)

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        features = self.stem(features)
        joined: torch.Tensor = self.join(torch.cat([self.mlp(features), self.codebook(features)], dim=1))
        return joined


class _ScaledResidual(nn.Module):
    def __init__(self, channels: int, *layers: nn.Module) -> None:
        super().__init__()
        self.path = nn.Sequential(nn.GroupNorm(1, channels), *layers)
        self.scale = nn.Parameter(torch.full((channels,), 0.01))

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        change: torch.Tensor = self.path(features)
        return features + self.scale[:, None, None] * change


class _Codebook(nn.Module):
    """The learnable visual centre: how the features differ from learnt codewords sets a gain for each channel."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        narrow = channels // 4
        self.bottleneck = nn.Sequential(conv(channels, narrow), conv(narrow, narrow, 3), conv(narrow, channels))
        self.shortcut, self.embed = conv(channels, channels), conv(channels, channels)
        self.codewords = nn.Parameter(torch.randn(CODEWORDS, channels) / channels**0.5)
        self.sharpness = nn.Parameter(torch.rand(CODEWORDS))
        self.norm = nn.Sequential(nn.BatchNorm1d(CODEWORDS), nn.ReLU())
        self.gain = nn.Sequential(nn.Linear(channels, channels), nn.Unflatten(1, (channels, 1, 1)))
        self.gain.extend([nn.Conv2d(channels, channels, 1), nn.Sigmoid()])

    def forward(self, features: torch.Tensor) -> torch.Tensor:
        features = self.bottleneck(features) + self.shortcut(features)
        points = self.embed(features).flatten(2).transpose(1, 2)
        # Expanded squares and sums, so that no tensor of points by codewords by channels is ever made.
        distances = (points**2).sum(2, keepdim=True) - 2 * points @ self.codewords.T + (self.codewords**2).sum(1)
        shares = (-self.sharpness * distances).softmax(dim=2).transpose(1, 2)
        residuals = shares @ points - shares.sum(2, keepdim=True) * self.codewords
        scaled: torch.Tensor = features * (1 + self.gain(self.norm(residuals).mean(dim=1)))
        return scaled
