"""Stores a person's report once, however often it is sent."""

import hashlib
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import sqlalchemy as sql

from roadtriage.v1.pipeline_pb2 import ReportNoted
from roadtriage_contracts.reporters import token_hash
from roadtriage_core.bus import events
from roadtriage_core.context import Context
from roadtriage_core.database import Record, lock, upsert
from roadtriage_core.ids import short_id
from roadtriage_core.times import is_in_the_future
from roadtriage_core.web import Caller, refusal
from roadtriage_ingest.drafts import Columns, Draft, Receipt, reference
from roadtriage_ingest.imports.changes import updated
from roadtriage_ingest.imports.finding import STORED
from roadtriage_ingest.imports.ledger import Ledger
from roadtriage_ingest.imports.origin import Origin
from roadtriage_ingest.intake import Intake
from roadtriage_ingest.privacy.erasure import discard_unused
from roadtriage_ingest.reporting.form import PERSONAL, ReportForm, check
from roadtriage_ingest.submission import Submission
from roadtriage_ingest.tables import reporters, reports


class Channel(StrEnum):
    FORM = "form"
    REST = "rest"
    GRPC = "grpc"
    OPEN311 = "open311"


@dataclass(frozen=True)
class Filing:
    channel: Channel
    sender: Caller | None
    """None for a citizen."""
    form: ReportForm
    photo: bytes | None = None
    notices: Sequence[str] = ()
    draft_key: str | None = None
    """The same for each try of one filling of the citizen's form, whatever was changed in between."""
    language: str | None = None
    links: Columns = field(default_factory=dict)
    """The report's `same_as` and `disputes`."""

    @cached_property
    def digest(self) -> str:
        fields = self.form.model_dump_json(include=set(ReportForm.model_fields), exclude_none=True)
        digest = hashlib.sha256(fields.encode())
        digest.update(self.photo or b"")
        return digest.hexdigest()

    @cached_property
    def token(self) -> str:
        """A citizen's retry gives the same one; nobody else's report does, even under the same key."""
        if self.draft_key:
            return token_hash(f"draft {self.draft_key}")[:32]
        return token_hash(f"link {self.form.idempotency_key or secrets.token_hex()} {self.digest}")[:32]

    @cached_property
    def report_id(self) -> str:
        if self.sender is None:
            return short_id("r", self.token)
        if self.form.idempotency_key:
            return keyed_id(self.sender, self.form.idempotency_key)
        # The same words about the same place, sent again next winter, are a new report.
        moment = self.digest if self.photo or self.form.taken_at else secrets.token_hex()
        return short_id("r", "content", self.sender.name, moment)


def keyed_id(sender: Caller, key: str) -> str:
    return short_id("r", "key", sender.name, key)


def stored(context: Context, report_id: str) -> Record | None:
    query = sql.select(reporters, reports.c.received_at).join(reports, reports.c.number == reporters.c.report)
    with context.database.read_autocommit() as connection:
        return connection.execute(query.where(reports.c.id == report_id)).first()


def file_once(context: Context, filing: Filing) -> bool:
    """Checks and stores a report, and says whether it was stored before. A key that named another is refused."""
    check(filing.form, filing.photo)
    before = stored(context, filing.report_id)
    if before is None:
        receipt = store(context, filing)
        if receipt.error:
            raise refusal("photo", receipt.error)
        before = stored(context, filing.report_id) if receipt.repeat else None
    if before and before.request_digest not in (None, filing.digest):
        raise refusal("idempotency_key", "You used this key before, for a different report.", 409)
    return before is not None


def store(context: Context, filing: Filing) -> Receipt:
    intake = Intake(context, filing.form.asset)
    if isinstance(draft := _prepare(context, intake, filing), Receipt):
        return draft
    draft.digests[:] = [filing.report_id]
    draft.row["digest"] = filing.report_id  # Of two tries that race, the second is a repeat, whatever it holds.
    draft.attached.append((reporters, _reporter(filing)))
    receipt = intake.commit([draft], background=False)[0]
    if receipt.repeat and draft.row["photo_key"]:
        discard_unused(context, [draft.row["photo_key"]])
    return receipt


def revise(context: Context, filing: Filing) -> None:
    """The first try arrived though its sender never heard so, and they have changed something since."""
    if isinstance(draft := _prepare(context, Intake(context, filing.form.asset), filing), Receipt):
        raise refusal("photo", str(draft.error))
    with context.database.write() as connection:
        lock(connection, reports.name)
        row, ledger = (
            connection.execute(STORED.where(reports.c.id == filing.report_id)).one()._asdict(),
            Ledger(Origin()),
        )
        photo_keys = {row["photo_key"], draft.row["photo_key"]} - {None}
        if not row["erased_at"]:
            ledger.change(row, updated(row, row | draft.row))
            connection.execute(reports.update().where(reports.c.number == row["number"]).values(filing.links))
            upsert(connection, reporters, [_reporter(filing) | {"report": row["number"]}])
        logged = events.append(connection, ledger.write(connection) or [ReportNoted(report=reference(row))])
    context.bus.publish(logged)
    discard_unused(context, photo_keys)


def _prepare(context: Context, intake: Intake, filing: Filing) -> Draft | Receipt:
    form = filing.form
    taken_at = form.taken_at and form.taken_at.replace(tzinfo=form.taken_at.tzinfo or context.timezone())
    draft = intake.prepare(
        Submission(
            filing.channel,
            photo=filing.photo,
            sender_id=filing.report_id,
            lat=form.lat,
            lon=form.lon,
            address=form.address,
            accuracy_m=form.accuracy_m or None,
            taken_at=None if taken_at and is_in_the_future(taken_at) else taken_at,
            claimed=form.damage_class or form.asset.default_class,
            chose_class=form.damage_class is not None,
        )
    )
    return draft if isinstance(draft, Receipt) else replace(draft, row=draft.row | filing.links)


def _reporter(filing: Filing) -> Columns:
    origin: Columns = {"sender": filing.sender.name} if filing.sender else {"token_hash": token_hash(filing.token)}
    origin |= {"channel": filing.channel, "request_digest": filing.digest, "language": filing.language}
    origin["link_token"] = filing.token if filing.sender is None and filing.form.email else None
    return origin | {name: getattr(filing.form, name) for name in PERSONAL} | {"notices": list(filing.notices)}
