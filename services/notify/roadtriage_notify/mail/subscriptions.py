"""Who gets mail, and which."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from email.errors import HeaderParseError
from email.headerregistry import Address
from enum import StrEnum

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_contracts.views.ingest import reporters
from roadtriage_core.database import Record, execute_where_in, upsert
from roadtriage_core.ids import short_id
from roadtriage_notify.reporters.stages import Stage
from roadtriage_notify.tables import mail_subscriptions, outbox, updates

MAX_UNCONFIRMED_A_DAY = 3  # For one address, so that the form cannot be used to flood a stranger.


class Subscription(StrEnum):
    UNCONFIRMED = "unconfirmed"
    CONFIRMED = "confirmed"
    STOPPED = "stopped"


def address_of(text: str | None) -> Address | None:
    """None unless the text is exactly one address."""
    try:
        address = Address(addr_spec=text) if text else None
    except (HeaderParseError, ValueError, IndexError, AttributeError):
        return None
    return address if address and "." in address.domain else None


def digest_of(email: str) -> str:
    return hashlib.sha256(email.casefold().encode()).hexdigest()


def is_news(stage: str, before: str | None) -> bool:
    """Being scheduled or closed is news, and so is the correction when that no longer holds."""
    return any(it and Stage(it).step >= Stage.SCHEDULED.step for it in (stage, before))


def follow(connection: Connection, rows: Sequence[Record]) -> None:
    """Asks the senders of these reports to confirm an address that is new. Only the citizen's form gives a link."""
    known = {
        it.report: it
        for it in execute_where_in(
            connection, mail_subscriptions, mail_subscriptions.c.report, (row.number for row in rows)
        )
    }
    for row in (row for row in rows if row.link_token and address_of(row.email)):
        digest, now = digest_of(row.email), datetime.now(UTC)
        if row.number in known and known[row.number].address_digest == digest:
            continue
        asked = sql.select(sql.func.count()).where(
            mail_subscriptions.c.address_digest == digest,
            mail_subscriptions.c.state != Subscription.CONFIRMED,
            mail_subscriptions.c.created_at > now - timedelta(days=1),
        )
        if connection.execute(asked).scalar_one() < MAX_UNCONFIRMED_A_DAY:
            new = {"token": secrets.token_urlsafe(24), "address_digest": digest, "state": Subscription.UNCONFIRMED}
            upsert(connection, mail_subscriptions, [{"report": row.number, "created_at": now} | new])
            _queue(connection, row.number, None, new["token"])


def tell(connection: Connection, numbers: dict[int, int]) -> None:
    """Mails each update, given by its report, if that report's address is confirmed."""
    confirmed = sql.select(mail_subscriptions).where(mail_subscriptions.c.state == Subscription.CONFIRMED)
    for row in execute_where_in(connection, confirmed, mail_subscriptions.c.report, numbers):
        _queue(connection, row.report, numbers[row.report], row.token)


def change(connection: Connection, subscription: Record, state: Subscription) -> None:
    """Whoever confirms late gets the news that they have missed."""
    own = mail_subscriptions.c.report == subscription.report
    connection.execute(mail_subscriptions.update().where(own).values(state=state))
    latest = (
        sql.select(updates).where(updates.c.report == subscription.report).order_by(updates.c.number.desc()).limit(1)
    )
    missed = connection.execute(latest).first() if subscription.state == Subscription.UNCONFIRMED else None
    if missed and is_news(missed.stage, None):
        tell(connection, {subscription.report: missed.number})


def forget_erased(connection: Connection) -> None:
    """Even a digest can show whose a report was."""
    kept = sql.exists().where(reporters.c.report == mail_subscriptions.c.report, reporters.c.email.is_not(None))
    connection.execute(mail_subscriptions.delete().where(~kept))


def _queue(connection: Connection, report: int, update_number: int | None, token: str) -> None:
    now, mail_id = datetime.now(UTC), short_id("m", token, update_number)
    row = {"id": mail_id, "report": report, "update_number": update_number, "tries": 0}
    upsert(connection, outbox, [row | {"created_at": now, "due_at": now}], overwrite=False)
