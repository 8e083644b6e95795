import os

import pytest

from folioline.core.cores import usable_cores

VERSION_1 = {"cpu/cpu.cfs_quota_us": "300000\n", "cpu/cpu.cfs_period_us": "100000\n"}


@pytest.mark.parametrize(
    ("group", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000\n"}, 32),
        ("0::/", {"cpu.max": "150000 100000\n"}, 2),
        ("0::/", {"cpu.max": "6400000 100000\n"}, 32),
        ("0::/a.slice/b.service", {"a.slice/cpu.max": "400000 100000", "a.slice/b.service/cpu.max": "max 100000"}, 4),
        ("4:cpu,cpuacct:/docker/1f", VERSION_1, 3),
        ("4:cpu,cpuacct:/", VERSION_1 | {"cpu/cpu.cfs_quota_us": "-1\n"}, 32),
    ],
)
def test_cores_are_the_least_of_affinity_and_quota(tmp_path, monkeypatch, group, files, cores):
    monkeypatch.setattr(os, "process_cpu_count", lambda: 32)
    for name, text in {"proc/self/cgroup": group, **{f"sys/fs/cgroup/{name}": files[name] for name in files}}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert usable_cores(tmp_path) == cores
