"""All that a ranking depends on besides the defects: the policy, the layers, the settings and the date."""

from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sql
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage.v1.planning_pb2 import PolicySet
from roadtriage_contracts.city import CityMap, city_map
from roadtriage_contracts.layers import LayerKind
from roadtriage_contracts.policy import current_policy
from roadtriage_core.context import Context
from roadtriage_core.database import insert, next_number, upsert
from roadtriage_prioritise.scoring import Scorer
from roadtriage_prioritise.settings import PrioritiseSettings
from roadtriage_prioritise.surroundings import Accidents
from roadtriage_prioritise.tables import policies, ranking_state

UPLIFTS = ("uplift_per_10k_vehicles", "uplift_per_accident", "uplift_per_30_days", "max_uplift")
RADII = ("road_radius_m", "accident_radius_m")

_ADOPTED = sql.select(ranking_state.c.value).where(ranking_state.c.name == "basis")


def today() -> date:
    return datetime.now(UTC).date()


def set_policy(connection: Connection, message: PolicySet) -> ActionTaken:
    version = next_number(connection, policies.c.version)
    body = message.policy.SerializeToString() if message.HasField("policy") else None
    insert(connection, policies, [{"version": version, "at": datetime.now(UTC), "actor": message.actor, "body": body}])
    action = "policy_changed" if body else "policy_reset"
    return ActionTaken(actor=message.actor, action=action, subject_id="policy", detail=f"version {version}")


class RankingInputs:
    def __init__(self, context: Context) -> None:
        self._context, self._settings = context, context.settings

    def lost_layers(self, connection: Connection) -> list[str]:
        """The ranking goes on without them, and is made again once they are back. The others are loaded here."""
        city = city_map(self._context, connection)
        return sorted(kind for kind in city.keys if _loaded(city, LayerKind(kind)) is None)

    def scorer(self, connection: Connection) -> Scorer:
        city, policy = city_map(self._context, connection), current_policy(connection, self._settings)
        roads = city.network(LayerKind.ROADS if LayerKind.ROADS in city.keys else LayerKind.STREETS)
        return Scorer(policy, today(), roads, _loaded(city, LayerKind.ACCIDENTS))

    def has_changed(self, connection: Connection) -> bool:
        """Since `adopt` was last called, in any process."""
        adopted = connection.scalar(_ADOPTED)
        return bool(adopted != self._describe(connection))

    def adopt(self, connection: Connection) -> None:
        upsert(connection, ranking_state, [{"name": "basis", "value": self._describe(connection)}])

    def _describe(self, connection: Connection) -> dict[str, Any]:
        """Deadlines and costs are left out, since they move no score."""
        policy, own = current_policy(connection, self._settings), PrioritiseSettings.of(self._settings)
        city = city_map(self._context, connection)
        return {name: getattr(policy, name) for name in UPLIFTS + RADII} | {
            "weights": dict(policy.weights),
            "road_class_uplifts": dict(policy.road_class_uplifts),
            "layers": {kind: key for kind, key in city.keys.items() if _loaded(city, LayerKind(kind))},
            "date": today().isoformat() if policy.uplift_per_30_days else None,
            "clustering": [own.clustering, own.max_cluster_width_m],
        }


def _loaded(city: CityMap, kind: LayerKind) -> Any:
    if kind == LayerKind.ACCIDENTS:
        return city.layer(kind, Accidents)
    return city.districts if kind == LayerKind.DISTRICTS else city.network(kind)
