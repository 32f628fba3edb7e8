"""One message, in the language in which its report was sent. It repeats nothing that the sender typed."""

from email.message import EmailMessage
from email.utils import format_datetime, parseaddr

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage_contracts.city import NAME, city_facts
from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_contracts.views.ingest import reporters
from roadtriage_core.context import Context
from roadtriage_core.database import Record
from roadtriage_core.languages import words
from roadtriage_notify.mail.subscriptions import Subscription, address_of, digest_of
from roadtriage_notify.reporters.stages import Stage
from roadtriage_notify.tables import mail_subscriptions, updates

_RECIPIENT = sql.select(mail_subscriptions, *reporters.c["email", "language", "link_token"]).where(
    reporters.c.report == mail_subscriptions.c.report
)


def write(context: Context, connection: Connection, mail: Record) -> EmailMessage | None:
    """None if the address has been stopped, changed or erased since."""
    to = connection.execute(_RECIPIENT.where(mail_subscriptions.c.report == mail.report)).first()
    wanted = Subscription.CONFIRMED if mail.update_number else Subscription.UNCONFIRMED
    if not (to and to.email and to.state == wanted and to.address_digest == digest_of(to.email)):
        return None
    settings, text = context.settings, words(to.language)
    origin = settings.public_url or f"http://localhost:{settings.port}"
    blanks = {
        "city": " ".join((city_facts(context).get(NAME) or text["city.unnamed"]).split()),
        "mail_url": f"{origin}/report/mail#{to.token}",
        "status_url": f"{origin}/report/status#{to.link_token}",
    }
    subject, paragraphs = (
        _news(connection, mail, text)
        if mail.update_number
        else (text["letter.confirm.subject"], [text["letter.confirm"]])
    )
    message = EmailMessage()
    message["Subject"], message["From"], message["To"] = (
        subject.format(**blanks),
        settings.mail_from,
        address_of(to.email),
    )
    message["Date"], message["Auto-Submitted"] = format_datetime(mail.created_at), "auto-generated"
    message["Message-ID"] = f"<{mail.id}@{parseaddr(str(settings.mail_from))[1].rpartition('@')[2]}>"
    message["List-Unsubscribe"] = f"<{origin}/api/v1/mail/stop?token={to.token}>"
    message["List-Unsubscribe-Post"] = "List-Unsubscribe=One-Click"
    message.set_content("\n\n".join(paragraph.format(**blanks) for paragraph in paragraphs))
    return message


def _news(connection: Connection, mail: Record, text: dict[str, str]) -> tuple[str, list[str]]:
    own = sql.select(updates).where(updates.c.report == mail.report, updates.c.number <= mail.update_number)
    update, *before = connection.execute(own.order_by(updates.c.number.desc()).limit(2))
    shown = sql.select(defects.c.address).join(sightings, sightings.c.defect_id == defects.c.id)
    place = connection.scalar(shown.where(sightings.c.report == mail.report).limit(1))
    paragraphs = [
        text["letter.correction"] if before and Stage(before[0].stage).step > Stage(update.stage).step else "",
        text[f"reason.{update.reason}" if update.reason else f"stage.{update.stage}.message"],
        f"{text['status.place']}: {place}".replace("{", "{{").replace("}", "}}") if place else "",
        text["letter.follow"],
        text["letter.stop"],
    ]
    return f"{{city}}: {text[f'stage.{update.stage}']}", list(filter(None, paragraphs))
