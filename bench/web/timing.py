"""Wall and CPU time of what is asked of a desk in a child process."""

import time

import psutil


def cpu_ms():
    """All that the desk and the browser have used. Unlike the wall clock, it says something on a busy machine too."""
    # Node is Playwright's driver.
    ours = [process for process in psutil.Process().children(recursive=True) if "node" not in process.name()]
    return {process.pid: 1000 * sum(process.cpu_times()[:2]) for process in ours}


def timed(action):
    before, started = cpu_ms(), time.perf_counter()
    action()
    wall = 1000 * (time.perf_counter() - started)
    return wall, sum(used - before.get(pid, 0) for pid, used in cpu_ms().items())
