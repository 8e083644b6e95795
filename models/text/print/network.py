"""A convolutional CTC network: it scores every character for each thin slice of a strip of lines."""

from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from .alphabet import ALPHABET

WIDTH = 224  # channels along the line
DILATIONS = (1, 2, 4, 1, 2, 1)  # together they see about four letters to either side

type Pair = tuple[int, int]


def _layer(inputs: int, outputs: int, kernel: Pair, stride: Pair, padding: Pair, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, padding, (1, dilation), bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class PrintNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Sequential(
            _layer(1, 32, (4, 4), (2, 2), (1, 1)),
            _layer(32, 64, (3, 3), (2, 2), (1, 1)),
            _layer(64, 64, (3, 3), (1, 1), (1, 1)),
            _layer(64, 96, (3, 3), (2, 1), (1, 1)),
            _layer(96, WIDTH, (4, 1), (1, 1), (0, 0)),
        )
        self.context = nn.ModuleList(_layer(WIDTH, WIDTH, (1, 3), (1, 1), (0, step), step) for step in DILATIONS)
        self.characters = nn.Linear(WIDTH, len(ALPHABET))

    def forward(self, ink: Tensor) -> Tensor:
        """From strips × 1 × height × width to logits, strips × slices × alphabet."""
        features = self.shapes(ink)
        for layer in self.context:
            features = features + layer(features)
        logits: Tensor = self.characters(features.permute(0, 2, 3, 1))[:, 0]
        return logits

    @classmethod
    def load(cls, file: Path) -> PrintNetwork:
        network = cls()
        network.load_state_dict(load_file(file))
        return network.eval()

    def as_bytes(self) -> bytes:
        """Half precision for the large tensors, which costs no accuracy."""
        state = self.state_dict().items()
        return save({name: (t.to(torch.float16) if t.ndim > 1 else t).contiguous() for name, t in state})
