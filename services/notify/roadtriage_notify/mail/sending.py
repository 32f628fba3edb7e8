"""Sends the outbox through SMTP. A message stays there until the server has taken it, or refused it for good."""

import logging
import smtplib
import ssl
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta
from email.message import EmailMessage
from urllib.parse import unquote

import sqlalchemy as sql

from roadtriage_core.context import Context
from roadtriage_core.database import Record, lock
from roadtriage_core.errors import OutageError
from roadtriage_core.web.guard import is_loopback
from roadtriage_notify.mail.writing import write
from roadtriage_notify.settings import NotifySettings
from roadtriage_notify.tables import outbox

POLL_S, TIMEOUT_S = 1.0, 20.0
LEASE = timedelta(minutes=5)  # Well over the time that one message may take.
RETRY_DELAYS_S = (2, 10, 60, 300)  # The last one repeats without end.
PORTS = {"smtp": 587, "smtps": 465}

_earlier = outbox.alias()
# A report's messages go in order, so that a correction never overtakes what it corrects.
_FIRST = ~sql.exists().where(_earlier.c.report == outbox.c.report, _earlier.c.created_at < outbox.c.created_at)

log = logging.getLogger(__name__)


def send_due(context: Context, stopping: threading.Event) -> None:
    while not stopping.is_set() and (mail := _claim(context)):
        own = outbox.c.id == mail.id
        try:
            with context.database.read() as connection:
                message = write(context, connection, mail)
            if message:
                _send(context, message)
        except (OSError, OutageError) as error:
            delay = timedelta(seconds=RETRY_DELAYS_S[min(mail.tries, len(RETRY_DELAYS_S) - 1)])
            with context.database.write() as connection:
                connection.execute(
                    outbox.update().where(own).values(tries=mail.tries + 1, due_at=datetime.now(UTC) + delay)
                )
            raise OutageError(f"Mail cannot be sent now: {type(error).__name__}.") from error
        with context.database.write() as connection:
            connection.execute(outbox.delete().where(own))


def _claim(context: Context) -> Record | None:
    now = datetime.now(UTC)
    due = sql.select(outbox).where(outbox.c.due_at <= now, _FIRST).order_by(outbox.c.due_at).limit(1)
    with context.database.read_autocommit() as connection:
        if connection.execute(due).first() is None:
            return None
    with context.database.write() as connection:
        lock(connection, outbox.name)
        if mail := connection.execute(due).first():
            connection.execute(outbox.update().where(outbox.c.id == mail.id).values(due_at=now + LEASE))
    return mail


def _send(context: Context, message: EmailMessage) -> None:
    with _connected(NotifySettings.of(context.settings)) as server:
        try:
            server.send_message(message)
        except smtplib.SMTPRecipientsRefused as error:
            if any(code < 500 for code, _ in error.recipients.values()):
                raise
            log.warning("The mail server refused the address of message %s.", message["Message-ID"])
        except smtplib.SMTPNotSupportedError:
            log.warning("The mail server cannot take the address of message %s.", message["Message-ID"])


@contextmanager
def _connected(settings: NotifySettings) -> Iterator[smtplib.SMTP]:
    assert settings.smtp_url
    url, trust = settings.smtp_url.get_secret_value(), ssl.create_default_context()
    host, port = str(url.host).strip("[]"), url.port or PORTS[url.scheme]
    secure = url.scheme == "smtps"
    server = (
        smtplib.SMTP_SSL(host, port, timeout=TIMEOUT_S, context=trust)
        if secure
        else smtplib.SMTP(host, port, timeout=TIMEOUT_S)
    )
    with closing(server):
        if not secure and not is_loopback(host):
            server.starttls(context=trust)
        if url.username:
            server.login(unquote(url.username), unquote(url.password or ""))
        yield server
