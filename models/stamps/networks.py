"""The networks that find a stamp, and that lift and embed its ink. Importing this imports torch."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

from ..backbone import DEVIATION, MEAN, Backbone
from ..shelves.network import Block

PROPOSER_CHANNELS = 96  # channels of the proposer above its trunk
TYPICAL_DISTANCE = 3.0  # cells from a stamp's centre to its edge
UNTRAINED_LOGIT = -4.0  # the logit that an untrained cell starts from


def restored[Module: nn.Module](network: Module, file: Path) -> Module:
    network.load_state_dict(load_file(file))
    return network.eval()


def save(network: nn.Module, file: Path) -> None:
    state = network.state_dict().items()
    save_file({name: (value.half() if value.dim() > 1 else value).contiguous() for name, value in state}, file)


def layer(inputs: int, outputs: int, size: int = 3, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, size, stride, dilation * ((size - 1) // 2), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class Separator(nn.Module):
    """A U-Net from a crop's contrasts to two maps of logits: the stamp's ink, and the area that the stamp covers."""

    def __init__(self) -> None:
        super().__init__()
        self.down = nn.ModuleList(
            [
                layer(4, 32, 4, 2),
                nn.Sequential(layer(32, 48, stride=2), layer(48, 48)),
                nn.Sequential(layer(48, 64, stride=2), layer(64, 64)),
                nn.Sequential(layer(64, 96, stride=2), layer(96, 96), layer(96, 96, dilation=2)),
            ]
        )
        self.whole = nn.Linear(96, 96)  # which colour is the stamp's is a fact about the whole crop
        self.narrow = nn.ModuleList([nn.Conv2d(96, 64, 1), nn.Conv2d(64, 48, 1), nn.Conv2d(48, 32, 1)])
        self.up = nn.ModuleList([layer(64, 64), layer(48, 48), layer(32, 32)])
        self.ink = nn.Conv2d(32, 4, 3, padding=1)
        self.area = nn.Conv2d(48, 1, 1)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        skips = []
        for stage in self.down:
            features = stage(features)
            skips.append(features)
        rising = [features + self.whole(features.mean((2, 3)))[..., None, None]]
        for narrow, stage, skip in zip(self.narrow, self.up, skips[-2::-1], strict=True):
            rising.append(stage(skip + functional.interpolate(narrow(rising[-1]), scale_factor=2.0)))
        return functional.pixel_shuffle(self.ink(rising[-1]), 2), self.area(rising[-2])


class Embedder(nn.Module):
    """Ink on rings (batch × 1 × 24 × 128) to 16 features at each of 32 bearings: turning the stamp only shifts them."""

    def __init__(self) -> None:
        super().__init__()
        self.stages = nn.Sequential(
            nn.Conv2d(1, 16, (3, 6), (1, 2), (1, 0)),
            nn.ReLU(),
            *self._ring_layer(16, 32, (3, 4), 2),
            *self._ring_layer(32, 32, (3, 3), 1),
            *self._ring_layer(32, 32, (3, 3), 1),
        )
        self.mix = nn.Conv1d(32 * 12, 16, 3)

    @staticmethod
    def _ring_layer(inputs: int, outputs: int, size: tuple[int, int], stride: int) -> list[nn.Module]:
        return [nn.Conv2d(inputs, outputs, size, stride, (1, 0), bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]

    def forward(self, rings: Tensor) -> Tensor:
        # One wrap of 16 bearings at each end is what all the unpadded layers use up.
        features: Tensor = self.mix(self.stages(functional.pad(rings, (16, 16, 0, 0), "circular")).flatten(1, 2))
        return features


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
        self.fine, self.middle = layer(128, 64, 1), layer(256, PROPOSER_CHANNELS, 1)
        self.coarse = nn.Sequential(
            layer(PROPOSER_CHANNELS, PROPOSER_CHANNELS, stride=2),
            layer(PROPOSER_CHANNELS, PROPOSER_CHANNELS),
            layer(PROPOSER_CHANNELS, PROPOSER_CHANNELS),
        )
        self.blend = nn.Sequential(layer(PROPOSER_CHANNELS, PROPOSER_CHANNELS), layer(PROPOSER_CHANNELS, 64))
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
        return maps[:, 0] + UNTRAINED_LOGIT, TYPICAL_DISTANCE * maps[:, 1:].clamp(max=4).exp()

    def forward(self, pixels: Tensor) -> tuple[Tensor, Tensor]:
        logits, distances = self.maps(self.stem(pixels))
        return logits.sigmoid(), distances


class StampDescriber(nn.Module):
    """DINOv2's class token for a square cut round a box, and the mean of the patches in its middle."""

    def __init__(self, side: int) -> None:
        super().__init__()
        self.backbone, self.patches = Backbone(side, side), side // 14

    def forward(self, pixels: Tensor) -> Tensor:
        tokens = self.backbone(pixels)
        middle = tokens[:, 1:].unflatten(1, (self.patches, self.patches))[:, 1:-1, 1:-1]
        return torch.cat([tokens[:, 0], middle.mean((1, 2))], 1)


class Proofreader(nn.Module):
    """Two close-ups (2 × pairs × height × width × 3) to the logit, for each 8 pixels, that their lettering differs.

    Both pass through the same first layers, and are joined in ways that do not tell which came first.
    """

    def __init__(self) -> None:
        super().__init__()
        self.strokes = nn.Sequential(layer(3, 16, 4, 2), layer(16, 32, 3, 2))
        self.compare = nn.Sequential(layer(96, 32, 1), layer(32, 32), layer(32, 48, stride=2), layer(48, 48))
        self.around = layer(48, 48, dilation=2)  # how well the neighbouring letters agree says what to expect here
        self.head = nn.Conv2d(48, 1, 1)

    def forward(self, close_ups: Tensor) -> Tensor:
        left, right = self.strokes(close_ups.flatten(0, 1).permute(0, 3, 1, 2).float() / 64).chunk(2)
        compared = self.compare(torch.cat([left + right, (left - right).abs(), left * right], 1))
        logits: Tensor = self.head(compared + self.around(compared))[:, 0].float()
        return logits + UNTRAINED_LOGIT
