"""Trains the masthead head on synthetic periodicals. Importing this imports torch."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from folioline.models import runtime
from folioline.models.newspapers.likeness import FAINT, SHIFTS
from folioline.models.newspapers.network import LAYERS, PLAIN_DEPTH, TOP_GRID, MastheadHead, Tokens
from folioline.models.newspapers.views import TOP_SHARE, blank_views, resized, views
from folioline.models.precision import mixed_precision

from .synthetic.cards import card
from .synthetic.materials import HEIGHT, Materials
from .synthetic.periodical import Periodical, SyntheticPage

PERIODICALS = 1100
CARDS = 300
LENGTHS = (5, 2, 1)  # of the issues drawn of each periodical: short, because fronts teach most
PERIODICALS_PER_STEP = 6
STEPS = 8 * PERIODICALS // PERIODICALS_PER_STEP  # eight times over each
CARDS_PER_STEP = 2
_NOISE = 0.6  # in deviations of a token's numbers; keeps the head from leaning on what only synthetic pages share
_SHARPNESS = 10.0  # turns a likeness into log-odds
_EVEN = 0.35  # the likeness at which two pages are as likely to bear one masthead as not


@dataclass(frozen=True)
class MastheadLessons:
    """The periodicals' pages in order, then the cards."""

    whole: Tensor
    top: Tensor
    mastheads: Tensor  # the share of each patch of the top that a masthead covers
    designs: Tensor
    periodicals: int
    cards: int


def draw_lessons(materials: Materials, periodicals: int, cards: int) -> MastheadLessons:
    network = runtime.load(runtime.Recipe(f"page-tokens-{LAYERS}", lambda: Tokens(), blank_views))

    def lesson(page: SyntheticPage) -> tuple[Tensor, ...]:
        whole, top = network(*(view[None] for view in views(page.pixels)))
        cover = resized(page.masthead[: int(HEIGHT * TOP_SHARE)], TOP_GRID) / 255
        return tuple(torch.tensor(part, dtype=torch.float16) for part in (whole[0], top[0], cover, page.design))

    titles = (Periodical(materials, seed) for seed in range(periodicals))
    lessons = [lesson(page) for title in titles for length in LENGTHS for page in title.issue(length)]
    lessons += [lesson(card(materials, seed)) for seed in range(cards)]
    whole, top, mastheads, designs = map(torch.stack, zip(*lessons, strict=True))
    return MastheadLessons(whole, top, mastheads, designs, periodicals, cards)


def train_head(lessons: MastheadLessons, steps: int, target: Path) -> None:
    torch.manual_seed(0)
    random, head = np.random.default_rng(0), _prepared(lessons.top)
    titles, pages = lessons.periodicals, sum(LENGTHS)
    optimiser = torch.optim.AdamW(head.parameters(), weight_decay=0.1)
    publication = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.1)
    noise = _NOISE * torch.randn(16, *lessons.top.shape[1:])
    for _ in range(steps):
        chosen = random.choice(titles, (PERIODICALS_PER_STEP, 1), replace=False) * pages + np.arange(pages)
        rows = torch.tensor([*chosen.ravel(), *(titles * pages + random.choice(lessons.cards, CARDS_PER_STEP))])
        # One offset for the whole of a page stands for paper, type and scanners that were never drawn.
        offset = _NOISE * torch.randn(len(rows), 1, 1, noise.shape[-1])
        whole = head.standardised(lessons.whole[rows].float()) + offset
        top = head.standardised(lessons.top[rows].float()) + noise[random.integers(len(noise), size=len(rows))]
        with mixed_precision():
            kinds, gate, signature, _ = head(whole, top + offset / 2)
        loss = _loss(kinds.float(), gate.float(), signature.float(), lessons.mastheads[rows], lessons.designs[rows])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        publication.step()
    save_file({name: tensor.contiguous() for name, tensor in head.state_dict().items()}, target)


def _prepared(top: Tensor) -> MastheadHead:
    """A head that knows the tokens' spread, and whose signatures start out as their main components."""
    head, sample = MastheadHead(), top[::7].float()
    head.mean, head.deviation = sample.mean((0, 1, 2)), sample.std((0, 1, 2))
    tokens = head.standardised(sample)
    variances, directions = torch.linalg.eigh((tokens - tokens.mean(0)).flatten(0, 2).T.cov())
    head.whitening = (directions / variances.clamp(1e-6).sqrt()).flip(1)[:, :PLAIN_DEPTH].contiguous()
    head.signature.weight.data = head.whitening.T[: len(head.signature.weight)].clone() * 3
    return head


def _loss(kinds: Tensor, gate: Tensor, signature: Tensor, mastheads: Tensor, designs: Tensor) -> Tensor:
    cross_entropy = functional.binary_cross_entropy_with_logits
    is_card = torch.arange(len(kinds)) >= len(kinds) - CARDS_PER_STEP
    loss = cross_entropy(kinds, torch.stack([designs >= 0, is_card], 1).float() * 0.98 + 0.01) * 2
    loss = loss + cross_entropy(gate, mastheads.float().clamp(0.03), pos_weight=torch.tensor(3.0))
    fronts = (designs >= 0).nonzero()[:, 0]
    periodical = torch.arange(len(kinds)) // sum(LENGTHS)
    kin = periodical[fronts, None] == periodical
    same = kin & (designs[fronts, None] == designs)
    odds = _SHARPNESS * (_likeness(signature)[fronts] - _EVEN)
    itself = fronts[:, None] == torch.arange(len(kinds))
    redesigned = kin & (designs >= 0) & ~same
    for pairs, truth in ((same & ~itself, 1.0), (kin & (designs < 0), 0.0), (~kin & (designs >= 0) & ~redesigned, 0.0)):
        loss = loss + cross_entropy(odds[pairs], torch.full_like(odds[pairs], truth))
    return loss


def _likeness(signature: Tensor) -> Tensor:
    """As `likeness.shifted`, with gradients."""
    grids = signature / (signature.square().sum((1, 2, 3), keepdim=True) + FAINT).sqrt()
    moved = [grids.roll(shift, (1, 2)).flatten(1) for shift in SHIFTS]
    best = torch.stack([grids.flatten(1) @ other.T for other in moved]).amax(0)
    return torch.maximum(best, best.T)
