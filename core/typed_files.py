"""Text and TOML files that people type."""

import difflib
import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from .errors import BadInput
from .limits import MAX_TABLE_BYTES

# What Windows, Excel and macOS write. Among all encodings, a short file would often be taken for a rare one.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1250", "cp1251", "cp932", "gb18030", "cp949"]


def read_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_TABLE_BYTES:
            raise BadInput(f"{path.name} is larger than {MAX_TABLE_BYTES // 10**6} MB. Divide it into smaller files.")
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error


def as_text(data: bytes, name: str) -> str:
    import chardet

    try:
        return data.decode(chardet.detect(data, max_bytes=len(data) + 1, include_encodings=ENCODINGS)["encoding"] or "")
    except (LookupError, UnicodeDecodeError) as error:
        raise BadInput(f"{name} is not text in a known encoding. Save it as UTF-8.") from error


def read_text(path: Path) -> str:
    return as_text(read_bytes(path), path.name)


def read_toml(path: Path) -> dict[str, Any]:
    """A TOML file with its top-level keys in lower case."""
    try:
        table = tomllib.loads("\n".join(read_text(path).splitlines()))
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"{path} is not valid TOML: {error}.") from error
    return {key.lower(): value for key, value in table.items()}


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """Every problem at once, with the nearest right name for each unknown one."""
    schema = model.model_json_schema()
    known = {name for part in (schema, *schema.get("$defs", {}).values()) for name in part.get("properties", ())}
    problems = []
    for problem in error.errors():
        where = ".".join(map(str, problem["loc"]))
        if problem["type"] == "extra_forbidden":
            near = difflib.get_close_matches(str(problem["loc"][-1]).lower(), known, 1, 0.5)
            problems.append(f"{where} is not a setting." + (f" Did you mean {near[0]}?" if near else ""))
        else:
            problems.append(f"{where}: {problem['msg'].removeprefix('Value error, ').rstrip('.')}.".lstrip(": "))
    return " ".join(problems)
