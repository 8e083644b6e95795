"""Past each limit the refusal is clear, with far less memory than the file claims to need."""

import io
import resource
import struct
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pypdfium2 as pdfium
import pytest
import xlsxwriter
from PIL import Image

from folioline.core import batches
from folioline.core.errors import BadInput
from folioline.core.images import decode
from folioline.core.limits import MAX_LINES, MAX_PAGES_PER_FILE, MAX_ROW_LETTERS, MAX_TABLE_BYTES, MAX_TOML_BYTES
from folioline.core.typed_files import read_stream

MEMORY_CAP = 400_000_000  # bytes of data
SIDE = 60_000  # pixels
# What the commands call, without the models that they would load first.
READERS = {
    "picture": "from folioline.core.images import pages_of; pages_of(path)[0].decode()",
    "holdings": "from folioline.core.call_numbers.catalogue import read_export; read_export(path)",
    "lexicon": "from folioline.models.text.lexicon import Lexicon; Lexicon.from_file(path)",
    "facts": "from folioline.core.batches import batch_facts; batch_facts(path.parent)",
    "settings": "from folioline.core.settings import load_settings; load_settings(path.parent)",
}
PROGRAM = """
import pathlib, sys
from folioline.core.errors import FoliolineError
path = pathlib.Path(sys.argv[1])
try:
    {}
except FoliolineError as error:
    print(error)
"""


def refusal(reader, path):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM.format(READERS[reader]), path],
        env={"OPENBLAS_NUM_THREADS": "1"},  # each of its threads reserves memory
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def small(kind):
    data = io.BytesIO()
    Image.new("L", (8, 8)).save(data, kind)
    return data.getvalue()


def vast_png(path):
    header = b"IHDR" + struct.pack(">II", SIDE, SIDE) + small("PNG")[24:29]
    path.write_bytes(small("PNG")[:12] + header + struct.pack(">I", zlib.crc32(header)) + small("PNG")[33:])


def vast_jpeg(path):
    path.write_bytes(small("JPEG").replace(b"\x08\x00\x08\x00\x08", struct.pack(">BHH", 8, SIDE, SIDE), 1))


def vast_jpeg_2000(path):
    path.write_bytes(small("JPEG2000").replace(struct.pack(">II", 8, 8), struct.pack(">II", SIDE, SIDE)))


def tiff(path, side, pages):
    """Every page has the same eight bytes for its pixels."""
    tags = {256: side, 257: side, 258: 8, 262: 1, 273: 0, 279: 8}
    directory = struct.pack("<H", len(tags)) + b"".join(struct.pack("<HHII", t, 4, 1, v) for t, v in tags.items())
    following = [*(8 + page * (len(directory) + 4) for page in range(1, pages)), 0]
    path.write_bytes(b"II*\0\x08\0\0\0" + b"".join(directory + struct.pack("<I", offset) for offset in following))


def pdf(path, points, pages):
    document = pdfium.PdfDocument.new()
    for _ in range(pages):
        document.new_page(points, points).close()
    document.save(path)


def vast_scan_on_a_small_page(path):
    Image.new("L", (10_000, 8)).save(path)
    path.write_bytes(path.read_bytes().replace(b"/Width 10000\n/Height 8", b"/Width 60000/Height 60000"))


def hollow(size):
    def write(path):
        with path.open("wb") as file:
            file.truncate(size)

    return write


def workbook(path, last_row=1, last_column=0):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["call number", "QA76"])
        sheet.write(last_row, last_column, "QA77")


def swelling_workbook(path):
    """Its one text is 600 MB long."""
    workbook(original := io.BytesIO())
    with zipfile.ZipFile(original) as parts, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        for name in parts.namelist():
            before, text, after = parts.read(name).partition(b"QA77")
            with book.open(name, "w") as part:
                part.writelines([before, *[b"a" * 10**6] * (600 if text else 0), after])


def workbook_that_states_a_vast_part(path):
    workbook(path)
    with zipfile.ZipFile(path, "a") as book:
        book.writestr("xl/worksheets/sheet2.xml", "")
        book.getinfo("xl/worksheets/sheet2.xml").file_size = 10**11


