"""A frozen DINOv2 on two views of a page, and a small head that knows mastheads. Importing this imports torch."""

from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from ..backbone import PATCH, WIDTH, Backbone
from .views import TOP, WHOLE

LAYERS = 7  # of DINOv2's 12: later ones told mastheads apart no better
TOP_GRID = (TOP[0] // PATCH, TOP[1] // PATCH)
WHOLE_GRID = (WHOLE[0] // PATCH, WHOLE[1] // PATCH)
HEAD_ROWS = 4  # of the whole page's grid, which the top view covers
MASTHEAD_DEPTH = 32  # numbers for each patch of a signature
PLAIN_DEPTH = 48  # and of a plain look
_HIDDEN = 64


class Tokens(nn.Module):
    """The patch tokens of both views, each as batch × rows × columns × WIDTH."""

    def __init__(self) -> None:
        super().__init__()
        self.whole, self.top = Backbone(*WHOLE, LAYERS), Backbone(*TOP, LAYERS)

    def forward(self, whole: Tensor, top: Tensor) -> tuple[Tensor, Tensor]:
        return self.whole(whole)[:, 1:].unflatten(1, WHOLE_GRID), self.top(top)[:, 1:].unflatten(1, TOP_GRID)


class MastheadHead(nn.Module):
    """Trained on synthetic pages alone."""

    mean: Tensor
    deviation: Tensor
    whitening: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(WIDTH))
        self.register_buffer("deviation", torch.ones(WIDTH))
        self.register_buffer("whitening", torch.zeros(WIDTH, PLAIN_DEPTH))
        self.top, self.whole = nn.Linear(WIDTH, _HIDDEN), nn.Linear(WIDTH, _HIDDEN)
        self.rows = nn.Parameter(torch.zeros(TOP_GRID[0], 1, _HIDDEN))
        self.nearby = nn.Conv2d(_HIDDEN, _HIDDEN, 3, padding=1)
        self.context = nn.Linear(4 * _HIDDEN, _HIDDEN)
        self.gate = nn.Linear(_HIDDEN, 1)
        self.signature = nn.Linear(WIDTH, MASTHEAD_DEPTH, bias=False)
        self.kinds = nn.Linear(4 * _HIDDEN, 2)

    def standardised(self, tokens: Tensor) -> Tensor:
        return (tokens - self.mean) / self.deviation

    def forward(self, whole: Tensor, top: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """From standardised tokens: the log-odds of a front and of a target, those of each patch lying in a masthead,
        the masthead's signature patch by patch, and a summary of the page."""
        near = functional.gelu(self.top(top) + self.rows)
        near = near + functional.gelu(self.nearby(near.permute(0, 3, 1, 2))).permute(0, 2, 3, 1)
        page = functional.gelu(self.whole(whole))
        parts = near.mean((1, 2)), near.amax((1, 2)), page[:, :HEAD_ROWS].mean((1, 2)), page[:, HEAD_ROWS:].mean((1, 2))
        summary = torch.cat(parts, 1)
        gate = self.gate(functional.gelu(near + self.context(summary)[:, None, None]))
        signature = functional.normalize(self.signature(top), dim=-1) * gate.sigmoid()
        return self.kinds(summary), gate[..., 0], signature, summary


class PageDescriber(nn.Module):
    """From tokens to the arrays of `Evidence`."""

    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.head = MastheadHead()
        self.head.load_state_dict(load_file(weights))

    def forward(self, whole: Tensor, top: Tensor) -> tuple[Tensor, ...]:
        whole, top = self.head.standardised(whole), self.head.standardised(top)
        kinds, _, signature, summary = self.head(whole, top)
        means = top.mean((1, 2)), whole[:, :HEAD_ROWS].mean((1, 2)), whole[:, HEAD_ROWS:].mean((1, 2))
        layout = functional.avg_pool2d((whole @ self.head.whitening).permute(0, 3, 1, 2), (3, 2), 2).permute(0, 2, 3, 1)
        return kinds, signature, top @ self.head.whitening, layout, torch.cat([summary, *means], 1)


class PageNetwork(nn.Module):
    def __init__(self, weights: Path) -> None:
        super().__init__()
        self.tokens, self.describer = Tokens(), PageDescriber(weights)
        self.eval()

    def forward(self, whole: Tensor, top: Tensor) -> tuple[Tensor, ...]:
        described: tuple[Tensor, ...] = self.describer(*self.tokens(whole, top))
        return described
