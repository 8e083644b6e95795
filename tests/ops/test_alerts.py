"""Each alert, through promtool: it fires on the trouble that it is for, and stays quiet on what only looks like it."""

import re
from typing import NamedTuple

import pytest
import yaml

from tests.ops.tools import OPS, ROOT, run, tool

RULES_FILE = OPS / "prometheus/alerts.yml"
RULES = {rule["alert"]: rule for rule in yaml.safe_load(RULES_FILE.read_text())["groups"][0]["rules"]}


class Case(NamedTuple):
    alert: str
    story: str
    fires: bool
    series: dict  # 100 values each, in promtool's notation
    interval: str = "1m"
    values: int = 100


def jobs(state, step="read"):
    return f'jobs{{line="daily", step="{step}", state="{state}"}}'


def confidence(before, today, results=10):
    """Fifteen days of hourly results."""
    sums = f"0+{10 * before}x335 {3360 * before}+{results * today}x24"
    counts = f"0+10x335 3360+{results}x24"
    return {'result_confidence_sum{step="read"}': sums, 'result_confidence_count{step="read"}': counts}, "1h", 360


DONE = 'step_duration_seconds_count{step="read"}'
INBOX = 'inbox_up{line="daily"}'
PAUSED = 'line_paused{line="daily"}'
SWEPT = 'last_sweep_timestamp_seconds{line="daily"}'
AGE = 'oldest_job_age_seconds{line="daily", step="read"}'
FAILURES = 'failures_total{step="read", reason="fault"}'
READERS = 'step_workers{step="read"}'
FREE = 'disk_free_bytes{root="outbox"}'
SIZE = 'disk_size_bytes{root="outbox"}'
WAITING, GIVEN_UP = (f'webhook_messages{{endpoint="ingest", state="{state}"}}' for state in ("waiting", "given_up"))
UP = 'up{job="folioline"}'

