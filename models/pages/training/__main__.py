"""Makes the two shipped weights files: `mastheads STOCK`, and then `splitter STOCK ISSUES`."""

from pathlib import Path
from typing import Annotated

import typer

from .. import evidence, weighing
from ..drawn.stock import Stock
from .combination import Trainer, drawn_titles
from .corpus import load_titles

app = typer.Typer(add_completion=False)
StockFolder = Annotated[Path, typer.Argument(help="A folder with fonts and pictures to draw with.")]


@app.command()
def mastheads(stock: StockFolder) -> None:
    """Train the masthead head on drawn periodicals."""
    from .mastheads import draw_lessons, train_head

    train_head(draw_lessons(Stock(stock)), evidence.WEIGHTS)


@app.command()
def splitter(
    stock: StockFolder,
    issues: Annotated[Path, typer.Argument(help="Real issues, as title/issue/pages.")],
    family: Annotated[list[str] | None, typer.Option(help="How the names of titles that look alike begin.")] = None,
) -> None:
    """Fit the page classes and the cues' weights on real and drawn issues."""
    trainer = Trainer([*load_titles(issues), *drawn_titles(Stock(stock))], family or ())
    weighing.WEIGHTS.write_bytes(trainer.fit().to_bytes())


app()
