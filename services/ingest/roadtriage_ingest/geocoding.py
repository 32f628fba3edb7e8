"""Places the reports that were waiting with an address, once the city's streets arrive or change."""

from google.protobuf.message import Message
from sqlalchemy import Connection

from roadtriage.v1.planning_pb2 import LayerChanged
from roadtriage_contracts.layers import LayerKind
from roadtriage_core.context import Context
from roadtriage_core.database import execute_where_in, lock
from roadtriage_ingest.drafts import Columns
from roadtriage_ingest.imports.changes import POSITION
from roadtriage_ingest.imports.finding import STORED
from roadtriage_ingest.imports.ledger import Ledger
from roadtriage_ingest.imports.origin import Origin
from roadtriage_ingest.locating import Locator
from roadtriage_ingest.tables import reporters, reports

_WAITING = STORED.where(reports.c.position_problem.is_not(None), reporters.c.address.is_not(None))


class Geocode:
    name = "geocode"
    batch_size = 1

    def __init__(self, context: Context) -> None:
        self._context = context

    def examine(self, message: LayerChanged) -> dict[int, Columns]:
        if message.kind != LayerKind.STREETS:
            return {}
        with self._context.database.read() as connection:
            rows = connection.execute(_WAITING).all()
        locator = Locator(self._context)
        return {
            it.number: locator.or_by_address({name: getattr(it, name) for name in POSITION}, it.address) for it in rows
        }

    def record(self, connection: Connection, findings: list[dict[int, Columns]]) -> list[Message]:
        lock(connection, reports.name)
        ledger, found = Ledger(Origin()), {number: it for each in findings for number, it in each.items()}
        for row in execute_where_in(connection, _WAITING, reports.c.number, found):
            ledger.change(
                row._asdict(), {name: it for name, it in found[row.number].items() if it != getattr(row, name)}
            )
        return ledger.write(connection)