CASES = [
    Case("LineDown", "it stopped", True, {UP: "1x80 0x19"}),
    Case("LineDown", "it is not scraped at all", True, {'up{job="other"}': "1x100"}),
    Case("LineDown", "it is being restarted", False, {UP: "1x97 0x2"}),
    Case("DatabaseDown", "it is gone", True, {"database_up": "1x80 0x19"}),
    Case("DatabaseDown", "it was gone", False, {"database_up": "0x80 1x19"}),
    Case("LineStalled", "nothing finishes", True, {jobs("queued"): "9x100", DONE: "7x100"}),
    Case("LineStalled", "work came after a quiet spell", False, {jobs("running"): "0x75 1x24", DONE: "7x100"}),
    Case("LineStalled", "it is busy", False, {jobs("queued"): "9x100", DONE: "0+1x100"}),
    Case("LineStalled", "it is paused", False, {jobs("waiting"): "9x100", jobs("queued"): "0x100", DONE: "7x100"}),
    Case("InboxUnreachable", "the share is away", True, {INBOX: "1x80 0x19", SWEPT: "0+60x100", PAUSED: "0x100"}),
    Case("InboxUnreachable", "the share hangs", True, {INBOX: "1x100", SWEPT: "60x100", PAUSED: "0x100"}),
    Case("InboxUnreachable", "it is paused", False, {INBOX: "0x100", SWEPT: "60x100", PAUSED: "1x100"}),
    Case("InboxUnreachable", "all is well", False, {INBOX: "1x100", SWEPT: "0+60x100", PAUSED: "0x100"}),
    Case("NoWorkers", "nobody reads", True, {READERS: "2x80 0x19", jobs("queued"): "0x100"}),
    Case("NoWorkers", "no line reads", False, {READERS: "0x100", jobs("queued", "labels"): "0x100"}),
    Case("BacklogOld", "it is two days old", True, {AGE: "172800+60x100", PAUSED: "0x100"}),
    Case("BacklogOld", "it is paused", False, {AGE: "172800+60x100", PAUSED: "1x100"}),
    Case("BacklogOld", "it is from this morning", False, {AGE: "20000+60x100", PAUSED: "0x100"}),
    Case("JobsFailed", "nobody has looked", True, {jobs("failed"): "0x50 1x49"}),
    Case("JobsFailed", "the file was copied again", False, {jobs("failed"): "1x90 0x9"}),
    Case("FailuresRepeating", "one a minute", True, {FAILURES: "0+1x100"}),
    Case("FailuresRepeating", "one job's attempts", False, {FAILURES: "50x90 53x9"}),
    Case("DiskLow", "a twentieth is left", True, {FREE: "4e11x100", SIZE: "1e13x100"}),
    Case("DiskLow", "a small disk", True, {FREE: "9e9x100", SIZE: "4e10x100"}),
    Case("DiskLow", "it fills fast", True, {FREE: "600000000000-1000000000x100", SIZE: "1e12x100"}),
    Case("DiskLow", "it fills slowly", False, {FREE: "600000000000-10000000x100", SIZE: "1e12x100"}),
    Case("ScansToRetake", "nobody has", True, {"scans_awaiting_review": "0x9 2x90"}),
    Case("ScansToRetake", "the operator did at once", False, {"scans_awaiting_review": "0x54 1x7 0x37"}),
    Case("ReviewQueueGrowing", "of bundles", True, {"bundles_awaiting_review": "0+1x100"}, "1h"),
    Case("ReviewQueueGrowing", "of stamps", True, {"impressions_awaiting_review": "0+10x100"}, "1h"),
    Case("ReviewQueueGrowing", "over a weekend", False, {"bundles_awaiting_review": "0x39 0+1x60"}, "1h"),
    Case("ReviewQueueGrowing", "it is long but shrinks", False, {"bundles_awaiting_review": "300-1x100"}, "1h"),
    Case("ConfidenceDrifting", "it fell", True, *confidence(0.9, 0.7)),
    Case("ConfidenceDrifting", "it wavers", False, *confidence(0.9, 0.85)),
    Case("ConfidenceDrifting", "a few bad pages", False, *confidence(0.9, 0.5, results=0.25)),
    Case("WebhooksStuck", "the endpoint is down", True, {WAITING: "0x9 1+1x90", GIVEN_UP: "0x100"}),
    Case("WebhooksStuck", "one was given up", True, {WAITING: "0x100", GIVEN_UP: "0x70 1x29"}),
    Case("WebhooksStuck", "a burst", False, {WAITING: "0x69 300-9x30", GIVEN_UP: "0x100"}),
]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.alert}: {case.story}")
def test_an_alert_fires_when_it_should(case, tmp_path):
    series = [{"series": n if n.startswith("up") else f"folioline_{n}", "values": v} for n, v in case.series.items()]
    firing = {
        "expr": f'count(ALERTS{{alertname="Folioline{case.alert}", alertstate="firing"}})',
        "eval_time": f"{case.values}{case.interval[1:]}",
        "exp_samples": [{"labels": "{}", "value": 1}] if case.fires else [],
    }
    test = {"interval": case.interval, "input_series": series, "promql_expr_test": [firing]}
    suite = {"rule_files": [str(RULES_FILE)], "evaluation_interval": case.interval, "tests": [test]}
    (tmp_path / "test.yml").write_text(yaml.safe_dump(suite))
    run(tool("promtool"), "test", "rules", tmp_path / "test.yml")


def test_every_alert_is_tested_both_ways_and_has_its_runbook_entry():
    assert {(f"Folioline{c.alert}", c.fires) for c in CASES} == {(name, f) for name in RULES for f in (True, False)}
    assert re.findall(r"^## (\w+)$", (ROOT / "docs/runbook.md").read_text(), re.MULTILINE) == list(RULES)
    assert all(rule["annotations"]["runbook"] == f"docs/runbook.md#{name.lower()}" for name, rule in RULES.items())


def test_prometheus_accepts_its_settings_and_rules():
    run(tool("promtool"), "check", "config", "--lint", "all", "--lint-fatal", OPS / "prometheus/prometheus.yml")
