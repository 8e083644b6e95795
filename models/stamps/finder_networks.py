"""The networks that find stamps: one proposes boxes on a page, one describes each box. Imports torch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..backbone import DEVIATION, MEAN, Backbone
from ..labels.network import Block
from .networks import layer

WIDTH = 96
TYPICAL_DISTANCE = 3.0  # cells from a stamp's centre to its edge
RARE = -4.0  # the logit that an untrained cell starts from


class Proposer(nn.Module):
    """RGB bytes (batch × height × width × 3, in multiples of 32) to maps with a cell for every 8 pixels.

    The trunk is the first block of ResNet-18's first three stages, under the names of the published weights.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1, _ = layer(3, 64, 7, 2)
        self.layer1, self.layer2, self.layer3 = (nn.Sequential(Block(*w)) for w in ((64, 64), (64, 128), (128, 256)))
        self.fine, self.middle = layer(128, 64, 1), layer(256, WIDTH, 1)
        self.coarse = nn.Sequential(layer(WIDTH, WIDTH, stride=2), layer(WIDTH, WIDTH), layer(WIDTH, WIDTH))
        self.blend = nn.Sequential(layer(WIDTH, WIDTH), layer(WIDTH, 64))
        self.head = nn.Sequential(layer(64, 64), nn.Conv2d(64, 5, 1))
        self.register_buffer("mean", 255 * torch.tensor(MEAN), persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor(DEVIATION), persistent=False)

    def stem(self, pixels: Tensor) -> Tensor:
        """The layers that keep their published weights."""
        images = ((pixels.float() - self.mean) / self.deviation).permute(0, 3, 1, 2)
        features: Tensor = self.layer1(functional.max_pool2d(self.bn1(self.conv1(images)).relu(), 3, 2, 1))
        return features

    def maps(self, stem: Tensor) -> tuple[Tensor, Tensor]:
        """The logit that a cell is a stamp's centre, and the distances to that stamp's edges."""
        fine = self.layer2(stem)
        middle = self.middle(self.layer3(fine))
        middle = self.blend(middle + functional.interpolate(self.coarse(middle), scale_factor=2.0))
        maps = self.head(self.fine(fine) + functional.interpolate(middle, scale_factor=2.0)).float()
        return maps[:, 0] + RARE, TYPICAL_DISTANCE * maps[:, 1:].clamp(max=4).exp()

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        logits, distances = self.maps(self.stem(pixels))
        return logits.sigmoid(), distances


class Describer(nn.Module):
    """DINOv2's class token for a square cut round a box, and the mean of the patches in its middle."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.backbone, self.patches = Backbone(side, side), side // 14

    def forward(self, pixels: Tensor) -> Tensor:
        tokens = self.backbone(pixels)
        middle = tokens[:, 1:].unflatten(1, (self.patches, self.patches))[:, 1:-1, 1:-1]
        return torch.cat([tokens[:, 0], middle.mean((1, 2))], 1)
