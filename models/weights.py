"""The one source of pretrained weights: a publisher's repository at a pinned revision, or a folder like it."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from ..core.errors import Unavailable


def cache_folder() -> Path:
    """Where downloaded and compiled weights are kept, per user."""
    return Path(os.environ.get("FOLIOLINE_CACHE") or user_cache_path("folioline"))


@dataclass(frozen=True)
class Weights:
    repository: str
    revision: str
    files: tuple[str, ...]

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]

    @property
    def cached(self) -> Path:
        return cache_folder() / "weights" / self.revision / self.name

    def missing(self, folder: Path) -> list[str]:
        return [file for file in self.files if not (folder / file).exists()]

    def folder(self, within: Path | None = None) -> Path:
        """The folder that holds the files: `within/<name>` if that is given, or else the cached download."""
        folder = within / self.name if within else self.cached
        missing = self.missing(folder)
        if missing and within:
            raise Unavailable(f"{folder} lacks {', '.join(missing)}. Copy them there from {self.repository}.")
        for file in missing:
            self._download(file, folder)
        return folder

    def _download(self, file: str, folder: Path) -> None:
        from huggingface_hub import hf_hub_download

        try:
            hf_hub_download(self.repository, file, revision=self.revision, local_dir=folder)
        except Exception as error:  # the client raises its own errors, its HTTP library's and the system's
            raise Unavailable(
                f"{self.repository} cannot be downloaded from huggingface.co ({_cause(error)}). "
                f"Run `folioline models fetch` on a connected host and copy its cache to {cache_folder()}."
            ) from error


def _cause(error: BaseException) -> str:
    """The client words a refused connection, a bad certificate and a full disk alike, so the first error is given."""
    while error.__cause__:
        error = error.__cause__
    return f"{type(error).__name__}: {str(error).partition('\n')[0][:200]}"


@cache
def fingerprint(*files: Path) -> str:
    """A short hash of trained files, for model versions."""
    digest = hashlib.sha256()
    for file in files:
        digest.update(file.read_bytes())
    return digest.hexdigest()[:12]
