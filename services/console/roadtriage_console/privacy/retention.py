"""The retention policy: setting it, trying it, and what it has removed."""

from datetime import UTC, datetime

from fastapi import APIRouter
from pydantic import BaseModel, Field

from roadtriage_console.oversight.history import entries_about
from roadtriage_console.privacy import expiry
from roadtriage_console.privacy.expiry import LATEST, Periods
from roadtriage_console.tables import retention_policies
from roadtriage_contracts.history import RETENTION, Entry
from roadtriage_core.database import insert, next_number
from roadtriage_core.web import Admin, ContextDep, Reader, note
from roadtriage_core.web.actions import wait_for_stages

router = APIRouter(prefix="/api/v1/retention", tags=["privacy"])
ENTRIES_SHOWN = 20


class Retention(BaseModel):
    policy: Periods | None = Field(
        description="Null until an administrator has set one. Nothing is removed until then."
    )
    history: list[Entry] = Field(description="The latest changes and removals, the newest first.")


class Removal(BaseModel):
    originals: int
    previews: int
    contacts: int
    crew_photos: int
    held: int = Field(description="The reports that would lose something but for a legal hold.")


@router.get("")
def read_retention(context: ContextDep, _: Reader) -> Retention:
    with context.database.read() as connection:
        row = connection.execute(LATEST).first()
        return Retention(policy=row and row.days, history=entries_about(connection, RETENTION, ENTRIES_SHOWN))


@router.put("")
def set_retention(context: ContextDep, caller: Admin, periods: Periods) -> Retention:
    """It is applied within an hour, and then every hour. What it removes cannot be brought back."""
    with context.database.write() as connection:
        version = next_number(connection, retention_policies.c.version)
        days = periods.model_dump()
        insert(
            connection,
            retention_policies,
            [{"version": version, "at": datetime.now(UTC), "actor": caller.name, "days": days}],
        )
        said = (
            f"{name.removesuffix('_days').replace('_', ' ')}: {'for ever' if it is None else f'{it} days'}"
            for name, it in days.items()
        )
        note(connection, caller, "retention_set", RETENTION, ", ".join(said))
    return read_retention(context, caller)


@router.post("/preview")
def preview_retention(context: ContextDep, _: Admin, periods: Periods) -> Removal:
    """Counts what this policy would remove now, and changes nothing."""
    with context.database.read() as connection:
        originals, previews, contacts, crew_photos, held = expiry.due(connection, periods)
    return Removal(
        originals=len(originals),
        previews=len(previews),
        contacts=len(contacts),
        crew_photos=len(crew_photos),
        held=held,
    )


@router.post("/apply")
def apply_retention(context: ContextDep, caller: Admin) -> Retention:
    """Does not wait for the hour."""
    wait_for_stages(context, expiry.apply(context))
    return read_retention(context, caller)
