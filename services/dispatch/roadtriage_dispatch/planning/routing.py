"""Chooses the repairs for each shift, and their order. It is pure, and PyVRP does the search."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, cast

import numpy as np

from roadtriage_core.arrays import Floats, Ints

MAX_SEARCH_S = 20.0
PATIENCE_PER_JOB = 40  # Rounds without a better plan.
# A prize is in seconds of driving that are worth it. Even the least is more than any detour.
USUAL_PRIZE, LEAST_PRIZE, GREATEST_PRIZE = 8000, 4000, 400_000
DEADLINE_PRIZE, EMERGENCY_PRIZE = 20_000, 1_000_000
OVERDUE_FACTOR = 1.1
REACHABLE_S = 3600  # A deadline that falls sooner after the first start is as good as missed.
NEVER_S = 100 * 86_400


class Job(NamedTuple):
    damage_class: str
    score: float
    due_s: float | None
    """Like every time here, in seconds from any one moment."""
    emergency: bool = False


class Shift(NamedTuple):
    """One crew's one day."""

    depot: int
    """Its row among the distances, in which the jobs come first."""
    start_s: float
    length_s: float
    speed_m_s: float
    minutes: Mapping[str, int]


def finish_times_s(shift: Shift, jobs: Sequence[Job], route: Sequence[int], distances_m: Floats) -> list[float]:
    """When each of the route's repairs is done, and last when the crew is back."""
    path = [shift.depot, *route, shift.depot]
    work_s = [*(60 * shift.minutes.get(jobs[at].damage_class, 0) for at in route), 0]
    times_s: list[float] = (
        shift.start_s + np.cumsum(distances_m[path[:-1], path[1:]] / shift.speed_m_s + work_s)
    ).tolist()
    return times_s


def plan(
    shifts: Sequence[Shift], jobs: Sequence[Job], distances_m: Floats, search_s: float = MAX_SEARCH_S
) -> list[list[int]]:
    """Each shift's jobs, in order. They repair the most priority, and meet the deadlines that can still be met."""
    import pyvrp
    from pyvrp.stop import MaxRuntime, MultipleCriteria, NoImprovement

    if not (shifts and jobs):
        return [[] for _ in shifts]
    zero_s = min(shift.start_s for shift in shifts)
    end_s = max(shift.start_s + shift.length_s for shift in shifts)
    depots = sorted({shift.depot for shift in shifts})
    kinds = list(dict.fromkeys(_kind(shift) for shift in shifts))
    usual_score = float(np.median([job.score for job in jobs if job.score > 0 and not job.emergency] or [1]))
    vehicles = [
        pyvrp.VehicleType(
            start_depot=depots.index(shift.depot),
            end_depot=depots.index(shift.depot),
            tw_early=round(shift.start_s - zero_s),
            tw_late=round(shift.start_s + shift.length_s - zero_s),
            profile=kinds.index(_kind(shift)),
        )
        for shift in shifts
    ]
    driving_s = [np.ceil(distances_m / speed_m_s).astype(np.int64) for speed_m_s, _ in kinds]
    problem = pyvrp.ProblemData(
        locations=[pyvrp.Location(0, 0) for _ in distances_m],
        clients=[
            pyvrp.Client(at, required=False, **_worth(job, usual_score, zero_s, end_s)) for at, job in enumerate(jobs)
        ],
        depots=[pyvrp.Depot(depot) for depot in depots],
        vehicle_types=vehicles,
        distance_matrices=cast(Any, driving_s),  # PyVRP's stubs give an array's type in place of its shape.
        duration_matrices=cast(
            Any, [_with_work(each, jobs, dict(minutes)) for each, (_, minutes) in zip(driving_s, kinds, strict=True)]
        ),
    )
    stop = MultipleCriteria([MaxRuntime(search_s), NoImprovement(PATIENCE_PER_JOB * len(jobs))])
    best = pyvrp.solve(problem, stop, collect_stats=False, initial_solution=pyvrp.Solution(problem, [])).best
    found = {route.vehicle_type(): [step.idx for step in route if step.is_client()] for route in best.routes()}
    return [found.get(at, []) for at in range(len(shifts))]


def _kind(shift: Shift) -> tuple[float, tuple[tuple[str, int], ...]]:
    return shift.speed_m_s, tuple(sorted(shift.minutes.items()))


def _worth(job: Job, usual_score: float, zero_s: float, end_s: float) -> dict[str, Any]:
    prize = min(max(USUAL_PRIZE * job.score / usual_score, LEAST_PRIZE), GREATEST_PRIZE)
    due_s = np.inf if job.due_s is None else job.due_s
    if job.emergency:  # If it is late already, it is done in the first hours.
        return {
            "prize": EMERGENCY_PRIZE,
            "tw_late": round(min(due_s, end_s) - zero_s if due_s > zero_s + REACHABLE_S else 4 * REACHABLE_S),
        }
    if zero_s + REACHABLE_S < due_s <= end_s:
        return {"prize": round(prize + DEADLINE_PRIZE), "tw_late": round(due_s - zero_s)}
    return {"prize": round(prize * (OVERDUE_FACTOR if due_s <= end_s else 1))}


def _with_work(driving_s: Ints, jobs: Sequence[Job], minutes: Mapping[str, int]) -> Ints:
    """The repair is part of the way to its stop, since each crew has its own minutes."""
    work_s = [60 * minutes[job.damage_class] if job.damage_class in minutes else NEVER_S for job in jobs]
    total_s: Ints = driving_s + np.pad(work_s, (0, len(driving_s) - len(jobs)))
    np.fill_diagonal(total_s, 0)
    return total_s
