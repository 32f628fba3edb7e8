"""What a newer row changes in its request, and how the history says so. It is pure."""

from datetime import datetime

import numpy as np

from roadtriage_core import geo
from roadtriage_core.damage import State
from roadtriage_core.times import MAX_ZONE_ERROR
from roadtriage_ingest.drafts import Change, Columns

FAR_M = 1000
POSITION = ("lat", "lon", "accuracy_m", "position_problem", "geocoded")
PHOTO = ("photo_key", "width_px", "height_px", "camera", "note", "asset")
TIMES = ("taken_at", "reported_at")
CLASS = ("claimed_class", "chose_class")
STATE = ("request_state", "closed", "closed_at")
CHANGEABLE = (*POSITION, *PHOTO, *TIMES, *CLASS, *STATE, "withdrawn")


def updated(old: Columns, new: Columns) -> Columns:
    """The columns that change. What the new row lacks stays, and so does a position that an operator gave."""
    taken = [*STATE, "withdrawn"]
    same_point = (old["lat"], old["lon"]) == (new["lat"], new["lon"])
    is_better = not new["position_problem"] and (old["geocoded"] or not new["geocoded"])
    if not old["placed"] and (is_better or old["position_problem"] or same_point):
        taken += POSITION
    taken += PHOTO if new["photo_key"] not in (None, old["kept_preview"]) and not old["erased_at"] else ()
    taken += TIMES if new["reported_at"] else ()
    taken += CLASS if new["claimed_class"] else ()
    return {name: new[name] for name in taken if new[name] != old[name]}


def kind_of(old: Columns, changes: Columns) -> Change:
    if not changes:
        return Change.NONE
    if old["withdrawn"]:
        return Change.NEW
    return {True: Change.CLOSED, False: Change.REOPENED, None: Change.CHANGED}[changes.get("closed")]


def is_far(old: Columns, new: Columns) -> bool:
    if old["position_problem"] or new["position_problem"] or old["placed"]:
        return False
    if (old["lat"], old["lon"]) == (new["lat"], new["lon"]):
        return False
    return bool(geo.distance_m(np.array([old["lat"], old["lon"]]), np.array([new["lat"], new["lon"]])) > FAR_M)


def same_day(old: Columns, new: Columns) -> bool | None:
    """Whatever zones the two were read in. None unless both have a date."""
    if old["reported_at"] is None or new["reported_at"] is None:
        return None
    return bool(abs(old["reported_at"] - new["reported_at"]) <= MAX_ZONE_ERROR)


def describe(old: Columns, changes: Columns) -> str:
    new = old | changes
    shown = {"position": _position, "time": _time, "class": _class, "status": _status}
    parts = [f"{name} from {say(old)} to {say(new)}" for name, say in shown.items() if say(old) != say(new)]
    return "; ".join([*parts, *(["another photo"] if "photo_key" in changes else [])]) or "details of its position"


def _position(row: Columns) -> str:
    return "none" if row["position_problem"] else f"{row['lat']:.6f}, {row['lon']:.6f}"


def _time(row: Columns) -> str:
    return _utc(row["reported_at"]) if row["reported_at"] else "unknown"


def _class(row: Columns) -> str:
    return str(row["claimed_class"] or "none").replace("_", " ")


def _status(row: Columns) -> str:
    dated = row["closed_at"] and row["request_state"] == State.REPAIRED
    return str(row["request_state"]).replace("_", " ") + (f" on {_utc(row['closed_at'])}" if dated else "")


def _utc(time: datetime) -> str:
    return f"{time:%Y-%m-%d %H:%M} UTC"
