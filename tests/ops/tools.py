"""The programs that check the files in ops/."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
OPS = ROOT / "ops"


def tool(name):
    path = shutil.which(name, path=os.pathsep.join((str(Path(sys.prefix, "bin")), os.environ["PATH"])))
    if path is None:
        pytest.skip(f"{name} is not installed")
    return path


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done
