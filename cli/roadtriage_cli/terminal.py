"""What a run shows on the terminal."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sql
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Column, Table

from roadtriage_console.exports.folder import Input
from roadtriage_contracts.status import REPORT_FACTS, STATUS, Status
from roadtriage_contracts.views.ingest import reports
from roadtriage_contracts.views.prioritise import RANK_ORDER, clusters
from roadtriage_core.context import Context
from roadtriage_core.database import Record
from roadtriage_ingest.drafts import Receipt
from roadtriage_ingest.imports.account import ImportAccount
from roadtriage_ingest.submission import Submission

TOP_CLUSTERS = 10


@dataclass(frozen=True)
class Summary:
    statuses: Counter[str]
    defect_count: int
    cluster_count: int
    top: Sequence[Record]


@contextmanager
def progress(total: int) -> Iterator[Callable[[], None]]:
    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, refresh_per_second=4, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Examining", total=total)
        yield lambda: bar.advance(task)


def warn_of_times(submissions: Sequence[Submission]) -> None:
    if doubtful := [each for each in submissions if each.time_problem]:
        first = f"{doubtful[0].source}: {doubtful[0].time_problem}"
        print(f"The time of {_count(len(doubtful), 'report')} is left unknown. {first}", file=sys.stderr)


def tell_of_changes(receipts: Sequence[Receipt]) -> None:
    account = ImportAccount()
    for receipt in receipts:
        account.count(receipt)
    if account.changed or account.newly_closed or account.reopened:
        print(f"Later rows have updated earlier ones: {account.in_words()}.")
    if account.warnings:
        print(f"{account.warnings[0].source}: {account.warnings[0].reason}", file=sys.stderr)


def summarise(context: Context, inputs: Sequence[Input]) -> Summary:
    with context.database.read() as connection:
        status_of = {
            row.id: row.status for row in connection.execute(REPORT_FACTS.with_only_columns(reports.c.id, STATUS))
        }
        totals = connection.execute(sql.select(sql.func.sum(clusters.c.defect_count), sql.func.count())).one()
        top = connection.execute(sql.select(clusters).order_by(*RANK_ORDER).limit(TOP_CLUSTERS)).all()
    statuses = Counter(each.status or status_of[each.report_id] for each in inputs)
    return Summary(statuses, totals[0] or 0, totals[1], top)


def show(summary: Summary, out: Path) -> None:
    console = Console(markup=False, emoji=False, highlight=False)
    if summary.top:
        table = Table(Column("Rank", justify="right"), Column("Priority", justify="right"), "Where", "Why", box=None)
        for rank, cluster in enumerate(summary.top, 1):
            why = ", ".join(_count(term["count"], term["name"].replace("_", " ")) for term in cluster.terms)
            where = cluster.name or f"{cluster.lat:.5f}, {cluster.lon:.5f}"
            table.add_row(str(rank), f"{cluster.priority:.1f}", where, why)
        console.print(table, "")
    statuses = ", ".join(f"{count:,} {name}" for name, count in summary.statuses.most_common())
    lines = [
        f"{_count(summary.statuses.total(), 'report')}: {statuses}.",
        f"{_count(summary.defect_count, 'defect')} in {_count(summary.cluster_count, 'cluster')}.",
    ]
    if summary.statuses[Status.NEEDS_LOCATION]:
        lines.append(
            "A report is ranked only with a position: give a CSV with the columns photo, lat and lon, "
            "or with a column address and --streets."
        )
    if summary.statuses[Status.CLOSED]:
        lines.append("--include-closed ranks the closed rows too.")
    console.print(*lines, f"The map: {(out / 'index.html').resolve().as_uri()}", sep="\n", soft_wrap=True)


def _count(number: int, thing: str) -> str:
    return f"{number:,} {thing}{'' if number == 1 else 's'}"
