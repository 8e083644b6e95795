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
WEBHOOK = {"EVENTS": "[]", "SECRET": "whsec_" + "A" * 32}  # an endpoint has metrics even if it wants nothing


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
            return self.numbers(f"timestamp(folioline_database_up == 1) > {moment}")


@pytest.fixture
def watched(start, tmp_path):
    tool("prometheus")
    variables = {f"FOLIOLINE_DELIVERY__WEBHOOKS__INGEST__{name}": value for name, value in WEBHOOK.items()}
    variables["FOLIOLINE_DELIVERY__WEBHOOKS__INGEST__URL"] = f"http://127.0.0.1:{free_port()}/"
    daemon = start(FOLIOLINE_WORKERS__PROCESSES="1", **variables)
    prometheus = Prometheus(tmp_path, f"127.0.0.1:{daemon.port}")
    yield daemon, prometheus
    prometheus.process.terminate()
    prometheus.process.wait(60)


def is_finished(store):
    with store.read() as session:
        batches = list_batches(session)
    for batch in batches:
        if not batch.single_file:
            (store.batch_path(batch) / "COMPLETE").touch()
    return len(batches) >= 4 and all(batch.state == "done" for batch in batches)


def test_every_dashboard_query_and_alert_finds_data_on_a_live_line(setup, watched):
    daemon, prometheus = watched
    eventually(lambda: prometheus.has_scraped_since(0))
    draw_collection(setup)
    eventually(lambda: is_finished(setup), 480)
    finished = time.time()
    eventually(lambda: prometheus.has_scraped_since(finished))

    panels = [panel for text in dashboards().values() for panel in json.loads(text)["panels"]]
    queries = {re.sub(r"\$__\w+", "15m", t["expr"]): panel["title"] for panel in panels for t in panel["targets"]}
    assert [query for query in queries if not prometheus.numbers(query)] == []
    shown = {title: prometheus.numbers(query) for query, title in queries.items()}
    assert all(shown[title][0] > 0 for title in ("Workers", "Pages delivered", "Labels to replace", "Pages read"))

    selectors = set(re.findall(r"folioline_\w+(?:\{.*?\})?", RULES.read_text()))
    assert [selector for selector in selectors if not prometheus.numbers(selector)] == []
    assert {rule["health"] for rule in prometheus.get("rules")["groups"][0]["rules"]} == {"ok"}

    with urllib.request.urlopen(f"http://127.0.0.1:{daemon.port}/metrics") as answer:
        run(tool("promtool"), "check", "metrics", input=answer.read().decode())
