import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

from folioline.demo.shelves.frames import MISPLACED, VOLUMES
from folioline.demo.text import SIGN
from tests.delivery.checks import ddb_findings

ROOT = Path(__file__).parents[2]


def install_wheel(folder):
    """A new environment that has the built wheel, and sees this one's dependencies but not its checkout."""
    source = shutil.copytree(
        ROOT, folder / "source", ignore=shutil.ignore_patterns(".*", "*.egg-info", "folioline-demo")
    )
    subprocess.run(
        [sys.executable, "-m", "build", "--wheel", "--no-isolation", source], check=True, capture_output=True
    )
    venv.create(folder / "venv", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", folder / "venv/bin/python", "install", "--no-deps", "--no-index"]
    subprocess.run([*pip, *source.glob("dist/*.whl")], check=True, capture_output=True)
    shutil.rmtree(source)
    (next(folder.glob("venv/lib/*/site-packages")) / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return folder / "venv/bin/folioline"


def test_the_demo_runs_from_a_wheel_and_finds_what_was_drawn(tmp_path):
    command = install_wheel(tmp_path)
    environment = {name: value for name, value in os.environ.items() if name != "FOLIOLINE_TEXT__MODEL_DIR"}

    def folioline(*arguments):
        done = subprocess.run([command, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def stored(*arguments):
        return [json.loads(line) for line in folioline("--home", "folioline-demo", *arguments, "--json").splitlines()]

    assert SIGN[0] in folioline("demo")
    assert stored("status")[0]["problems"] == []
    batches = stored("show", *(f"#{batch['id']}" for batch in stored("batches")))
    [held] = [batch for batch in batches if batch["state"] == "held"]
    faults = [fault for result in held["results"] for fault in result["scan"]["faults"]]
    assert (held["name"], faults) == ("The River Mills", ["spread", "covered", "gap_before"])
    found = {batch["line"]: batch for batch in batches if batch is not held}
    assert {batch["state"] for batch in found.values()} == {"done"}
    assert (found["newspapers"]["fronts"], len(found["newspapers"]["deliveries"])) == ([1, 5, 7], 3)
    assert len({stamp["accepted"] for stamp in found["books"]["stamps"]} - {None}) == 3
    labels = found["shelves"]["labels"]
    assert len({label["flag_id"] for label in labels} - {None}) == sum(volume.age == "severe" for volume in VOLUMES)
    assert {label["text"].replace(" ", "") for label in labels if label["misplaced"]} == {MISPLACED.replace(" ", "")}
    outbox = tmp_path / "folioline-demo/outbox"
    folioline("validate", outbox)
    delivered = [*outbox.glob("newspapers/*/mets.xml"), *outbox.glob("books/*/mets.xml")]
    assert len(delivered) >= 4 and not any(map(ddb_findings, delivered))
