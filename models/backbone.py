"""DINOv2-small, the pretrained vision transformer that several models build on. Importing this imports torch."""

import torch
from torch import Tensor, nn
from transformers import Dinov2Model
from transformers.utils import logging

from .pretrained import DINOV2

PATCH = 14  # pixels
WIDTH = 384  # numbers per token
MEAN = (0.485, 0.456, 0.406)  # ImageNet's, as in preprocessor_config.json
DEVIATION = (0.229, 0.224, 0.225)  # likewise


class Backbone(nn.Module):
    """The first `layers` of the 12, for RGB bytes of one size: batch × height × width × 3, in multiples of PATCH."""

    mean: Tensor
    deviation: Tensor
    positions: Tensor

    def __init__(self, height: int, width: int, layers: int = 12) -> None:
        super().__init__()
        logging.disable_progress_bar()
        model = Dinov2Model.from_pretrained(DINOV2.folder())
        self.patches = model.embeddings.patch_embeddings.projection
        self.class_token = model.embeddings.cls_token
        self.layers = model.encoder.layer[:layers]
        self.norm = model.layernorm
        tokens = torch.zeros(1, 1 + (height // PATCH) * (width // PATCH), WIDTH)
        self.register_buffer("positions", model.embeddings.interpolate_pos_encoding(tokens, height, width).detach())
        self.register_buffer("mean", 255 * torch.tensor(MEAN))
        self.register_buffer("deviation", 255 * torch.tensor(DEVIATION))
        self.eval()

    def embed(self, pixels: Tensor) -> Tensor:
        """The tokens that enter the first layer: the class token, then the patches row by row."""
        images = ((pixels.float() - self.mean) / self.deviation).permute(0, 3, 1, 2)
        patches: Tensor = self.patches(images).flatten(2).transpose(1, 2)
        return torch.cat([self.class_token.expand(patches.shape[0], -1, -1), patches], 1) + self.positions

    def forward(self, pixels: Tensor) -> Tensor:
        tokens = self.embed(pixels)
        for layer in self.layers:
            tokens = layer(tokens)
        normalised: Tensor = self.norm(tokens)
        return normalised
