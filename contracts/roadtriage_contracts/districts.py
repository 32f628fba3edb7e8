"""The query parameter `district`, and what lies in those districts."""

from typing import Annotated

import sqlalchemy as sql
from fastapi import Depends, Query

from roadtriage_contracts.city import city_map
from roadtriage_contracts.views.dedupe import defects, sightings
from roadtriage_core.web import ContextDep, Problem, Reader


def _known(
    context: ContextDep,
    _: Reader,
    district: Annotated[tuple[str, ...], Query(description="Repeatable; all by default.")] = (),
) -> tuple[str, ...]:
    """A misspelt name is refused, since it would answer that all is well there."""
    districts = city_map(context).districts if district else None
    known = {name.casefold(): name for name in districts.names} if districts else {}
    if unknown := [name for name in district if name.strip().casefold() not in known]:
        raise Problem(422, f"There is no district {unknown[0][:100]!r}.", "district")
    return tuple(known[name.strip().casefold()] for name in district)


Districts = Annotated[tuple[str, ...], Depends(_known)]


def defects_in(districts: tuple[str, ...]) -> sql.Select[str]:
    return sql.select(defects.c.id).where(defects.c.district.in_(districts))


def reports_in(districts: tuple[str, ...]) -> sql.Select[int]:
    """The numbers of the reports that show a defect there."""
    return sql.select(sightings.c.report).where(sightings.c.defect_id.in_(defects_in(districts)))
