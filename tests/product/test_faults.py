from bench.line.collection import draw_collection, fingerprint
from bench.line.faults import trial


def test_a_line_that_is_killed_and_starved_makes_what_a_quiet_one_makes(tmp_path):
    collection = draw_collection(tmp_path, files=140)
    _, quiet = trial(collection, "embedded", seed=1, rounds=0)
    assert [name for name, batch in quiet["results"].items() if batch["state"] != "done"] == ["scenes/damaged"]
    faults, found = trial(collection, "embedded", seed=1, rounds=1)
    assert {"kill_process", "kill_worker", "kill_daemon", "purge_queues", "take_inbox_away"} <= set(faults)
    assert quiet["files"] == 140
    assert any(name.endswith("mets.xml") for name in quiet["outbox"])
    assert found["masters"] == fingerprint(collection)
    for part in quiet:
        assert found[part] == quiet[part]
