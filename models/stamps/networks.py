"""The networks that lift and describe a stamp's ink. Importing this imports torch."""

from pathlib import Path
from typing import TypeVar

from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional

Module = TypeVar("Module", bound=nn.Module)


def restored(network: Module, file: Path) -> Module:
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
