import pytest
from sqlalchemy import update

from folioline.core.batches import BatchFacts
from folioline.core.errors import BadSettings
from folioline.core.settings import load_settings
from folioline.exports.describing import described
from folioline.exports.gathering import packages_of
from folioline.store.newspapers.tables import StoredIssue
from folioline.store.undoing import undo
from tests.delivery.batches import Results, arrive, configure, reading_of
from tests.support import batch_named, on_both_databases, work_off
from tests.web.clients import bearer, client_of

COURIER = """
[titles.courier]
name = "Harbour Courier"
earlier_names = [{ name = "Harbour Gazette", until = 1927-03-05 }, { name = "The Quay", until = 1890-12-31 }]
lines = ["newspapers"]
language = "de-Latf"
weekdays = ["fri"]
identifiers = { zdb = "123456-7" }
"""


def settings_with(home, text):
    (home / "folioline.toml").write_text(text, encoding="utf-8")
    return load_settings(home)


def test_a_title_is_found_by_its_code_any_of_its_names_or_its_line(tmp_path):
    settings = settings_with(tmp_path, COURIER)
    for stated in ("courier", "HARBOUR_courier", "harbour-gazette", None):
        assert settings.title(stated, "newspapers").name == "Harbour Courier"
    assert settings.title("Another paper", "newspapers") is None
    assert settings.title("The Quay", "books") is None


def test_an_issue_gets_the_name_of_its_day(tmp_path):
    title = settings_with(tmp_path, COURIER).titles["courier"]
    names = [title.name_on(date) for date in ("1890", "1927-03-05", "1927-03-06", None)]
    assert names == ["The Quay", "Harbour Gazette", "Harbour Courier", "Harbour Courier"]


def test_a_bundles_language_comes_before_its_titles(tmp_path):
    settings = settings_with(tmp_path, COURIER)
    assert [settings.language(BatchFacts(language=tag), "newspapers") for tag in ("fr", None)] == ["fr", "de-Latf"]


def test_two_titles_cannot_share_a_name(tmp_path):
    with pytest.raises(BadSettings, match="courier and quay both claim the quay"):
        settings_with(tmp_path, COURIER + '[titles.quay]\nname = "the quay"')


@pytest.fixture
def bundles(store):
    """Three bundles under three names of one weekly. The second is held, and repeats an issue of the first."""
    configure(store, COURIER.replace('"newspapers"', '"papers"') + "first_date = 1927-02-25")
    for name, dates, reasons in [
        ("Harbour Gazette_19270304_19270311_2", ("1927-03-04", "1927-03-11"), ()),
        ("box 7", ("1927-03-11", "1927-04-01"), ("The split is 80% sure.",)),
        ("Other_19270318_19270318_1", ("1927-03-18",), ()),
    ]:
        fronts = {"Har": (1, 2), "box": (2, 3), "Oth": (1,)}[name[:3]]  # each is also its issue's number
        results = Results(fronts, dict(zip(fronts, dates, strict=True)), reasons=reasons)
        results.readings = {page: reading_of([name, str(page)]) for page in range(1, 4)}
        arrive(store, f"papers/{name}", fronts[-1], results)
    with store.write() as session:  # two numbers are missing before it
        session.exec(update(StoredIssue).where(StoredIssue.date == "1927-04-01").values(number="5"))
    work_off(store, ("deliver",))
    return client_of(store)


def states(client):
    entries = client.get("/api/titles/calendar", params={"title": "harbour gazette"}).json()["entries"]
    return [(entry["date"][5:], entry["state"]) for entry in entries]


@on_both_databases
def test_the_calendar_shows_a_titles_issues_and_gaps_across_its_bundles(store, bundles):
    assert states(bundles) == [
        ("02-25", "missing"),
        ("03-04", "delivered"),
        ("03-11", "doubled"),
        ("03-11", "doubled"),
        ("03-18", "missing"),
        ("03-25", "missing"),
        ("04-01", "held"),
    ]
    bundles.headers.update(bearer(store, "reviewer"))
    mark = {"title": "courier", "date": "1927-03-18", "reason": "never_published", "seen": 0}
    assert [bundles.put("/api/titles/gap", json=mark).status_code for _ in range(2)] == [204, 409]
    assert "Harbour Courier,1927-03-18,never_published" in bundles.get("/api/titles/calendar.csv?title=courier").text
    assert "Missing after all" in bundles.get("/bundles/calendar?title=courier").text
    assert "Other" in bundles.get("/bundles").text
    with store.write() as session:
        undo(session, who="reviewer")
    assert ("03-18", "missing") in states(bundles)


@on_both_databases
def test_a_bundle_is_found_by_name_title_and_date(bundles):
    def found(words):
        return [batch["name"][:3] for batch in bundles.get("/api/bundles/search", params={"q": words}).json()["items"]]

    assert found("BOX") == found("1. April 1927") == ["box"]
    assert found("courier") == found("harbour 11.3.1927") == ["box", "Har"]
    assert found("1927-03") == ["Oth", "box", "Har"]
    assert found("%") == found("courier 18.3.1927") == []
    assert "box 7" in bundles.get("/bundles?q=courier").text


def test_a_delivery_has_the_name_of_its_day_and_the_titles_identifiers(store, bundles):
    batch = batch_named(store, "Harbour Gazette_19270304_19270311_2")
    packages = described(store, batch, packages_of(store, batch), None)
    assert [package.name[:26] for package in packages] == ["Harbour-Gazette_1927-03-04", "Harbour-Courier_1927-03-11"]
    assert (packages[0].description.identifiers, packages[0].language) == ({"zdb": "123456-7"}, "de-Latf")
