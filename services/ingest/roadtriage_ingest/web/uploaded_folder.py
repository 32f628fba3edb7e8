"""Lays uploaded files out as a folder, from which a row can reach nothing else."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from fastapi import UploadFile

from roadtriage_core.text import storable
from roadtriage_ingest.inputs import TABLE_SUFFIXES, read_inputs
from roadtriage_ingest.rows.table import TableReader
from roadtriage_ingest.submission import Submission

MAX_NAME_BYTES = 200
PHOTO_NOT_SENT = "The photo that the row names is not among the files that were sent with the table."


@contextmanager
def read_uploads(files: list[UploadFile], reader: TableReader) -> Iterator[Iterator[Submission]]:
    with tempfile.TemporaryDirectory(prefix="roadtriage-import-") as name:
        folder = Path(name).resolve()
        paths = [_save(file, folder) for file in files]
        # In a folder, tables are read once more to find the photos that they name.
        only_tables = all(path.suffix.lower() in TABLE_SUFFIXES and path.name[0] != "." for path in paths)
        yield _confined_to(folder, read_inputs(sorted(paths) if only_tables else [folder], reader), reader)


def _confined_to(folder: Path, found: Iterator[Submission], reader: TableReader) -> Iterator[Submission]:
    """A row can neither read a file of the server nor learn whether it exists."""
    prefix = f"{folder}{os.sep}"
    for each in found:
        outside = isinstance(each.photo, Path) and not Path(os.path.normpath(each.photo)).is_relative_to(folder)
        if outside or (each.error or "").startswith("The photo "):
            each = replace(each, photo=None, error=PHOTO_NOT_SENT)
        yield replace(each, source=each.source.removeprefix(prefix))
    for summary in reader.summaries.values():
        summary.name = summary.name.removeprefix(prefix)


def _save(file: UploadFile, folder: Path) -> Path:
    """Keeps the folders in the file's name, since a table names its photos by them."""
    parts = [part for part in storable(file.filename or "").replace("\\", "/").split("/") if part.strip(".")]
    parts = [part.encode()[-MAX_NAME_BYTES:].decode(errors="ignore") for part in parts[-10:]] or ["unnamed"]
    path = folder.joinpath(*parts)
    if path.exists() or any(parent.is_file() for parent in path.parents):
        path = Path(tempfile.mkdtemp(prefix="again-", dir=folder), path.name)
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as target:
        shutil.copyfileobj(file.file, target)
    return path
