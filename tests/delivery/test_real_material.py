"""Real scans go through the real steps, and what is delivered meets the German Digital Library's own rules."""

from folioline.store.newspapers import review
from tests.delivery.batches import configure, deliver
from tests.delivery.checks import check_package, ddb_findings, not_pdf_a
from tests.delivery.library import BOOK, LIBRARY
from tests.support import batch_named, drop, take_in, work_off

TITLE = '[titles.news]\nname = "Trinity News"\nlanguage = "en"\nidentifiers = { zdb = "1234567-8" }\n'


def test_a_real_bundle_and_a_real_volume_pass(store, data, schemas):
    formats = ["mets", "alto", "text", "pdf", "iiif"]
    configure(store, TITLE + LIBRARY, receiver="dfg", formats=formats, skip=["stamps", "match"])
    issues = sorted((data / "newspapers/trinity-news").iterdir())[:2]
    bundle = drop(store, "papers", "news", [page for issue in issues for page in sorted(issue.iterdir())])
    (bundle / "batch.toml").write_text('title = "news"\nissues = 2')
    volume = drop(store, "books", "klimius", sorted((data / "volumes/klimius").iterdir())[:4])
    (volume / "batch.toml").write_text(BOOK)
    take_in(store)
    work_off(store)
    # At 640 pixels the datelines are too small to be sure of, so a person confirms them.
    said = review.SplitChanges(fronts=[1, 5], dates={1: "1953-10-28", 5: "1953-11-05"}, numbers={1: "1", 5: "2"})
    batch = batch_named(store, "papers/news")
    with store.write() as session:
        review.accept(session, batch.id, said, who="test", seen=None)
    work_off(store)
    _, *folders = deliver(store)
    assert [folder.parent.name for folder in folders] == ["books", "papers", "papers"]
    for folder in folders:
        check_package(folder, schemas)
        assert ddb_findings(folder / "mets.xml") == []
    assert not_pdf_a([pdf for folder in folders for pdf in folder.glob("pdf/*")]) == []
