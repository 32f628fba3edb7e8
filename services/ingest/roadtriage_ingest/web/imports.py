"""Photos and 311 tables that an operator drops on the console. They are read as `roadtriage run` reads a folder."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Form, UploadFile
from pydantic import BaseModel, Field

from roadtriage_core.damage import Asset
from roadtriage_core.photos import key_of
from roadtriage_core.web import ContextDep, Operator, max_body, note
from roadtriage_ingest.bulk import take_in
from roadtriage_ingest.inputs import TABLE_SUFFIXES, read_inputs
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.reporting.erasure import discard_unused
from roadtriage_ingest.reporting.form import storable
from roadtriage_ingest.submission import Submission

MAX_IMPORT_BYTES = 200_000_000
MAX_REMARKS = 10_000
MAX_NAME_BYTES = 200
PHOTO_NOT_SENT = "The photo that the row names is not among the files that were sent with the table."

router = APIRouter()


class Remark(BaseModel):
    source: str = Field(description="A file's name, or a table's name and a line, as `requests.csv:12`.")
    reason: str


class ImportAccount(BaseModel, json_schema_serialization_defaults_required=True):
    """Each photo and row is in exactly one of `accepted`, `repeated` and `unreadable_count`."""

    accepted: int = 0
    repeated: int = Field(0, description="Stored before.")
    unreadable_count: int = 0
    closed: int = Field(0, description="Of the rows that were read, those that are closed and so open no defect.")
    unreadable: list[Remark] = Field([], description=f"The first {MAX_REMARKS:,}.")
    warnings: list[Remark] = Field([], description="Rows that stand without their time or position; as many.")


@router.post("/imports")
@max_body(MAX_IMPORT_BYTES)
def import_files(
    context: ContextDep,
    caller: Operator,
    files: list[UploadFile],
    asset: Annotated[Asset, Form()] = Asset.ROAD,
    include_closed: Annotated[bool, Form(description="Treats closed rows as open.")] = False,
) -> ImportAccount:
    """Answers once all is stored. The photos are examined afterwards, whenever no person's report is waiting."""
    account, settings = ImportAccount(), context.settings
    with tempfile.TemporaryDirectory(prefix="roadtriage-import-") as name:
        folder = Path(name).resolve()
        paths = [_save(file, folder) for file in files]
        # In a folder, tables are read once more to find the photos that they name.
        only_tables = all(path.suffix.lower() in TABLE_SUFFIXES and path.name[0] != "." for path in paths)
        found = read_inputs(sorted(paths) if only_tables else [folder], settings.timezone)
        photo_of: dict[str, Path] = {}
        submissions = _counted((_confined(each, folder, include_closed) for each in found), account, photo_of)
        photos_again = []
        for receipt in take_in(Intake(context, asset), submissions, settings.workers):
            if receipt.error:
                account.unreadable_count += 1
                _remark(account.unreadable, receipt.source, receipt.error)
            elif receipt.repeat:
                account.repeated += 1
                photos_again += [photo_of[receipt.source]] if receipt.source in photo_of else []
            else:
                account.accepted += 1
        # A photo that was erased must not come back with its folder.
        discard_unused(context, [key_of(path.read_bytes()) for path in set(photos_again)])
    counts = f"{account.accepted} new, {account.repeated} known, {account.unreadable_count} unreadable"
    with context.database.write() as connection:
        note(connection, caller, "files_imported", "", counts)
    return account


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


def _confined(submission: Submission, folder: Path, include_closed: bool) -> Submission:
    """A row can neither read a file of the server nor learn whether it exists."""
    photo, error = submission.photo, submission.error
    outside = isinstance(photo, Path) and not Path(os.path.normpath(photo)).is_relative_to(folder)
    if outside or (error or "").startswith("The photo "):
        photo, error = None, PHOTO_NOT_SENT
    source = submission.source.removeprefix(f"{folder}{os.sep}")
    return replace(submission, source=source, photo=photo, error=error, closed=submission.closed and not include_closed)


def _counted(
    submissions: Iterable[Submission], account: ImportAccount, photo_of: dict[str, Path]
) -> Iterator[Submission]:
    for each in submissions:
        if not each.error:
            account.closed += each.closed
            for problem in filter(None, (each.position_problem, each.time_problem)):
                _remark(account.warnings, each.source, problem)
        if isinstance(each.photo, Path):
            photo_of[each.source] = each.photo
        yield each


def _remark(remarks: list[Remark], source: str, reason: str) -> None:
    if len(remarks) < MAX_REMARKS:
        remarks.append(Remark(source=source, reason=reason))
