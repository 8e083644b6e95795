"""How many cores this process may use, which in a container is fewer than the host has."""

import math
import os
from functools import cache
from pathlib import Path


@cache
def usable_cores(root: Path = Path("/")) -> int:
    """The least of the CPU affinity and the quotas of this process's control groups."""
    return min([os.process_cpu_count() or 1, *(math.ceil(quota) for quota in _quotas(root))])


def _quotas(root: Path) -> list[float]:
    """In cores. A quota binds every group below it, so each group up to the top is looked at."""
    groups, top = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    lines = groups.read_text().splitlines() if groups.exists() else []
    own = [Path(line.split(":", 2)[2].lstrip("/")) for line in lines]
    limits = []
    for group in {above for path in own for above in (path, *path.parents)}:
        if (both := top / group / "cpu.max").exists():
            limits.append(both.read_text().split())
        elif (quota := top / "cpu" / group / "cpu.cfs_quota_us").exists():  # version 1 of control groups
            limits.append([quota.read_text().strip(), quota.with_name("cpu.cfs_period_us").read_text()])
    return [int(time) / int(period) for time, period in limits if time not in ("max", "-1")]
