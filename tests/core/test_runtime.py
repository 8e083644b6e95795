import os
import subprocess
import sys
import threading
import time

from folioline.models import conversion, runtime

NETWORK = """
import torch

class Scaled(torch.nn.Module):
    def forward(self, values):
        return values * {factor}
"""
RECIPE = """
import sys
import numpy as np
from folioline.models.runtime import Recipe, load

def source():
    from .network import Scaled
    return Scaled().eval()

network = load(Recipe("scaled", source, lambda: [np.ones((1, 1), np.float32)], [(1, -1)]))
print(network(np.ones((1, 3), np.float32))[0].sum(), "torch" in sys.modules)
"""


def test_a_network_is_converted_again_when_its_code_changes_and_else_needs_no_torch(tmp_path):
    (tmp_path / "feature").mkdir()
    (tmp_path / "feature/recipe.py").write_text(RECIPE)

    def run(factor):
        (tmp_path / "feature/network.py").write_text(NETWORK.format(factor=factor))
        environment = os.environ | {"FOLIOLINE_CACHE": str(tmp_path / "cache")}
        command = [sys.executable, "-B", "-m", "feature.recipe"]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    assert [run(2), run(2), run(4)] == [["6.0", "True"], ["6.0", "False"], ["12.0", "True"]]


def test_another_converter_gives_another_key(monkeypatch, tmp_path):
    key = conversion._key.__wrapped__
    before = key(tmp_path / "recipe.py")
    monkeypatch.setattr(conversion, "version", lambda name: "0")
    assert key(tmp_path / "recipe.py") != before


def test_no_call_starts_until_a_networks_first_has_ended(monkeypatch):
    events = []

    def stream():
        events.append("start")
        time.sleep(0.05)
        events.append("end")

    monkeypatch.setattr(runtime, "has_cuda", lambda: False)
    monkeypatch.setattr(runtime, "_on_cpu", lambda _: [stream] * 4)
    network = runtime.load(runtime.Recipe("any", lambda: None))
    callers = [threading.Thread(target=network) for _ in range(4)]
    for caller in callers:
        caller.start()
    for caller in callers:
        caller.join()
    assert events[:2] == ["start", "end"] and len(events) == 8
