"""XLSX, XLS and ODS files as CSV text.

A workbook of a few kilobytes can unpack to any size, and calamine aborts its process when memory runs out. So it runs
in a process of its own, under a cap.
"""

import csv
import io
import pickle
import resource
import signal
import subprocess
import sys
import zipfile
from contextlib import suppress

from .errors import BadInput
from .limits import MAX_TABLE_BYTES, MAX_WORKBOOK_BYTES

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # of ZIP, and of Office's older container
TOO_LARGE = 3  # the child's exit status
PICTURES = ("xl/media/", "Pictures/")  # in XLSX and ODS; they are never unpacked


def is_workbook(data: bytes) -> bool:
    return data.startswith(SIGNATURES)


def visible_sheets(data: bytes, name: str) -> dict[str, str]:
    """The sheets by name, with their rows numbered as in the workbook."""
    too_large = BadInput(
        f"{name} is too large once it is unpacked. Delete any stray cell far from the table, or save it as CSV."
    )
    if _unpacked_size(data) > MAX_WORKBOOK_BYTES:
        raise too_large
    child = subprocess.run([sys.executable, "-P", "-m", __name__], input=data, capture_output=True)
    if child.returncode in (TOO_LARGE, -signal.SIGABRT, -signal.SIGKILL):
        raise too_large
    if child.returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise BadInput(f"{name} cannot be read as a table: {cause}. Save it again as CSV or XLSX.")
    sheets: dict[str, str] = pickle.loads(child.stdout)
    return sheets


def _unpacked_size(data: bytes) -> int:
    with suppress(zipfile.BadZipFile, NotImplementedError, ValueError), zipfile.ZipFile(io.BytesIO(data)) as archive:
        return sum(part.file_size for part in archive.infolist() if not part.filename.startswith(PICTURES))
    return 0


def _convert(data: bytes) -> dict[str, str]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    workbook, texts, room = CalamineWorkbook.from_filelike(io.BytesIO(data)), {}, MAX_TABLE_BYTES
    for about in workbook.sheets_metadata:
        if about.typ == SheetTypeEnum.WorkSheet and about.visible == SheetVisibleEnum.Visible:
            sheet, text = workbook.get_sheet_by_name(about.name, load_merged_cells=False), io.StringIO()
            writer = csv.writer(text)
            for row in sheet.iter_rows() if sheet.start else ():
                room -= writer.writerow([int(c) if isinstance(c, float) and c.is_integer() else c for c in row])
                if room < 0:
                    raise MemoryError
            texts[about.name] = text.getvalue()
    return texts


def _main() -> None:
    from python_calamine import CalamineError

    allowed = resource.getrlimit(resource.RLIMIT_AS)[0]
    cap = MAX_WORKBOOK_BYTES if allowed == resource.RLIM_INFINITY else min(allowed, MAX_WORKBOOK_BYTES)
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        pickle.dump(_convert(sys.stdin.buffer.read()), sys.stdout.buffer)
    except MemoryError:
        sys.exit(TOO_LARGE)
    except CalamineError as error:
        sys.exit(TOO_LARGE if "limit exceeded" in str(error) else str(error))


if __name__ == "__main__":
    _main()
