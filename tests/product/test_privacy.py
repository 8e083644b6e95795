import os
import re
import shutil
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from folioline.demo import newspapers
from folioline.demo.shelves import frames as shelves
from folioline.models.pretrained import DINOV2
from folioline.store.status import status


@pytest.mark.parametrize("setup", ["redis"], indirect=True)
def test_a_run_with_cached_weights_connects_to_its_own_servers_and_nothing_else(setup, tmp_path):
    if not shutil.which("strace"):
        pytest.skip("strace is not installed")
    DINOV2.folder()
    settings = setup.settings
    newspapers.write_bundle(settings.inbox("newspapers"), newspapers.ISSUES[1:2])
    shelves.write_demo(settings.inbox("shelves") / "pass")
    # The libraries that report usage keep quiet in CI, and under the switches that this test process has set.
    environment = {name: value for name, value in os.environ.items() if name != "CI" and "TELEMETRY" not in name}
    trace = ["strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto,sendmsg,sendmmsg", "-o", tmp_path / "calls"]

    subprocess.run([*trace, sys.executable, "-m", "folioline.cli", "run", "--until-idle"], env=environment, check=True)

    with setup.read() as session:
        jobs = status(session).jobs
    assert jobs["done"] == sum(jobs.values()) > 0
    reached = set(re.findall(r'port=htons\((\d+)\).*?"([\d.:a-f]+)"', (tmp_path / "calls").read_text()))
    servers = map(urlsplit, (settings.database_url, settings.broker_url))
    assert reached == {(str(server.port), server.hostname) for server in servers}
