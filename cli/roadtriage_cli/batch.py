"""Wires all the services together for one run, on a database that lasts until the run is complete."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from zoneinfo import ZoneInfo

import sqlalchemy as sql

from roadtriage_cli import services, tables, terminal
from roadtriage_cli.layer_options import LayerFile, load_layer
from roadtriage_cli.resuming import job_key, work_folder
from roadtriage_cli.settings import Settings
from roadtriage_cli.table_options import describe
from roadtriage_console.exports.folder import Input, write_folder
from roadtriage_console.exports.staging import staged_output
from roadtriage_contracts.status import Status
from roadtriage_contracts.views.ingest import reports
from roadtriage_core.bus import LocalBus, events
from roadtriage_core.bus.worker import Workers
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import Database
from roadtriage_core.errors import OutageError, UserError
from roadtriage_core.geo import camera
from roadtriage_core.store import ScratchStore
from roadtriage_core.store.photos import Photos
from roadtriage_ingest.bulk import PHOTOS_PER_BATCH, take_in
from roadtriage_ingest.drafts import Change, Receipt
from roadtriage_ingest.imports.origin import Origin
from roadtriage_ingest.inputs import read_inputs
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.rows.options import TableOptions
from roadtriage_ingest.rows.table import TableReader
from roadtriage_ingest.submission import Submission
from roadtriage_ingest.surveys.files import VideoOptions, track_beside
from roadtriage_streets.condition.surveys import score_all


@dataclass(frozen=True)
class Job:
    inputs: Sequence[Path]
    out: Path
    asset: Asset = Asset.ROAD
    include_closed: bool = False
    notice: str | None = None
    videos: VideoOptions = field(default_factory=VideoOptions)
    tables: TableOptions = field(default_factory=TableOptions)
    layers: Sequence[LayerFile] = ()


def run_job(job: Job, settings: Settings) -> None:
    with staged_output(job.out, [*job.inputs, *(file.path for file in job.layers)]) as (scratch, results):
        found = _read(job, settings.timezone)
        with _context(scratch / "work", _key(job, found, settings), settings) as (context, bus):
            for file in job.layers:
                load_layer(context, file)
            receipts = list(_examine(job, found, context, bus))
            inputs = _with_failures(context, receipts)
            if all(each.status == Status.UNREADABLE for each in inputs):
                cause = f"{inputs[0].source}: {inputs[0].reason}" if inputs else "No photo or table row was found."
                raise UserError(f"There is no usable input. {cause}")
            score_all(context)
            write_folder(context, inputs, results, notice=job.notice)
            _warn_of_cameras(context)
            summary = terminal.summarise(context, inputs)
    terminal.tell_of_changes(receipts)
    terminal.show(summary, job.out)


def _read(job: Job, zone: ZoneInfo) -> list[Submission]:
    reader = TableReader(zone, job.tables)
    found = [
        each.as_open() if job.include_closed else each for each in read_inputs(job.inputs, reader, job.videos.track)
    ]
    for table in reader.summaries.values() if not job.notice and any(not each.error for each in found) else ():
        print(*describe(table), sep="\n", file=sys.stderr if table.error else sys.stdout)
    terminal.warn_of_times(found)
    return found


def _key(job: Job, found: list[Submission], settings: Settings) -> str:
    photos = [each.photo for each in found if isinstance(each.photo, Path)]
    videos = [each.video for each in found if each.video]
    tracks = filter(None, (job.videos.track or track_beside(video) for video in videos))
    models = sorted(settings.models_dir.glob("*/*/model.onnx"))
    files = [*photos, *videos, *tracks, *models, *(file.path for file in job.layers)]
    return job_key([job, settings.model_dump(exclude={"workers"}), *found], files)


@contextmanager
def _context(folder: Path, key: str, settings: Settings) -> Iterator[tuple[Context, LocalBus]]:
    with work_folder(folder, key) as resumed:
        settings = settings.model_copy(update={"data_dir": folder})
        database, bus = Database.in_file(folder / "run.db", durable=False), LocalBus()
        with closing(Context(settings, database, bus, Photos(ScratchStore(folder / "store")))) as context:
            with database.write() as connection:
                tables.metadata.create_all(connection, checkfirst=resumed)
                bus.publish(events.unfinished(connection))
            if resumed:
                print("Going on from where the same run was interrupted.", file=sys.stderr)
            yield context, bus


def _examine(job: Job, found: list[Submission], context: Context, bus: LocalBus) -> Iterator[Receipt]:
    outages: list[OutageError] = []

    def give_up(error: OutageError) -> None:  # Nobody is there to bring the runtime or the disk back.
        outages.append(error)
        bus.close()

    def workers(*names: str) -> Workers:
        stages = [stage for service in services.build(context, names) for stage in service.stages]
        threads = context.settings.workers
        return Workers(stages, context.database, bus, threads, retry_delays_s=(), on_outage=give_up)

    def wait(pool: Workers, at_most: int) -> None:
        bus.wait_until_at_most(at_most, pool.stage_names)
        if outages:
            raise outages[0]

    submissions, count = _submissions(job, found, context)
    with terminal.progress(count) as advance:
        with workers("segment", "detect", "dedupe") as pool:
            intake, threads = Intake(context, job.asset, Origin(closed_rows_count=False)), context.settings.workers
            for receipt in take_in(intake, submissions, threads, lambda: wait(pool, PHOTOS_PER_BATCH)):
                advance()
                yield receipt
            wait(pool, 0)
        with workers("prioritise") as pool:
            wait(pool, 0)


def _submissions(job: Job, found: list[Submission], context: Context) -> tuple[Iterable[Submission], int]:
    """With a video's frames in its place, which are decoded only as they are taken. The count is for progress."""
    video_count = sum(each.video is not None for each in found)
    if job.videos.start and video_count > 1:
        raise UserError(f"--video-start is the start of one video, and the inputs hold {video_count}.")
    if not video_count:
        return found, len(found)
    from roadtriage_ingest.surveys.local import open_local  # FFmpeg takes a while to load.

    with context.database.read() as connection:
        frames = sql.select(reports.c.id, reports.c.source).where(reports.c.survey.is_not(None))
        done = {row.id: row.source for row in connection.execute(frames)}
    parts: list[Iterable[Submission]] = []
    count = len(found) - video_count
    for each in found:
        if each.video is None:
            parts.append([each])
            continue
        video = open_local(each.source, each.video, job.asset, job.videos, context.timezone(), done)
        parts.append(video.submissions)
        count += video.count
        for note in video.notes:
            print(f"{each.source}: {note}", file=sys.stderr)
    return chain.from_iterable(parts), count


def _warn_of_cameras(context: Context) -> None:
    with context.database.read() as connection:
        aerial = sql.select(reports.c.source, reports.c.camera).where(reports.c.camera.is_not(None))
        noted = [f"{row.source}: {note}" for row in connection.execute(aerial) if (note := camera.note(row.camera))]
    if noted:
        print(noted[0], *([f"{len(noted):,} frames have such a note."] if noted[1:] else []), file=sys.stderr)


def _with_failures(context: Context, receipts: list[Receipt]) -> list[Input]:
    with context.database.read() as connection:
        failed = {event.subject for event in events.unfinished(connection, dead=True)}
    if not failed <= {receipt.report_id for receipt in receipts}:
        raise UserError("The defects could not be ranked; the error is above.")

    def left_out(receipt: Receipt) -> tuple[Status | None, str | None]:
        if receipt.change == Change.SET_ASIDE:
            return Status.OTHER_SERVICE, f"The row's type, {receipt.remark!r}, is not road damage."
        if receipt.error or receipt.report_id in failed:
            return Status.UNREADABLE, receipt.error or "The photo could not be examined; the run's log has the error."
        return None, None

    return [Input(receipt.source, receipt.report_id, *left_out(receipt)) for receipt in receipts]
