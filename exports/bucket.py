"""An S3 bucket, reached only at the address and with the keys that the settings name."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path, PurePosixPath

import urllib3
from minio import Minio
from minio.deleteobjects import DeleteObject
from minio.error import MinioException, S3Error

from ..core.errors import Unavailable
from ..core.settings.delivery import BucketSettings
from .contents import CHUNK_BYTES, MEDIA_TYPES

TIMEOUT = urllib3.Timeout(connect=5, read=60)  # seconds
CHECKSUM = "x-amz-meta-sha256"
PART_BYTES = 32 << 20
PROBE = ".doctor"


class Bucket:
    """Paths are as within an outbox."""

    def __init__(self, settings: BucketSettings) -> None:
        self.name, self.prefix = settings.name, "".join(f"{part}/" for part in settings.prefix.split("/") if part)
        self.address = f"{self.name} at {settings.url.host}"
        self.client = Minio(
            f"{settings.url.host}:{settings.url.port}",
            access_key=settings.access_key,
            secret_key=settings.secret_key.get_secret_value(),
            secure=settings.url.scheme == "https",
            region=settings.region,
            http_client=urllib3.PoolManager(timeout=TIMEOUT, retries=urllib3.Retry(total=1, redirect=False)),
        )

    def check(self) -> str:
        self.write(PROBE, b"")
        self.paths_below(PROBE)
        self.remove([PROBE])
        return self.address

    def paths_below(self, folder: str) -> set[str]:
        with self._explained():
            listed = self.client.list_objects(self.name, prefix=f"{self.prefix}{folder}/", recursive=True)
            return {str(one.object_name).removeprefix(self.prefix) for one in listed if not one.is_dir}

    def checksum(self, path: str) -> str | None:
        """The one that was given to `upload`."""
        with self._explained():
            return (self.client.stat_object(self.name, self.prefix + path).metadata or {}).get(CHECKSUM)

    def upload(self, path: str, file: Path, checksum: str) -> None:
        with self._explained():
            about = {"content_type": _media_type(path), "part_size": PART_BYTES, "num_parallel_uploads": 1}
            self.client.fput_object(self.name, self.prefix + path, str(file), metadata={CHECKSUM: checksum}, **about)  # type: ignore[arg-type]

    def write(self, path: str, data: bytes) -> None:
        with self._explained():
            self.client.put_object(self.name, self.prefix + path, BytesIO(data), len(data), _media_type(path))

    def download(self, path: str, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        with self._explained(), self.client.get_object(self.name, self.prefix + path) as got, target.open("wb") as file:
            file.writelines(got.stream(CHUNK_BYTES))

    def remove(self, paths: Iterable[str]) -> None:
        with self._explained():
            for refusal in self.client.remove_objects(
                self.name, [DeleteObject(self.prefix + p) for p in sorted(paths)]
            ):
                raise self._unusable(f"{refusal.name}: {refusal.message}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except S3Error as error:
            raise self._unusable(f"{error.code}, {error.message}") from error
        except (MinioException, urllib3.exceptions.HTTPError) as error:
            raise self._unusable(str(getattr(error, "reason", error))) from error

    def _unusable(self, cause: str) -> Unavailable:
        return Unavailable(f"The bucket {self.address} cannot be used: {cause.rstrip('.')}. Check `delivery.bucket`.")


def _media_type(path: str) -> str:
    known = MEDIA_TYPES.get(PurePosixPath(path).suffix, "application/octet-stream")
    return f"{known}; charset=utf-8" if known.startswith("text/") else known
