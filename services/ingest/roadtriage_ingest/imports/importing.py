"""One import on a server, from files or from another system's endpoint, or a preview of one."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage_core.bus import events
from roadtriage_core.context import Context
from roadtriage_core.damage import Asset, State
from roadtriage_core.database import insert, lock, next_number, upsert
from roadtriage_core.errors import UserError
from roadtriage_ingest.bulk import take_in
from roadtriage_ingest.imports.account import ImportAccount
from roadtriage_ingest.imports.finding import STORED
from roadtriage_ingest.imports.ledger import Ledger
from roadtriage_ingest.imports.origin import DEFAULT_SOURCE, Origin
from roadtriage_ingest.intake import Intake, Preview
from roadtriage_ingest.privacy.erasure import discard_unused
from roadtriage_ingest.rows.options import TableOptions
from roadtriage_ingest.rows.table import TableReader
from roadtriage_ingest.submission import Submission
from roadtriage_ingest.tables import imports, reports, requests, sources

MAX_FILES_NAMED = 5
REMARKS_KEPT = 100


@dataclass(frozen=True)
class Order:
    actor: str
    files: list[str]
    source: str = DEFAULT_SOURCE
    options: TableOptions = field(default_factory=TableOptions)
    asset: Asset = Asset.ROAD
    include_closed: bool = False
    open_only: bool = False


class Import:
    """`reader` reads the tables whose submissions are then given to `preview` or to `store`."""

    def __init__(self, context: Context, order: Order) -> None:
        self._context, self._order = context, order
        self.reader = TableReader(context.timezone(), order.options)
        with context.database.read() as connection:
            if known := connection.execute(sql.select(sources).where(sources.c.name == order.source)).first():
                self.reader.remembered = TableOptions.model_validate(known.options)
                self.reader.stand_ins = {(lat, lon) for lat, lon in known.stand_in_points}

    def preview(self, submissions: Iterable[Submission]) -> ImportAccount:
        origin = Origin(self._order.source)
        account = self._take_in(Preview(self._context, self._order.asset, origin), submissions)
        with self._context.database.read() as connection:
            account.left_the_list = len(self._absent(connection, origin, account))
        return account

    def store(self, submissions: Iterable[Submission]) -> ImportAccount:
        context, order = self._context, self._order
        with context.database.write() as connection:
            number = next_number(connection, imports.c.number)
            about = {"at": datetime.now(UTC), "actor": order.actor, "files": order.files[:MAX_FILES_NAMED]}
            insert(connection, imports, [{"number": number, "source": order.source} | about])
        origin = Origin(order.source, order.actor, number)
        intake = Intake(context, order.asset, origin)
        account = self._take_in(intake, submissions)
        discard_unused(context, intake.repeated_photos)  # A photo that was erased must not come back with its folder.
        with context.database.write() as connection:
            lock(connection, reports.name)
            ledger, absent = Ledger(origin), self._absent(connection, origin, account)
            for row in absent:
                ledger.change(row, {"request_state": State.REPAIRED.value, "closed": True, "closed_at": ledger.now})
            account.id, account.left_the_list = number, len(absent)
            self._remember(connection, account)
            done = ActionTaken(
                actor=order.actor, action="files_imported", subject_id=f"i-{number}", detail=account.in_words()
            )
            logged = events.append(connection, [*ledger.write(connection), done], background=True)
        context.bus.publish(logged)
        return account

    def _take_in(self, intake: Intake, submissions: Iterable[Submission]) -> ImportAccount:
        account = ImportAccount()
        given = map(Submission.as_open, submissions) if self._order.include_closed else submissions
        for receipt in take_in(intake, account.noting(given), self._context.settings.workers):
            account.count(receipt)
        account.tables = list(self.reader.summaries.values())
        return account

    def _absent(self, connection: Connection, origin: Origin, account: ImportAccount) -> list[dict[str, object]]:
        """The open requests that have left a list of the open ones. A list that was not all read closes none."""
        if not self._order.open_only or not account.tables or any(table.error for table in account.tables):
            return []
        unread = {cell.strip() for table in account.tables for cell in table.unread_cells}
        still_open = STORED.where(requests.c.source == origin.source, ~reports.c.closed, ~reports.c.withdrawn)
        rows = connection.execute(still_open)
        return [row._asdict() for row in rows if row.number not in origin.listed and row.outside_id not in unread]

    def _remember(self, connection: Connection, account: ImportAccount) -> None:
        brief = {name: getattr(account, name)[:REMARKS_KEPT] for name in ("unreadable", "warnings")}
        kept = account.model_copy(update=brief).model_dump(mode="json")
        connection.execute(imports.update().where(imports.c.number == account.id).values(account=kept))
        if any(not table.error for table in account.tables):
            options = self._order.options.over(self.reader.remembered).model_dump(mode="json")
            # An export from the first days of a month does not show the order of its dates.
            options["day_first"] = next((it.day_first for it in account.tables if it.day_first is not None), None)
            row = {"name": self._order.source, "options": options, "open_only": self._order.open_only}
            upsert(connection, sources, [row | {"stand_in_points": sorted(self.reader.stand_ins)}])


def check_order(order: Order) -> None:
    if order.open_only and order.include_closed:
        raise UserError("A list of the open requests has no closed rows to treat as open; choose one of the two.")
