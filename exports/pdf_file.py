"""PDF's file structure, written as a stream so that a volume of any size takes one page's memory."""

import hashlib
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple


class ObjectReference(NamedTuple):
    number: int


class Name(str):
    """Made from this module's constants only, so it needs no escaping."""


def spelled(value: object) -> str:
    match value:
        case ObjectReference(number):
            return f"{number} 0 R"
        case Name():
            return f"/{value}"
        case str():
            return f"<FEFF{value.encode('utf-16-be', errors='replace').hex()}>"
        case bytes():
            return f"<{value.hex()}>"
        case Mapping():
            return f"<<{' '.join(f'/{key} {spelled(item)}' for key, item in value.items() if item is not None)}>>"
        case list():
            return f"[{' '.join(map(spelled, value))}]"
        case float():
            return f"{value:.6f}"
    return str(value).lower()


class PdfFile:
    """Each method returns the bytes that come next in the file."""

    def __init__(self) -> None:
        self._offsets: list[int] = []
        self._length = 0
        self._digest = hashlib.sha256()

    def reserve(self) -> ObjectReference:
        self._offsets.append(0)
        return ObjectReference(len(self._offsets))

    def start(self) -> bytes:
        return self._counted(b"%PDF-1.7\n%\xe2\xe3\xcf\xd3\n")

    def dictionary(self, reference: ObjectReference, **entries: object) -> bytes:
        return self._object(reference, spelled(entries).encode())

    def stream(self, reference: ObjectReference, data: bytes, **entries: object) -> bytes:
        """Compressed, unless the entries name the filter that the data has, or None."""
        if "Filter" not in entries:
            data, entries["Filter"] = zlib.compress(data, 3), Name("FlateDecode")
        return self._object(reference, spelled({**entries, "Length": len(data)}).encode(), data)

    def end(self, root: ObjectReference, info: ObjectReference) -> Iterator[bytes]:
        size, name = len(self._offsets) + 1, self._digest.digest()[:16]
        yield f"xref\n0 {size}\n0000000000 65535 f \n".encode()
        yield "".join(f"{offset:010} 00000 n \n" for offset in self._offsets).encode()
        trailer = spelled({"Size": size, "Root": root, "Info": info, "ID": [name, name]})
        yield f"trailer\n{trailer}\nstartxref\n{self._length}\n%%EOF\n".encode()

    def _object(self, reference: ObjectReference, head: bytes, data: bytes | None = None) -> bytes:
        self._offsets[reference.number - 1] = self._length
        self._digest.update(head)
        body = () if data is None else (b"\nstream\n", data, b"\nendstream")
        return self._counted(b"".join((b"%d 0 obj\n" % reference.number, head, *body, b"\nendobj\n")))

    def _counted(self, data: bytes) -> bytes:
        self._length += len(data)
        return data
