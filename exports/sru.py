"""Asks the library's catalogue for a record, by SRU."""

import re

import httpx2
from lxml import etree

from ..core.descriptions import CatalogueRecord
from ..core.errors import BadInput, BadSettings, Unavailable
from ..core.settings.delivery import CatalogueSettings
from .markup import SOFTWARE, Element, parsed
from .records import records_in_xml

TIMEOUT_SECONDS = 15
SPECIAL_IN_CQL = re.compile(r'[\\"*?^]')


def query_for(catalogue: CatalogueSettings, record_id: str | None, barcode: str | None) -> str | None:
    for index, value in ((catalogue.record_index, record_id), (catalogue.barcode_index, barcode)):
        if index and value:
            return f'{index}="{SPECIAL_IN_CQL.sub(r"\\\g<0>", value)}"'
    return None


def fetch_record(catalogue: CatalogueSettings, query: str) -> CatalogueRecord:
    answer = search(catalogue, query)
    records, count = records_in_xml(answer), (answer.findtext("{*}numberOfRecords") or "0").strip()
    if count != "0" and not records:
        raise BadSettings(f"{_name(catalogue)} answers in neither MARCXML nor MODS. Correct `delivery.catalogue`.")
    if len(records) != 1:
        raise BadInput(
            f"{_name(catalogue)} has {count} records for {query}, and the delivery needs one. "
            "Correct batch.toml or the catalogue, then run `folioline retry`."
        )
    return records[0]


def check_catalogue(catalogue: CatalogueSettings) -> str:
    """It must know the indexes and the schema, whether or not it has a record 1."""
    for query in filter(None, (query_for(catalogue, "1", None), query_for(catalogue, None, "1"))):
        search(catalogue, query)
    return str(catalogue.url.host)


def search(catalogue: CatalogueSettings, query: str) -> Element:
    asked = {"version": catalogue.version, "operation": "searchRetrieve", "recordSchema": catalogue.record_schema}
    url = httpx2.URL(str(catalogue.url)).copy_merge_params({**asked, "maximumRecords": "2", "query": query})
    try:
        response = httpx2.get(url, timeout=TIMEOUT_SECONDS, headers={"user-agent": SOFTWARE})
    except httpx2.HTTPError as error:
        raise Unavailable(f"{_name(catalogue)} cannot be reached: {error}.") from error
    if not response.is_success:
        raise Unavailable(f"{_name(catalogue)} cannot be reached: it answers {response.status_code}.")
    try:
        answer = parsed(response.content)
    except etree.XMLSyntaxError:
        answer = None
    if answer is None or etree.QName(answer).localname != "searchRetrieveResponse":
        raise BadSettings(f"{_name(catalogue)} does not answer in SRU. Correct `delivery.catalogue`.")
    if (refusal := answer.find(".//{*}diagnostic")) is not None and not records_in_xml(answer):
        said = " ".join(" ".join(refusal.itertext()).split())
        raise BadSettings(f"{_name(catalogue)} refuses the query {query}: {said}. Correct `delivery.catalogue`.")
    return answer


def _name(catalogue: CatalogueSettings) -> str:
    return f"The catalogue at {catalogue.url.host}"  # the whole address may hold a key
