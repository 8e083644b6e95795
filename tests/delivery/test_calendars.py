import json

import jsonschema
from lxml import etree

from folioline.store import progress, undoing
from tests.delivery.batches import configure, correct, deliver
from tests.delivery.checks import find, schema
from tests.delivery.library import LIBRARY, bundle
from tests.support import on_both_databases

PUBLISHED = "https://scans.example.org/outbox/"


def walked(store, schemas):
    """The days of each year, found as the DFG Viewer's calendar and a IIIF viewer find them."""
    outbox = store.settings.path(store.settings.outbox)
    iiif = jsonschema.Draft7Validator(json.loads((schemas / "iiif_3_0.json").read_text()))

    def mets(link):
        tree = etree.parse(outbox / link.removeprefix(PUBLISHED))
        schema(schemas / "mets-with-mods.xsd").assertValid(tree)
        return tree

    def items(link):
        iiif.validate(resource := json.loads((outbox / link.removeprefix(PUBLISHED)).read_text()))
        assert resource["id"] == link
        return resource["items"]

    deliver(store)
    title, years = f"{PUBLISHED}all.titles/zdb-12345678/", {}
    for year in find(mets(f"{title}mets.xml"), "//mets:div[@TYPE='newspaper'][@DMDID]/mets:div[@TYPE='year']"):
        (link,) = find(year, "mets:mptr/@xlink:href")
        issues = find(mets(link), "//mets:div[@DMDID][not(mets:mptr)][@TYPE='year']/*/*[@TYPE='day']/*")
        years[year.get("LABEL")] = [issue.getparent().get("ORDERLABEL") for issue in issues]
        for issue in issues:
            assert find(mets(find(issue, "*/@xlink:href")[0]), "//mets:mptr/@xlink:href") == [f"{title}mets.xml", link]
    listed = {y["label"]["none"][0]: items(y["id"]) for y in items(f"{title}collection.json")}
    assert {
        year: [one["navDate"][:10] for one in issues if items(one["id"])] for year, issues in listed.items()
    } == years
    assert len(list((outbox / "all.titles/zdb-12345678").iterdir())) == 2 + 2 * len(years)
    return years


@on_both_databases
def test_the_title_and_its_years_follow_the_issues_as_they_come_and_go(store, schemas):
    configure(store, LIBRARY, receiver="dfg", formats=["mets", "iiif"])
    first, results = bundle(store)
    assert walked(store, schemas) == {"1946": ["1946-12-31"], "1947": ["1947-01-02"]}
    correct(store, first, results, dates={1: "1947-01-01"})
    assert walked(store, schemas) == {"1947": ["1947-01-01", "1947-01-02"]}

    second, results = bundle(store, "later", ("1947-01-02", "1948-02-01"), reasons=("unsure",))
    correct(store, second, results)
    assert walked(store, schemas) == {"1947": ["1947-01-01", "1947-01-02", "1947-01-02"], "1948": ["1948-02-01"]}
    with store.write() as session:
        undoing.undo(session, who="test")
        assert progress.lock(session, second.id).recalled
    assert walked(store, schemas) == {"1947": ["1947-01-01", "1947-01-02"]}


def test_any_line_can_keep_a_calendar_and_undated_issues_have_a_place_in_it(store):
    configure(store, formats=["iiif"], calendar="true")
    bundle(store, dates=("1946-09", None), toml='title = "Ærø Avis"')
    calendar = deliver(store)[0]
    assert calendar.name == "Ærø-Avis"
    assert [len(json.loads((calendar / f"{year}.json").read_text())["items"]) for year in (1946, "undated")] == [1, 1]
