"""A real `folioline run` for tests and benchmarks, and the three set-ups that it runs on."""

import json
import os
import signal
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress

import psutil
from prometheus_client.parser import text_string_to_metric_families

from folioline.workers.queues import celery_app, queues

RABBITMQ = os.environ.get("TEST_RABBITMQ", "amqp://guest:guest@127.0.0.1:5672//")
REDIS = os.environ.get("TEST_REDIS", "redis://127.0.0.1:6379/0")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def drop_queues(store):
    with celery_app(store).connection_for_write() as broker:
        for queue in queues(store).values():
            queue(broker.default_channel).declare()
            queue(broker.default_channel).delete()


class Daemon:
    def __init__(self, home, *arguments, log_folder=None, **variables):
        self.port, self.log = free_port(), (log_folder or home) / f"daemon-{free_port()}.log"
        environment = {
            **os.environ,
            "FOLIOLINE_HOME": str(home),
            "FOLIOLINE_METRICS__PORT": str(self.port),
            "FOLIOLINE_WEB__PORT": "0",
            "FOLIOLINE_WATCH__SETTLE_SECONDS": "0.3",
            "FOLIOLINE_WATCH__QUIET_SECONDS": "1",
            **variables,
        }
        command = [sys.executable, "-P", "-m", "folioline.cli", *(arguments or ["run"])]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)

    def records(self):
        return [json.loads(line) for line in self.log.read_text().splitlines() if line.startswith("{")]

    def workers(self):
        """The ids of the Celery parents that this daemon has started, which are also their groups' ids."""
        return [record["pid"] for record in self.records() if record.get("service") == "worker" and "pid" in record]

    def pool(self):
        """The processes that run the newest worker's jobs."""
        with suppress(psutil.Error):
            children = psutil.Process(self.workers()[-1]).children()
            return [child for child in children if "spawn_main" in str(child.cmdline())]
        return []

    def metrics(self):
        with urllib.request.urlopen(f"http://127.0.0.1:{self.port}/metrics") as response:
            families = text_string_to_metric_families(response.read().decode())
        return {(s.name, *sorted(s.labels.values())): s.value for family in families for s in family.samples}

    def stop(self, how=signal.SIGTERM):
        with suppress(ProcessLookupError):
            self.process.send_signal(how)
        return self.process.wait(60)


def group_is_gone(group):
    return (
        subprocess.run(["pgrep", "--pgroup", str(group), "--runstates", "R,S,D"], capture_output=True).returncode == 1
    )
