"""How admins manage webhooks."""

import secrets
from datetime import UTC, datetime
from enum import StrEnum

import httpx
import sqlalchemy as sql
from fastapi import APIRouter
from pydantic import BaseModel, Field, field_validator

from roadtriage.subscriptions import PUBLIC_EVENTS
from roadtriage_core.bus.events import head
from roadtriage_core.database import insert, lock
from roadtriage_core.web import Admin, ContextDep, Problem, note
from roadtriage_core.web.feed import check_cursor
from roadtriage_notify.tables import webhooks
from roadtriage_notify.webhooks.delivery import MAX_WEBHOOKS
from roadtriage_notify.webhooks.sending import new_secret
from roadtriage_notify.webhooks.targets import url_problem

EventType = StrEnum("EventType", {kind.DESCRIPTOR.name: kind.DESCRIPTOR.full_name for kind in PUBLIC_EVENTS})  # type: ignore[misc]
UNKNOWN = "There is no such webhook."

router = APIRouter(prefix="/api/v1/webhooks", tags=["webhooks"])


class Subscription(BaseModel, extra="forbid"):
    url: str = Field(max_length=2000)
    types: list[EventType] = Field(list(EventType), min_length=1, max_length=50)
    cursor: int | None = Field(None, description="Delivery starts after this event: by default the latest; 0 for all.")

    @field_validator("url")
    @classmethod
    def _allowed(cls, url: str) -> str:
        if problem := url_problem(url.strip()):
            raise ValueError(problem)
        return url.strip()


class Change(BaseModel, extra="forbid"):
    paused: bool | None = None
    cursor: int | None = Field(None, description="Moving it back replays events; moving it on skips them.")


class Webhook(BaseModel):
    id: str
    url: str
    types: list[EventType]
    created_at: datetime
    paused: bool = Field(description="By an admin, or because the subscriber answered 410.")
    cursor: int = Field(description="The last event that it has had or does not want.")
    failures: int = Field(description="In a row.")
    last_error: str | None
    last_delivered_at: datetime | None


class NewWebhook(Webhook):
    secret: str = Field(description="Verifies the signatures. It is shown only now.")


@router.post("", status_code=201)
def add_webhook(context: ContextDep, caller: Admin, wanted: Subscription) -> NewWebhook:
    now = datetime.now(UTC)
    with context.database.write() as connection:
        lock(connection, webhooks.name)
        if connection.execute(sql.select(sql.func.count()).select_from(webhooks)).scalar_one() >= MAX_WEBHOOKS:
            raise Problem(409, f"There are {MAX_WEBHOOKS} webhooks already, which is the limit.")
        cursor = head(connection) if wanted.cursor is None else wanted.cursor
        check_cursor(connection, cursor)
        added = NewWebhook(
            id=f"h-{secrets.token_hex(8)}",
            url=wanted.url,
            types=list(dict.fromkeys(wanted.types)),
            created_at=now,
            paused=False,
            cursor=cursor,
            failures=0,
            last_error=None,
            last_delivered_at=None,
            secret=new_secret(),
        )
        insert(connection, webhooks, [added.model_dump() | {"due_at": now}])
        note(connection, caller, "webhook_added", added.id, httpx.URL(added.url).host)  # Its path may be a secret.
    return added


@router.get("")
def list_webhooks(context: ContextDep, caller: Admin) -> list[Webhook]:
    with context.database.read() as connection:
        rows = connection.execute(sql.select(webhooks).order_by(webhooks.c.created_at))
        return [Webhook.model_validate(row) for row in rows.mappings()]


@router.patch("/{webhook_id}")
def change_webhook(context: ContextDep, caller: Admin, webhook_id: str, change: Change) -> Webhook:
    """Any change, an empty one too, ends the wait for the next try."""
    values = change.model_dump(exclude_none=True)
    changed = webhooks.update().where(webhooks.c.id == webhook_id).returning(webhooks)
    with context.database.write() as connection:
        check_cursor(connection, change.cursor or 0)
        row = connection.execute(changed.values(lease=None, due_at=datetime.now(UTC), **values)).mappings().first()
        if row is None:
            raise Problem(404, UNKNOWN)
        note(connection, caller, "webhook_changed", webhook_id, change.model_dump_json(exclude_none=True))
    return Webhook.model_validate(row)


@router.delete("/{webhook_id}", status_code=204)
def remove_webhook(context: ContextDep, caller: Admin, webhook_id: str) -> None:
    with context.database.write() as connection:
        if not connection.execute(webhooks.delete().where(webhooks.c.id == webhook_id)).rowcount:
            raise Problem(404, UNKNOWN)
        note(connection, caller, "webhook_removed", webhook_id)