def repeated_cells(path):
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml",
            '<table:table table:name="a"><table:table-row table:number-rows-repeated="1000000">'
            '<table:table-cell table:number-columns-repeated="90" office:value-type="float" office:value="1"/>'
            "</table:table-row></table:table>",
        )


PIXELS = "pixels, over the limit of 300,000,000"
PAGES = "more than 10,000 pages"
UNPACKED = "once it is unpacked"
CASES = {
    "vast.png": ("picture", vast_png, PIXELS),
    "vast.jpg": ("picture", vast_jpeg, PIXELS),
    "vast.jp2": ("picture", vast_jpeg_2000, PIXELS),
    "vast.tif": ("picture", lambda path: tiff(path, SIDE, 1), PIXELS),
    "vast-scan.pdf": ("picture", vast_scan_on_a_small_page, PIXELS),
    "long.tif": ("picture", lambda path: tiff(path, 2, MAX_PAGES_PER_FILE + 1), PAGES),
    "long.pdf": ("picture", lambda path: pdf(path, 72, MAX_PAGES_PER_FILE + 1), PAGES),
    "large.csv": ("holdings", hollow(MAX_TABLE_BYTES + 1), "larger than 500 MB"),
    "large.mrc": ("holdings", hollow(MAX_TABLE_BYTES + 1), "larger than 500 MB"),
    "long.csv": ("holdings", lambda path: path.write_text("call\n" + "a\n" * MAX_LINES), "more than 10,000,000 lines"),
    "wide.csv": ("holdings", lambda path: path.write_text("call\n" + "a," * 20 * MAX_ROW_LETTERS), "row 2, it is long"),
    "last-cell.xlsx": ("holdings", lambda path: workbook(path, 1_048_575, 16_383), UNPACKED),
    "far-cell.xlsx": ("holdings", lambda path: workbook(path, 1_048_575, 90), UNPACKED),
    "stated.xlsx": ("holdings", workbook_that_states_a_vast_part, UNPACKED),
    "swelling.xlsx": ("holdings", swelling_workbook, UNPACKED),
    "repeated.ods": ("holdings", repeated_cells, UNPACKED),
    "large.txt": ("lexicon", hollow(MAX_TABLE_BYTES + 1), "larger than 500 MB"),
    "long.txt": ("lexicon", lambda path: path.write_text("ab\n" * (MAX_LINES + 1)), "more than 10,000,000 lines"),
    "batch.toml": ("facts", hollow(MAX_TOML_BYTES * 450), "larger than 1 MB"),
    "folioline.toml": ("settings", hollow(MAX_TOML_BYTES * 450), "larger than 1 MB"),
}


@pytest.mark.parametrize("name", CASES)
def test_a_file_past_a_limit_is_refused_by_name_under_a_memory_cap(tmp_path, name):
    reader, write, cause = CASES[name]
    write(tmp_path / name)
    message = refusal(reader, tmp_path / name)
    assert message.startswith(name)
    assert cause in message


def test_a_pdf_page_of_five_metres_is_rendered_within_the_limit(tmp_path):
    pdf(tmp_path / "wall.pdf", 14_400, 1)
    assert 10_000 < decode(tmp_path / "wall.pdf", at_least=100).width < 13_000


def test_a_workbook_within_the_limits_is_read_under_the_same_cap(tmp_path):
    workbook(tmp_path / "items.xlsx", 5000, 20)
    assert refusal("holdings", tmp_path / "items.xlsx") == ""


@pytest.mark.parametrize(("name", "write", "side"), [("long.tif", tiff, 2), ("long.pdf", pdf, 72)])
def test_a_file_with_just_the_most_pages_is_read_under_the_same_cap(tmp_path, name, write, side):
    write(tmp_path / name, side, MAX_PAGES_PER_FILE)
    assert refusal("picture", tmp_path / name) == ""


def test_input_that_never_ends_is_refused():
    with Path("/dev/zero").open("rb") as endless, pytest.raises(BadInput, match="The input is larger than 3 MB"):
        read_stream(endless, "The input", 3_000_000)


def test_a_folder_with_too_many_files_is_refused_before_any_is_opened(tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "MAX_FILES_PER_BATCH", 2)
    for number in range(3):
        (tmp_path / f"{number}.tif").touch()
    with pytest.raises(BadInput, match="more than 2 files"):
        batches.batch_pages(tmp_path)
