"""A small convolutional network that marks where something lies on a page. Importing this imports torch."""

from pathlib import Path

from safetensors.torch import load_file
from torch import Tensor, nn

CHANNELS = 48
DILATIONS = (1, 2, 4, 6)  # together they see the whole page


def _layer(inputs: int, outputs: int, stride: int = 1, dilation: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, 3, stride, dilation, dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(inplace=True))


class CoverNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.shapes = nn.Sequential(_layer(4, 16, 2), _layer(16, 32, 2), _layer(32, 32), _layer(32, CHANNELS, 2))
        self.context = nn.ModuleList(_layer(CHANNELS, CHANNELS, dilation=step) for step in DILATIONS)
        self.covered = nn.Conv2d(CHANNELS, 1, 1)

    def forward(self, views: Tensor) -> Tensor:
        """From views × rows × columns × 4, between 0 and 255, to log-odds for each cell of 8 × 8 pixels."""
        features = self.shapes((views.permute(0, 3, 1, 2) - 128) / 64)
        for layer in self.context:
            features = features + layer(features)
        odds: Tensor = self.covered(features)[:, 0]
        return odds

    @classmethod
    def load(cls, file: Path) -> CoverNetwork:
        network = cls()
        network.load_state_dict(load_file(file))
        return network.eval()
