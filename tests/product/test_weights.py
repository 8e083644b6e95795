"""Every shipped weight file can be made again: each command of `make weights` is tried for a few steps."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
FEATURES = ("newspapers", "scans", "shelves", "stamps", "text")


def models_of(feature):
    plan = subprocess.run(["make", "-n", "weights", "DATA=data"], cwd=ROOT, capture_output=True, text=True, check=True)
    return re.findall(rf"-m training\.{feature} (?:--materials \S+ )?(\S+)", plan.stdout)


@pytest.fixture(scope="module")
def little_data(data, tmp_path_factory):
    """All the labelled data, but only the first pages of a few newspaper issues."""
    folder = tmp_path_factory.mktemp("data")
    for part in data.iterdir():
        if part.name != "newspapers":
            (folder / part.name).symlink_to(part)
    titles = [title for title in sorted((data / "newspapers").iterdir()) if len(list(title.glob("*/"))) > 2]
    for title in titles[:2]:
        for issue in sorted(title.glob("*/"))[:3]:
            copy = folder / issue.relative_to(data)
            copy.mkdir(parents=True)
            for page in sorted(issue.glob("*.jpg"))[:3]:
                shutil.copy(page, copy)
    return folder


@pytest.fixture(scope="module")
def materials(data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("materials")
    for file in [*Path("/usr/share/fonts").rglob("DejaVuS*.ttf"), *sorted(data.glob("shelves/photos/*.jpg"))[:3]]:
        shutil.copy(file, folder)
    return folder


@pytest.mark.parametrize("feature", FEATURES)
def test_a_trial_makes_each_file_that_the_feature_ships(feature, little_data, materials, tmp_path):
    for model in models_of(feature):
        options = ["--data", little_data, "--materials", materials, "--to", tmp_path, "--steps", "3"]
        command = [sys.executable, "-m", f"training.{feature}", model, *options]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
    shipped = [file for file in (ROOT / "models" / feature).rglob("*") if file.suffix in (".safetensors", ".json")]
    made = {file.name: file.read_bytes() for file in tmp_path.iterdir()}
    assert made.keys() == {file.name for file in shipped}
    assert all(made.values())


def test_a_trial_cannot_replace_the_shipped_weights():
    command = [sys.executable, "-m", "training.newspapers", "splitter", "--data", ".", "--steps", "3"]
    assert "--to" in subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stderr.splitlines()[-1]
