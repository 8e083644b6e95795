import shutil

import pytest

from bench.line.collection import draw_collection, fingerprint
from bench.line.faults import trial
from bench.line.servers import INITDB

KILLS = {"kill_process", "kill_worker", "kill_daemon", "purge_queues", "take_inbox_away"}
needs_servers = pytest.mark.skipif(not (INITDB and shutil.which("redis-server")), reason="no initdb or redis-server")


@pytest.fixture(scope="module")
def collection(tmp_path_factory):
    return draw_collection(tmp_path_factory.mktemp("collection"), files=140)


@pytest.fixture(scope="module")
def quiet(collection):
    _, outcome = trial(collection, "embedded", seed=1, rounds=0)
    assert [name for name, batch in outcome["results"].items() if batch["state"] != "done"] == ["scenes/damaged"]
    assert outcome["files"] == 140
    assert outcome["masters"] == fingerprint(collection)
    assert any(name.endswith("mets.xml") for name in outcome["outbox"])
    return outcome


@pytest.mark.parametrize(
    ("servers", "restarts"),
    [("embedded", set()), pytest.param("redis", {"restart_database", "restart_broker"}, marks=needs_servers)],
)
def test_a_line_that_is_killed_and_starved_makes_what_a_quiet_one_makes(collection, quiet, servers, restarts):
    faults, found = trial(collection, servers, seed=1, rounds=1)
    assert KILLS | restarts <= set(faults)
    for part in quiet:
        assert found[part] == quiet[part]
