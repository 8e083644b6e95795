"""The two networks: one finds labels on a photo, the other the lines of print on a label. Imports torch."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ..backbone import DEVIATION, MEAN

PYRAMID_WIDTH = 80  # channels of the pyramid; the weights file must stay under 5 MB
LABEL_CHANNEL = 0
BARE_CHANNEL = 1
TORN_CHANNEL = 2
WRITTEN_CHANNEL = 3
DISTANCE_CHANNELS = slice(4, 8)
TYPICAL_DISTANCE = 6.0  # cells from a label's centre to its edge
STARTING_LOGIT = -3.0  # the logit that an untrained cell starts from


def _unit(inputs: int, outputs: int, size: int | tuple[int, int], stride: int = 1) -> nn.Sequential:
    rows, columns = (size, size) if isinstance(size, int) else size
    convolution = nn.Conv2d(inputs, outputs, (rows, columns), stride, (rows // 2, columns // 2), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs))


class Block(nn.Module):
    """ResNet's basic block, with the names of the published weights."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        stride = outputs // inputs
        self.conv1, self.bn1 = _unit(inputs, outputs, 3, stride)
        self.conv2, self.bn2 = _unit(outputs, outputs, 3)
        self.downsample = _unit(inputs, outputs, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        inner = self.bn2(self.conv2(self.bn1(self.conv1(features)).relu()))
        return functional.relu(inner + self.downsample(features))


class Context(nn.Module):
    """Looks along the spine and then along the shelf, where a label's fellows stand."""

    def __init__(self) -> None:
        super().__init__()
        self.along_spine, self.along_shelf = (
            _unit(PYRAMID_WIDTH, PYRAMID_WIDTH, (5, 1)),
            _unit(PYRAMID_WIDTH, PYRAMID_WIDTH, (1, 7)),
        )

    def forward(self, features: Tensor) -> Tensor:
        return functional.relu(features + self.along_shelf(self.along_spine(features).relu()))


class FinderNetwork(nn.Module):
    """The first five blocks of ResNet-18 under a small feature pyramid.

    RGB bytes (batch × height × width × 3, in multiples of 32) go in, and maps with a cell for every 4 pixels come out.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = _unit(3, 64, 7, 2)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128), Block(128, 128))
        self.layer3 = nn.Sequential(Block(128, 256))
        self.fine, self.middle = _unit(128, PYRAMID_WIDTH, 1), _unit(256, PYRAMID_WIDTH, 1)
        self.coarse = nn.Sequential(
            _unit(PYRAMID_WIDTH, PYRAMID_WIDTH, 3, 2), nn.ReLU(), Context(), Context(), Context()
        )
        self.blend = nn.Sequential(_unit(PYRAMID_WIDTH, PYRAMID_WIDTH, 3), nn.ReLU(), Context())
        self.head = nn.Sequential(
            _unit(PYRAMID_WIDTH, PYRAMID_WIDTH, 3), nn.ReLU(), _unit(PYRAMID_WIDTH, PYRAMID_WIDTH, 3), nn.ReLU()
        )
        self.out = nn.Conv2d(PYRAMID_WIDTH, 4 * DISTANCE_CHANNELS.stop, 1)
        nn.init.normal_(self.out.weight, std=0.01)
        self.register_buffer("mean", 255 * torch.tensor(MEAN), persistent=False)
        self.register_buffer("deviation", 255 * torch.tensor(DEVIATION), persistent=False)

    def stem(self, pixels: Tensor) -> Tensor:
        """The layers that keep their published weights."""
        images = ((pixels.float() - self.mean) / self.deviation).permute(0, 3, 1, 2)
        features: Tensor = self.layer1(functional.max_pool2d(self.bn1(self.conv1(images)), 3, 2, 1).relu())
        return features

    def maps(self, stem: Tensor) -> tuple[Tensor, Tensor]:
        """Logits for a label, a bare spine, a tear and a written number, and the distances to the box's edges."""
        fine = self.layer2(stem)
        middle = self.middle(self.layer3(fine)).relu()
        middle = self.blend(middle + functional.interpolate(self.coarse(middle), scale_factor=2.0))
        features = self.head(self.fine(fine).relu() + functional.interpolate(middle, scale_factor=2.0))
        maps = functional.pixel_shuffle(self.out(features).float(), 2)
        return maps[:, : DISTANCE_CHANNELS.start] + STARTING_LOGIT, TYPICAL_DISTANCE * maps[:, DISTANCE_CHANNELS].clamp(
            max=4
        ).exp()

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        logits, distances = self.maps(self.stem(pixels))
        return logits.sigmoid(), distances


class LineNetwork(nn.Module):
    """From `lines.as_input` to the cores of a label's lines and their direction, with a cell for every 2 pixels."""

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(_unit(3, 16, 5, 2), nn.ReLU(), _unit(16, 32, 3, 2), nn.ReLU(), Block(32, 32))
        self.middle = Block(32, 64)
        self.coarse = nn.Sequential(_unit(64, 64, 3, 2), nn.ReLU(), Block(64, 64))
        self.blend = nn.Sequential(_unit(64, 32, 3), nn.ReLU())
        self.head = nn.Sequential(Block(32, 32), nn.Conv2d(32, 4 * 4, 1), nn.PixelShuffle(2))

    def forward(self, label: Tensor) -> tuple[Tensor, Tensor]:
        """Logits of being in a core, and of each of `lines.TURNS`."""
        fine = self.fine(label.permute(0, 3, 1, 2))
        middle = self.middle(fine)
        middle = self.blend(middle + functional.interpolate(self.coarse(middle), scale_factor=2.0))
        maps = self.head(fine + functional.interpolate(middle, scale_factor=2.0)).float()
        return maps[:, 0], maps[:, 1:]
