"""Confirming an address and stopping the mail. Each is a POST, since mail scanners open every link."""

from typing import Annotated, Any

import sqlalchemy as sql
from fastapi import APIRouter, Query
from pydantic import BaseModel

from roadtriage_contracts.reporters import Token, linked
from roadtriage_core.context import Context
from roadtriage_core.database import lock
from roadtriage_core.text import Line
from roadtriage_core.web import ContextDep
from roadtriage_notify.mail.subscriptions import Subscription, change
from roadtriage_notify.tables import mail_subscriptions, updates

router = APIRouter(prefix="/api/v1/mail", tags=["intake"])


class Mailing(BaseModel):
    state: Subscription


@router.post("/state")
def read_mailing(context: ContextDep, link: Token) -> Mailing:
    """The token is what follows `#` in a message's link."""
    with context.database.read() as connection:
        return Mailing(state=linked(connection.execute(_by(link.token)).first()).state)


@router.post("/confirm")
def confirm_address(context: ContextDep, link: Token) -> Mailing:
    return _change(context, link.token, Subscription.CONFIRMED)


@router.post("/stop")
def stop_mail(context: ContextDep, token: Annotated[Line, Query()]) -> Mailing:
    """The token is in the query, as a mail program's own button sends it (RFC 8058)."""
    return _change(context, token, Subscription.STOPPED)


def _by(token: str) -> sql.Select[*tuple[Any, ...]]:
    return sql.select(mail_subscriptions).where(mail_subscriptions.c.token == token.strip())


def _change(context: Context, token: str, state: Subscription) -> Mailing:
    with context.database.write() as connection:
        lock(connection, updates.name)
        change(connection, linked(connection.execute(_by(token)).first()), state)
    return Mailing(state=state)
