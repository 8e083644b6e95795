import numpy as np
import pytest
from PIL import Image


@pytest.fixture
def home(home):
    """A line that runs only the steps which need no model."""
    (home / "folioline.toml").write_text('[lines.scans]\nkind = "scenes"\nskip = ["read"]\n')
    (home / "inbox/scans").mkdir(parents=True)
    return home


@pytest.fixture
def scan(home):
    """Writes a picture into the inbox; the same seed gives the same picture."""

    def write(name, seed=None):
        path = home / "inbox/scans" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        random = np.random.default_rng(seed)
        Image.fromarray(random.integers(0, 255, (40, 30), np.uint8)).save(path)
        return path

    return write
