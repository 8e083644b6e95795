"""The memory and CPU time of `show` and of the API's results, for one large batch.

python -m bench.line.results [--pages 400]
"""

import argparse
import os
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import httpx2

from bench.line.backups import fill, measure
from tests.line.daemons import free_port
from tests.support import eventually


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def measure_api(home):
    port = free_port()
    desk = subprocess.Popen([sys.executable, "-m", "folioline.cli", "--home", home, "serve", "--port", str(port)])
    try:
        eventually(lambda: listens(port))
        with httpx2.stream("GET", f"http://127.0.0.1:{port}/api/batches/1/results", timeout=600) as answer:
            size = sum(map(len, answer.raise_for_status().iter_raw()))
    finally:
        desk.terminate()
    *_, used = os.wait4(desk.pid, 0)
    print(
        f"| the API, {size / 1e6:,.0f} MB | {used.ru_maxrss / 1000:,.0f} MB | {used.ru_utime + used.ru_stime:.1f} s |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pages", type=int, default=400)
    with tempfile.TemporaryDirectory() as scratch:
        fill(home := Path(scratch, "home"), parser.parse_args().pages)
        measure("`show`", home, "show", "large")
        measure("`show --json`", home, "show", "large", "--json")
        measure_api(home)


if __name__ == "__main__":
    main()
