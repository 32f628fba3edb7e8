"""EfficientDet, from the `effdet` library."""

import torch
from effdet import EfficientDet, get_efficientdet_config
from torchvision.ops import sigmoid_focal_loss

from roadtriage_core.errors import UserError
from roadtriage_training.networks.anchor_boxes import Levels, OffsetDetector
from roadtriage_training.networks.layers import unit_range

COARSEST_STRIDE_PX = 128


class EfficientDetector(OffsetDetector):
    """The library's network and anchor shapes. Its loss cannot ignore unlabelled classes, so that is ours."""

    def __init__(self, name: str, classes: int, *, pretrained: bool, sides_px: tuple[int, int | None]) -> None:
        super().__init__()
        side_px, crop_px = sides_px
        if side_px % COARSEST_STRIDE_PX or crop_px not in (None, side_px):
            raise UserError(
                f"{name} needs a `side_px` that is a multiple of {COARSEST_STRIDE_PX}, and `crop_px` the same."
            )
        self.config = get_efficientdet_config(name)
        self.config.update(num_classes=classes, image_size=(side_px, side_px))
        self.network = EfficientDet(self.config, pretrained_backbone=pretrained)
        self.columns = classes

    def raw(self, image: torch.Tensor) -> Levels:
        pixels, imagenet = unit_range(image), self.network.backbone.pretrained_cfg
        mean, deviation = (pixels.new_tensor(imagenet[key]).view(3, 1, 1) for key in ("mean", "std"))
        logits, offsets = self.network((pixels - mean) / deviation)
        return offsets, logits

    def anchor_sizes_wh(self, index: int, cells: int) -> list[tuple[float, float]]:
        config = self.config
        sides = [config.anchor_scale / cells * 2 ** (step / config.num_scales) for step in range(config.num_scales)]
        return [(side * width, side * height) for side in sides for width, height in config.aspect_ratios]

    def scores(self, logits: torch.Tensor) -> torch.Tensor:
        return logits.sigmoid()

    def class_loss(self, logits: torch.Tensor, classes: torch.Tensor, labelled: torch.Tensor) -> torch.Tensor:
        wanted = (classes[..., None] == torch.arange(self.columns, device=classes.device)).float()
        losses: torch.Tensor = sigmoid_focal_loss(logits, wanted, self.config.alpha, self.config.gamma)
        return (losses * labelled[:, None]).sum()
