"""Text and TOML files that people type."""

import difflib
import io
import logging
import re
import tomllib
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

from .errors import BadInput
from .limits import MAX_LINES, MAX_TABLE_BYTES, MAX_TOML_BYTES

if TYPE_CHECKING:
    from pydantic import ValidationError

log = logging.getLogger(__name__)

# What Windows and Excel write. Among all encodings, a short file would often be taken for a rare one.
ENCODINGS = [
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "big5", "cp949"),
]
CHUNK_BYTES = 1 << 20
MOST_PROBLEMS = 10  # named in one message
TOML_ADVICE = "Write name = value, with text in straight quotes and Windows paths in single ones."


def read_bytes(path: Path, most: int = MAX_TABLE_BYTES) -> bytes:
    try:
        _check_size(path.stat().st_size, path.name, most)
        with path.open("rb") as file:
            return read_stream(file, path.name, most)
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error


def read_stream(stream: BinaryIO, name: str, most: int = MAX_TABLE_BYTES) -> bytes:
    """A pipe does not say how long it is, so it is measured as it is read."""
    data = io.BytesIO()
    while data.write(stream.read(CHUNK_BYTES)):
        _check_size(data.tell(), name, most)
    return data.getvalue()


def _check_size(size: int, name: str, most: int) -> None:
    if size > most:
        raise BadInput(f"{name} is larger than {most // 10**6} MB. Check that it is the right file, or shorten it.")


def as_text(data: bytes, name: str) -> str:
    """The text, with every kind of line end as a line feed."""
    import chardet

    encoding = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"] or ""
    try:
        text = data.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    except (LookupError, UnicodeDecodeError) as error:
        raise BadInput(f"{name} is not text in a known encoding. Save it as UTF-8.") from error
    if not encoding.lower().startswith("utf") and not text.isascii():  # only Unicode says what it is
        log.warning("%s is not UTF-8, and was read as %s. If letters come out wrong, save it as UTF-8.", name, encoding)
    if text.count("\n") > MAX_LINES:
        raise BadInput(f"{name} has more than {MAX_LINES:,} lines. Divide it into smaller files.")
    return text.replace("\ufeff", "")  # files that were joined keep a byte-order mark each


def read_text(path: Path, most: int = MAX_TABLE_BYTES) -> str:
    return as_text(read_bytes(path, most), path.name)


def unquoted(line: str) -> str:
    """A line of a list, without the quotes and empty cells that a spreadsheet adds in saving one column."""
    cell = line.strip().rstrip(",;\t ")
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*+"', cell) else cell


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file with its top-level keys in lower case."""
    try:
        table = tomllib.loads(read_text(path, MAX_TOML_BYTES))
    except (ValueError, RecursionError) as error:  # endless digits and brackets are no TOMLDecodeError
        raise BadInput(f"{path} is not valid TOML: {error}. {TOML_ADVICE}") from error
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        if key.lower() in lowered:
            raise BadInput(f"{path} gives {key.lower()} twice. Remove one.")
        lowered[key.lower()] = value
    return lowered


def explain(error: ValidationError, known: Collection[str]) -> str:
    """The problems at once. `known` has each setting's whole name, as in `web.port`, to suggest for a wrong one."""
    problems = []
    for problem in error.errors()[:MOST_PROBLEMS]:
        where = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            problems.append(f"{where} is not a setting.{_suggestion(where.lower(), known)}")
        elif problem["type"] == "tuple_type":
            problems.append(f'{where} must be a list, as in ["a", "b"].')
        else:
            problems.append(f"{where}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}.".lstrip(": "))
    return " ".join(problems)


def _suggestion(wrong: str, known: Collection[str]) -> str:
    """The nearest name, and where it belongs: a line added at the end of a file falls into its last section."""
    section, _, word = wrong.rpartition(".")
    names = [whole.rpartition(".")[::2] for whole in known]
    if not (near := difflib.get_close_matches(word, {name for _, name in names}, 1)):
        return ""
    sections = sorted({inside for inside, name in names if name == near[0]})
    if any(fnmatchcase(section, inside.replace("NAME", "*")) for inside in sections):
        return f" Did you mean {near[0]}?"
    places = " or ".join(f"under [{inside}]" if inside else "above the first [section]" for inside in sections)
    return f" {near[0]} belongs {places}."
