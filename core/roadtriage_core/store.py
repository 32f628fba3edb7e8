"""The seam that keeps photos and what is derived from them: a folder, or an S3-compatible bucket."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import LocalStore, ObjectStore, S3Store

from roadtriage_core.errors import OutageError, UserError

ORIGIN_SUFFIX = ".origin"


class Store:
    def __init__(self, backend: ObjectStore, name: str) -> None:
        self._backend, self.name = backend, name

    def put(self, key: str, data: bytes) -> None:
        """For what can be derived again."""
        with self._outages():
            self._backend.put(key, data, use_multipart=False)

    def keep(self, key: str, data: bytes, origin: Path | None = None) -> None:
        """For what must survive a power cut. `origin` is the file that the bytes came from, if any."""
        self.put(key, data)

    def get(self, key: str) -> bytes | None:
        with self._outages():
            try:
                return bytes(self._backend.get(key).bytes())
            except FileNotFoundError as error:
                if "NoSuchBucket" in str(error):  # That says nothing about the photo.
                    raise
        return None

    def keys(self, folder: str) -> list[str]:
        with self._outages():
            return sorted(item["path"] for page in self._backend.list(folder) for item in page)

    def delete(self, key: str) -> None:
        with self._outages(), suppress(FileNotFoundError):
            self._backend.delete(key)

    @contextmanager
    def _outages(self) -> Iterator[None]:
        try:
            yield
        except (BaseError, OSError) as error:
            raise OutageError(f"The photo store {self.name} cannot be used: {str(error).splitlines()[0]}") from error


class BucketStore(Store):
    """Its endpoint, region and credentials come from the usual AWS_* variables."""

    def __init__(self, url: str) -> None:
        try:
            # Whoever calls tries again later anyway, so a dead store must not hold a request for minutes.
            backend = S3Store.from_url(url, retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)})
        except BaseError as error:
            raise UserError(f"The photo store {url} is not set up rightly: {str(error).splitlines()[0]}") from error
        super().__init__(backend, url)


class FolderStore(Store):
    def __init__(self, folder: Path) -> None:
        super().__init__(LocalStore(folder, mkdir=True), str(folder))
        self.folder = folder

    def keep(self, key: str, data: bytes, origin: Path | None = None) -> None:
        self.put(key, data)
        with self._outages():
            for part in (Path(key), *Path(key).parents):
                descriptor = os.open(self.folder / part, os.O_RDONLY)
                try:
                    os.fsync(descriptor)
                finally:
                    os.close(descriptor)


class ScratchStore(FolderStore):
    """For a single run, which reads the user's photos where they are instead of copying them."""

    def keep(self, key: str, data: bytes, origin: Path | None = None) -> None:
        if origin:
            self.put(key + ORIGIN_SUFFIX, os.fsencode(origin.absolute()))
        else:
            self.put(key, data)

    def get(self, key: str) -> bytes | None:
        data = super().get(key)
        if data is None and (origin := super().get(key + ORIGIN_SUFFIX)):
            return Path(os.fsdecode(origin)).read_bytes()
        return data
