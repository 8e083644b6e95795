"""Commands for the pretrained weights."""

import typer

from ..core.errors import Unavailable
from .groups import group
from .output import say, table, warn

models = group("models", "List and download pretrained weights.")


@models.command("list")
def list_weights() -> None:
    """Show the pretrained models, and which of them this host has downloaded."""
    from ..models.pretrained import ALL

    rows = [(w.repository, w.revision[:12], "missing" if w.missing(w.cached) else w.cached) for w in ALL]
    table(None, ["model", "revision", "folder"], rows)


@models.command()
def fetch() -> None:
    """Download every pretrained model, for this host or one with no internet."""
    from ..models.pretrained import ALL
    from ..models.weights import cache_folder

    failed = False
    for weights in ALL:
        try:
            weights.folder()
        except Unavailable as error:
            warn(str(error))
            failed = True
    say(f"Weights are kept in {cache_folder()}")
    if failed:
        raise typer.Exit(Unavailable.exit_code)
