"""Wires all the services together for one run, on a database that lasts only as long."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from roadtriage_cli import services, terminal
from roadtriage_console.exports.folder import Input, write_folder
from roadtriage_console.exports.staging import staged_output
from roadtriage_core import events, tables
from roadtriage_core.bus import LocalBus
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset
from roadtriage_core.database import Database
from roadtriage_core.errors import OutageError, UserError
from roadtriage_core.photos import Photos
from roadtriage_core.settings import Settings
from roadtriage_core.store import ScratchStore
from roadtriage_core.worker import Workers
from roadtriage_ingest.bulk import PHOTOS_PER_BATCH, take_in
from roadtriage_ingest.inputs import read_inputs
from roadtriage_ingest.intake import Intake, Receipt


@dataclass(frozen=True)
class Job:
    inputs: Sequence[Path]
    out: Path
    asset: Asset = Asset.ROAD
    include_closed: bool = False
    notice: str | None = None


def run_job(job: Job, settings: Settings) -> None:
    with staged_output(job.out, job.inputs) as (scratch, results):
        database, bus = Database.in_file(scratch / "run.db", durable=False), LocalBus()
        with closing(Context(settings, database, bus, Photos(ScratchStore(scratch / "store")))) as context:
            with database.write() as connection:
                tables.metadata.create_all(connection, checkfirst=False)
            inputs = _with_failures(context, list(_examine(job, context, bus)))
            if all(each.error for each in inputs):
                cause = f"{inputs[0].source}: {inputs[0].error}" if inputs else "No photo or table row was found."
                raise UserError(f"There is no usable input. {cause}")
            write_folder(context, inputs, results, notice=job.notice)
            summary = terminal.summarise(context, inputs)
    terminal.show(summary, job.out)


def _examine(job: Job, context: Context, bus: LocalBus) -> Iterator[Receipt]:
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

    submissions = [
        replace(each, closed=False) if job.include_closed else each
        for each in read_inputs(job.inputs, context.settings.timezone)
    ]
    terminal.warn_of_times(submissions)
    with terminal.progress(len(submissions)) as advance:
        with workers("segment", "detect", "dedupe") as pool:
            intake, threads = Intake(context, job.asset), context.settings.workers
            for receipt in take_in(intake, submissions, threads, lambda: wait(pool, PHOTOS_PER_BATCH)):
                advance()
                yield receipt
            wait(pool, 0)
        with workers("prioritise") as pool:
            wait(pool, 0)


def _with_failures(context: Context, receipts: list[Receipt]) -> list[Input]:
    with context.database.read() as connection:
        failed = {event.subject for event in events.unfinished(connection, dead=True)}
    if not failed <= {receipt.report_id for receipt in receipts}:
        raise UserError("The defects could not be ranked; the error is above.")
    error = "The photo could not be examined; the run's log has the error."
    return [Input(it.source, it.report_id, it.error or (error if it.report_id in failed else None)) for it in receipts]
