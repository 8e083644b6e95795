"""Makes the two shipped weights files: `mastheads MATERIALS`, and then `splitter MATERIALS ISSUES`."""

from pathlib import Path
from typing import Annotated

import typer

from folioline.models.newspapers import evidence, weighing
from folioline.models.newspapers.teaching.corpus import load_titles

from .combination import Trainer, synthetic_titles
from .synthetic.materials import Materials

app = typer.Typer(add_completion=False)
MaterialsFolder = Annotated[Path, typer.Argument(help="A folder with fonts and pictures to draw with.")]


@app.command()
def mastheads(materials: MaterialsFolder) -> None:
    """Train the masthead head on drawn periodicals."""
    from .mastheads import draw_lessons, train_head

    train_head(draw_lessons(Materials(materials)), evidence.WEIGHTS)


@app.command()
def splitter(
    materials: MaterialsFolder,
    issues: Annotated[Path, typer.Argument(help="Real issues, as title/issue/pages.")],
    family: Annotated[list[str] | None, typer.Option(help="How the names of titles that look alike begin.")] = None,
) -> None:
    """Fit the page classes and the cues' weights on real and drawn issues."""
    trainer = Trainer([*load_titles(issues), *synthetic_titles(Materials(materials))], family or ())
    weighing.WEIGHTS.write_bytes(trainer.fit().to_bytes())


app()
