"""What decisions about shelves change."""

from ..decisions import DecisionKind
from . import flags, labels

KINDS = {
    flags.KIND: DecisionKind(flags.apply_decision),
    labels.KIND: DecisionKind(labels.apply_decision, steps=("order",)),
}
