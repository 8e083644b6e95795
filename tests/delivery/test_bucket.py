"""Deliveries into a real S3 server, SeaweedFS, which listens on loopback only."""

import json
import shutil
import socket
import subprocess
import uuid
from contextlib import ExitStack, suppress

import pytest
from sqlmodel import select

from folioline.core.errors import BadSettings, Unavailable
from folioline.core.settings.delivery import BucketSettings
from folioline.demo.library import BOOK_RECORD
from folioline.exports.bucket import Bucket
from folioline.exports.validation import problems_of
from folioline.store import outcomes, undoing
from folioline.store.tables import Job
from tests.delivery.batches import checksums, configure, correct, deliver, events, state_of
from tests.delivery.checks import tool
from tests.delivery.library import LIBRARY, book, bundle, rebuild
from tests.support import eventually

KEYS = {"access_key": "tester", "secret_key": "only-for-tests"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seaweed")
    keys = [{"accessKey": KEYS["access_key"], "secretKey": KEYS["secret_key"]}]
    user = {"name": "tester", "credentials": keys, "actions": ["Admin", "Read", "List", "Write"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
    names = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
    with ExitStack() as held:
        ports = {name: held.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for name in names}
    options = [
        *(f"-dir={folder}", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"),
        *("-s3", f"-s3.config={folder}/s3.json", "-s3.port.iceberg=0", "-volume.preStopSeconds=0"),
        *("-master.volumeSizeLimitMB=16", "-volume.max=100", "-volume.minFreeSpace=0"),
        *(f"-{name}={port}" for name, port in ports.items()),
    ]
    with (folder / "log").open("wb") as log:
        weed = subprocess.Popen([tool("weed"), "server", *options], cwd=folder, stdout=log, stderr=log)
    url = f"http://127.0.0.1:{ports['s3.port']}"
    first = Bucket(BucketSettings(url=url, name="scans", **KEYS))

    def ready():
        assert weed.poll() is None, (folder / "log").read_text()
        with suppress(Exception):
            first.client.make_bucket("scans")
        with suppress(Unavailable):
            first.write("ready", b"x" * 5000)
            return True

    try:
        eventually(ready)
        yield url
    finally:
        weed.kill()
        weed.wait()


@pytest.fixture
def bucket(store, server):
    def use(url=server, keys=KEYS, **line):
        said = {"url": url, "name": "scans", "prefix": f"/{prefix}/", **keys}
        section = "".join(f'{name} = "{value}"\n' for name, value in said.items())
        configure(store, f"{LIBRARY}[delivery.bucket]\n{section}", **line)
        return Bucket(store.settings.delivery.bucket)

    prefix = uuid.uuid4().hex
    return use


def fetched(bucket, folder):
    """The bucket's deliveries by name, as an ingest would get them. Each must be valid."""
    shutil.rmtree(folder, ignore_errors=True)
    for path in (path for top in ("papers", "books", "all.titles") for path in bucket.paths_below(top)):
        bucket.download(path, folder / path)
    packages = sorted(path for line in ("books", "papers") for path in folder.glob(f"{line}/*"))
    assert [problem for package in packages for problem in problems_of(package)] == []
    return {package.name: package for package in packages}


def retry(store, batch):
    with store.write() as session:
        outcomes.retry(session, batch.id)


def test_packages_arrive_whole_with_the_manifest_last_and_leave_no_local_copy(store, bucket, tmp_path, monkeypatch):
    s3, written = bucket(receiver="dfg", formats=["mets", "bagit"]), []
    for method in ("upload", "write"):
        real = getattr(Bucket, method)
        monkeypatch.setattr(
            Bucket, method, lambda s, path, *more, real=real: (written.append(path), real(s, path, *more))
        )
    book(store, "Kräuter & 50%+")
    bundle(store)
    assert deliver(store) == []
    assert list(fetched(s3, tmp_path / "got")) == [
        "Kräuter-50_1",
        "Gazette_1946-12-31_2-0001",
        "Gazette_1947-01-02_2-0003",
    ]
    for event in events(store, "delivered"):
        own = [path for path in written if path.startswith(f"{event['path']}/")]
        assert len(own) > 10 and own[-1] == f"{event['path']}/data/delivery.json"
    assert (tmp_path / "got/all.titles/zdb-12345678/1947.xml").is_file()


def test_a_correction_takes_archived_masters_from_the_bucket_and_loses_none(store, bucket, tmp_path):
    s3 = bucket()
    batch, results = bundle(store)
    deliver(store)
    masters = {digest for name, digest in checksums(store.batch_path(batch)).items() if name.endswith(".tif")}
    shutil.rmtree(store.batch_path(batch))
    correct(store, batch, results, fronts=[1], left_out=[5])
    assert deliver(store) == [] and state_of(store, batch) == "done"
    (issue,) = fetched(s3, tmp_path / "got").values()
    delivered = set(checksums(issue / "masters").values())
    assert len(delivered) == 4 and masters - delivered <= set(checksums(store.settings.home / "outbox/.kept").values())
    with store.write() as session:
        undoing.undo(session, who="test")
    correct(store, batch, results)
    deliver(store)
    issues = fetched(s3, tmp_path / "got").values()
    assert {digest for issue in issues for digest in checksums(issue / "masters").values()} == masters


def test_a_replacement_that_breaks_off_has_no_manifest_until_it_is_finished(store, bucket, tmp_path, monkeypatch):
    s3 = bucket()
    batch = book(store)
    deliver(store)
    (store.batch_path(batch) / "marc.xml").write_text(BOOK_RECORD)
    real, uploads = Bucket.upload, []

    def breaking(self, path, *more):
        uploads.append(path)
        if len(uploads) == 1:
            raise Unavailable("The line has dropped.")
        real(self, path, *more)

    monkeypatch.setattr(Bucket, "upload", breaking)
    rebuild(store, batch)
    assert "books/herbal_1/delivery.json" not in s3.paths_below("books") and len(events(store, "delivered")) == 1
    retry(store, batch)
    deliver(store)
    assert "Harbour Press" in (fetched(s3, tmp_path / "got")["herbal_1"] / "mets.xml").read_text()
    assert set(uploads) == {"books/herbal_1/mets.xml"} and len(events(store, "delivered")) == 2


def test_a_wrong_key_makes_the_delivery_wait_and_is_not_shown(store, bucket, tmp_path):
    with pytest.raises(Unavailable, match="SignatureDoesNotMatch"):
        bucket(keys=KEYS | {"secret_key": "mistyped"}).check()
    batch = book(store)
    deliver(store)
    with store.read() as session:
        job = session.exec(select(Job).where(Job.step == "deliver")).one()
    assert job.state == "waiting" and "The bucket scans at 127.0.0.1" in job.message and "mistyped" not in job.message
    s3 = bucket()
    assert s3.check() and not events(store, "delivered")
    retry(store, batch)
    deliver(store)
    assert list(fetched(s3, tmp_path / "got")) == ["herbal_1"]


@pytest.mark.parametrize(
    "said", ['outbox = "s3://scans/out"', '[delivery.bucket]\nurl = "http://127.0.0.1"\nname = "scans"']
)
def test_a_bucket_needs_its_own_section_with_keys(store, said):
    with pytest.raises(BadSettings, match=r"delivery\.bucket"):
        configure(store, said)
