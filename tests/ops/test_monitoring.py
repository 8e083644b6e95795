"""A real Prometheus scrapes a real line while it works off the demo's samples."""

import json
import math
import re
import subprocess
import time
import urllib.request
from contextlib import suppress
from urllib.parse import urlencode

import pytest
import yaml

from folioline.cli.demo import draw_collection
from folioline.store.batches import list_batches
from ops.grafana.build import FOLDER, dashboards
from tests.line.daemons import free_port
from tests.ops.tools import OPS, run, tool
from tests.support import eventually

RULES = OPS / "prometheus/alerts.yml"
# The book alone is read, which is enough for the metrics. An endpoint has its own even if it wants no events.
SETTINGS = """
lines.newspapers = {{kind = "newspapers", skip = ["date", "read", "stamps"]}}
lines.books = {{kind = "books"}}
lines.shelves = {{kind = "shelves"}}
lines.scenes = {{kind = "scenes", skip = ["read"]}}
workers.processes = 1
delivery.webhooks.ingest = {{url = "http://127.0.0.1:{port}/", secret = "whsec_{secret}", events = []}}
"""


@pytest.fixture
def home(home):
    (home / "folioline.toml").write_text(SETTINGS.format(port=free_port(), secret="A" * 32))
    return home


def test_the_committed_dashboards_are_what_the_sdk_builds():
    assert {path.name: path.read_text() for path in FOLDER.iterdir()} == dashboards()


class Prometheus:
    def __init__(self, folder, target):
        settings = yaml.safe_load((OPS / "prometheus/prometheus.yml").read_text())
        settings["global"] = {"scrape_interval": "2s", "evaluation_interval": "2s"}
        settings["rule_files"] = [str(RULES)]
        settings["scrape_configs"][0]["static_configs"] = [{"targets": [target]}]
        (folder / "prometheus.yml").write_text(yaml.safe_dump(settings))
        self.address = f"127.0.0.1:{free_port()}"
        with (folder / "prometheus.log").open("w") as log:
            command = [tool("prometheus"), "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb"]
            self.process = subprocess.Popen([*command, f"--web.listen-address={self.address}"], cwd=folder, stderr=log)

    def get(self, path, **parameters):
        with urllib.request.urlopen(f"http://{self.address}/api/v1/{path}?{urlencode(parameters)}") as answer:
            return json.load(answer)["data"]

    def numbers(self, query):
        values = [float(series["value"][1]) for series in self.get("query", query=query)["result"]]
        return [value for value in values if math.isfinite(value)]

    def has_scraped_since(self, moment):
        with suppress(OSError):  # while it starts
            # Of anything but a bare series, `timestamp` gives the time of the query.
            return self.numbers(f"timestamp(folioline_database_up) > {moment} and folioline_database_up == 1")


@pytest.fixture
def watched(start, tmp_path):
    tool("prometheus")
    daemon = start()
    prometheus = Prometheus(tmp_path, f"127.0.0.1:{daemon.port}")
    yield daemon, prometheus
    prometheus.process.terminate()
    prometheus.process.wait(60)


def is_finished(store):
    with store.read() as session:
        return sorted(batch.state for batch in list_batches(session)) == [*["done"] * 4, "held"]  # one is badly scanned


def test_every_dashboard_query_and_alert_finds_data_on_a_live_line(setup, watched):
    daemon, prometheus = watched
    eventually(lambda: prometheus.has_scraped_since(0))
    draw_collection(setup)
    for folder in setup.settings.home.glob("inbox/*/*/"):
        (folder / "COMPLETE").touch()
    eventually(lambda: is_finished(setup), 300)
    finished = time.time()
    eventually(lambda: prometheus.has_scraped_since(finished))

    panels = [panel for text in dashboards().values() for panel in json.loads(text)["panels"]]
    queries = [(panel["title"], target["expr"]) for panel in panels for target in panel["targets"]]
    shown = [(title, prometheus.numbers(re.sub(r"\$__\w+", "15m", query))) for title, query in queries]
    assert [title for title, numbers in shown if not numbers] == []
    above_zero = {title for title, numbers in shown if max(numbers) > 0}
    assert above_zero >= {"Workers", "Pages delivered", "Pages read", "Labels to replace", "Confidence of splits"}

    selectors = set(re.findall(r"folioline_\w+(?:\{.*?\})?", RULES.read_text()))
    assert [selector for selector in selectors if not prometheus.numbers(selector)] == []
    assert {rule["health"] for rule in prometheus.get("rules")["groups"][0]["rules"]} == {"ok"}

    with urllib.request.urlopen(f"http://127.0.0.1:{daemon.port}/metrics") as answer:
        run(tool("promtool"), "check", "metrics", input=answer.read().decode())
