"""The systems for which a delivery can be laid out."""

from typing import Literal

Receiver = Literal["dfg", "goobi-viewer", "goobi-workflow", "kitodo"]
