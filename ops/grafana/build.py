"""Builds the dashboards with Grafana's SDK: `python ops/grafana/build.py` rewrites dashboards/*.json.

They are in the classic format, which every Grafana can provision and import, though the SDK suggests its successor.
"""

from pathlib import Path

from grafana_foundation_sdk.builders import common, dashboard, prometheus, stat, timeseries
from grafana_foundation_sdk.cog.encoder import JSONEncoder
from grafana_foundation_sdk.models.common import StackingMode
from grafana_foundation_sdk.models.dashboard import DashboardLinkType, DataSourceRef, Threshold, ThresholdsMode

FOLDER = Path(__file__).parent / "dashboards"
SOURCE = DataSourceRef(type_val="prometheus", uid="${source}")
SHELF_STEPS = 'step=~"labels|order"'


def number(title, query, unit="short", *, red_from=None, red_below=None):
    steps = [Threshold(None, "red" if red_below else "green" if red_from else "text")]
    if red_from or red_below:
        steps.append(Threshold(red_from or red_below, "red" if red_from else "green"))
    colours = dashboard.ThresholdsConfig().mode(ThresholdsMode.ABSOLUTE).steps(steps)
    panel = stat.Panel().title(title).datasource(SOURCE).unit(unit).span(4).height(4).thresholds(colours)
    last = common.ReduceDataOptions().calcs(["lastNotNull"])
    return panel.reduce_options(last).with_target(prometheus.Dataquery().ref_id("A").expr(query).instant())


def graph(title, queries, unit="short", *, stacked=False):
    """`queries` has each query under its legend."""
    panel = timeseries.Panel().title(title).datasource(SOURCE).unit(unit).min(0).span(12).height(8)
    panel.legend(common.VizLegendOptions().show_legend(True))
    if stacked:
        panel.stacking(common.StackingConfig().mode(StackingMode.NORMAL)).fill_opacity(40)
    for name, (legend, query) in zip("ABCD", queries.items(), strict=False):
        panel.with_target(prometheus.Dataquery().ref_id(name).expr(query).legend_format(legend))
    return panel


def hourly(counter, by):
    return f"3600 * sum by ({by}) (rate(folioline_{counter}[$__rate_interval]))"


def in_range(counter):
    return f"round(sum(increase(folioline_{counter}[$__range])))"


def slowest(steps=""):
    """The time within which 19 jobs in 20 are done."""
    buckets = f"rate(folioline_step_duration_seconds_bucket{{{steps}}}[$__rate_interval])"
    return f"histogram_quantile(0.95, sum by (step, le) ({buckets}))"


def confidence(step, window):
    total, count = (
        f'sum(increase(folioline_result_confidence_{p}{{step="{step}"}}[{window}]))' for p in ("sum", "count")
    )
    return f"{total} / {count}"


def drift(title, step):
    return graph(title, {"last hour": confidence(step, "1h"), "two weeks": confidence(step, "14d")}, "percentunit")


def line():
    return [
        number("Workers", "max(folioline_workers)", red_below=1),
        number("Inboxes unreachable", "sum(1 - folioline_inbox_up)", red_from=1),
        number("Jobs to do", 'sum(folioline_jobs{state!="failed"})'),
        number("Jobs set aside", 'sum(folioline_jobs{state="failed"})', red_from=1),
        number("Files taken in", in_range("files_seen_total")),
        number("Pages delivered", in_range("pages_delivered_total")),
        graph("Files per hour", {"{{line}}": hourly("files_seen_total", "line")}, stacked=True),
        graph("Issues and volumes delivered per hour", {"{{line}}": hourly("deliveries_total", "line")}, stacked=True),
        graph("Backlog", {"{{step}}": 'sum by (step) (folioline_jobs{state!="failed"})'}, stacked=True),
        graph("Age of the oldest job", {"{{line}}": "max by (line) (folioline_oldest_job_age_seconds)"}, "s"),
        graph("Jobs per hour", {"{{step}}": hourly("step_duration_seconds_count", "step")}),
        graph("Time per job, 95th percentile", {"{{step}}": slowest()}, "s"),
        graph("Open batches", {"{{state}}": "sum by (state) (folioline_batches)"}, stacked=True),
        graph("Failed attempts per hour", {"{{reason}}": hourly("failures_total", "reason")}, stacked=True),
        graph("Free disk", {"{{root}}": "min by (root) (folioline_disk_free_bytes)"}, "bytes"),
        graph("Webhook attempts per hour", {"{{outcome}}": hourly("webhook_attempts_total", "outcome")}, stacked=True),
    ]


def quality():
    queues = {
        "bundles": "max(folioline_bundles_awaiting_review)",
        "stamps": "max(folioline_impressions_awaiting_review)",
    }
    return [
        number("Bundles to review", queues["bundles"]),
        number("Stamps to review", queues["stamps"]),
        number("Illegible pages", "max(folioline_pages_illegible)"),
        number("Batches held", 'sum(folioline_batches{state="held"})'),
        number("Damaged files", in_range('failures_total{reason="damaged_file"}'), red_from=1),
        number("Pages read", in_range('result_confidence_count{step="read"}')),
        drift("Confidence of splits", "split"),
        drift("Confidence of text", "read"),
        drift("Score of the best stamp match", "match"),
        graph("Awaiting review", queues),
    ]


def shelves():
    return [
        number("Labels to replace", "max(folioline_labels_flagged)"),
        number("Labels graded", "sum(folioline_labels)"),
        number("Graded severe", 'sum(folioline_labels{age="severe"}) / sum(folioline_labels)', "percentunit"),
        number("Not gradable", 'sum(folioline_labels{age="unknown"}) / sum(folioline_labels)', "percentunit"),
        number("Photos", in_range('step_duration_seconds_count{step="labels"}')),
        number("Photos waiting", 'sum(folioline_jobs{step="labels", state!="failed"})'),
        graph("Labels to replace over time", {"flagged": "max(folioline_labels_flagged)"}),
        graph("Labels graded per hour", {"{{age}}": "sum by (age) (delta(folioline_labels[1h]))"}, stacked=True),
        graph(
            "Photos and passes per hour", {"{{step}}": hourly(f"step_duration_seconds_count{{{SHELF_STEPS}}}", "step")}
        ),
        graph("Time per photo and pass, 95th percentile", {"{{step}}": slowest(SHELF_STEPS)}, "s"),
        graph("Longest wait", {"{{line}}": f"max by (line) (folioline_oldest_job_age_seconds{{{SHELF_STEPS}}})"}, "s"),
        drift("Confidence of the label finder", "labels"),
    ]


def dashboards():
    """The JSON of each, by file name."""
    built = {}
    for name, panels, since in (("line", line(), "24h"), ("quality", quality(), "30d"), ("shelves", shelves(), "7d")):
        board = dashboard.Dashboard(f"Folioline: {name}").uid(f"folioline-{name}").tags(["folioline"])
        board.time(f"now-{since}", "now").refresh("1m")
        board.with_variable(dashboard.DatasourceVariable("source").label("Prometheus").type("prometheus"))
        board.link(dashboard.DashboardLink("Folioline").type(DashboardLinkType.DASHBOARDS).tags(["folioline"]))
        for panel_id, panel in enumerate(panels, 1):
            board.with_panel(panel.id(panel_id))
        built[f"{name}.json"] = JSONEncoder(sort_keys=True, indent=1).encode(board.build()) + "\n"
    return built


if __name__ == "__main__":
    for file, text in dashboards().items():
        (FOLDER / file).write_text(text, encoding="utf-8")
