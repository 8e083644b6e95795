"""The invented library that owns the sample collection, described as fully as the German Digital Library asks."""

from pathlib import Path

SETTINGS = """\
[lines.newspapers]
kind = "newspapers"
receiver = "dfg"

[lines.books]
kind = "books"
receiver = "dfg"

[lines.shelves]
kind = "shelves"

[lines.scenes]
kind = "scenes"

[titles.courier]
name = "Harbour Courier"
language = "en"
place = "Northhaven"
identifiers = { zdb = "0000000-0" }

[delivery]
base_url = "https://scans.example.org/outbox"
institution = "Example Library"
isil = "XX-1"
website = "https://example.org"
logo = "https://example.org/logo.png"
contact = "scans@example.org"
rights = "https://creativecommons.org/publicdomain/mark/1.0/"
record_url = "https://catalogue.example.org/record/{record_id}"
viewer_url = "https://example.org/view/{key}"
identifiers = { urn = "urn:nbn:de:0000-{key}-" }
"""
BOOK_RECORD = """\
<record xmlns="http://www.loc.gov/MARC21/slim">
  <leader>00000nam a2200000 i 4500</leader>
  <controlfield tag="001">000000042</controlfield>
  <datafield tag="041" ind1=" " ind2=" "><subfield code="a">eng</subfield></datafield>
  <datafield tag="100" ind1="1" ind2=" "><subfield code="a">Anonymous.</subfield></datafield>
  <datafield tag="245" ind1="1" ind2="0"><subfield code="a">Travels in the north.</subfield></datafield>
  <datafield tag="264" ind1=" " ind2="1">
    <subfield code="a">Northhaven :</subfield>
    <subfield code="b">The Harbour Press,</subfield>
    <subfield code="c">1884.</subfield>
  </datafield>
</record>
"""


def write_records(books: Path) -> None:
    """Put a catalogue record in each volume of an inbox."""
    for volume in books.iterdir():
        (volume / "marc.xml").write_text(BOOK_RECORD, encoding="utf-8")
