"""All that a ranking depends on besides the defects: the policy, the layers, the settings and the date."""

import threading
from contextlib import suppress
from datetime import UTC, date, datetime
from typing import Any

import sqlalchemy as sql
from cachetools import LRUCache, cached
from sqlalchemy import Connection

from roadtriage.v1.decisions_pb2 import ActionTaken
from roadtriage.v1.planning_pb2 import LayerSet, PolicySet
from roadtriage_contracts.layers import LayerKind, unpack
from roadtriage_contracts.policy import current_policy
from roadtriage_core.context import Context
from roadtriage_core.database import insert, next_number, upsert
from roadtriage_core.errors import LostFileError
from roadtriage_prioritise.scoring import Scorer
from roadtriage_prioritise.settings import PrioritiseSettings
from roadtriage_prioritise.surroundings import Accidents, Roads
from roadtriage_prioritise.tables import layers, policies, ranking_state

UPLIFTS = ("uplift_per_10k_vehicles", "uplift_per_accident", "uplift_per_30_days", "max_uplift")
RADII = ("road_radius_m", "accident_radius_m")

_ADOPTED = sql.select(ranking_state.c.value).where(ranking_state.c.name == "basis")
_LAYERS = sql.select(layers.c.kind, layers.c.store_key)


def today() -> date:
    return datetime.now(UTC).date()


def set_policy(connection: Connection, message: PolicySet) -> ActionTaken:
    version = next_number(connection, policies.c.version)
    body = message.policy.SerializeToString() if message.HasField("policy") else None
    insert(connection, policies, [{"version": version, "at": datetime.now(UTC), "actor": message.actor, "body": body}])
    action = "policy_changed" if body else "policy_reset"
    return ActionTaken(actor=message.actor, action=action, subject_id="policy", detail=f"version {version}")


def set_layer(connection: Connection, message: LayerSet) -> ActionTaken:
    connection.execute(layers.delete().where(layers.c.kind == message.kind))
    if message.store_key:
        row = {name: getattr(message, name) for name in ("kind", "store_key", "name", "feature_count", "skipped_count")}
        upload = {"uploaded_at": datetime.now(UTC), "uploaded_by": message.actor}
        insert(connection, layers, [row | upload | {"road_classes": dict(message.road_classes)}])
    action = "layer_uploaded" if message.store_key else "layer_removed"
    return ActionTaken(actor=message.actor, action=action, subject_id=message.kind, detail=message.name)


class RankingInputs:
    def __init__(self, context: Context) -> None:
        self._settings, self._store = context.settings, context.photos.store
        self._cached = cached(LRUCache(len(LayerKind) + 1), lock=threading.Lock())(self._load)

    def layer(self, kind: str, store_key: str) -> Any:
        """None while its file is lost. The ranking then goes on without it, and is made again once it is back."""
        with suppress(LostFileError):
            return self._cached(kind, store_key)
        return None

    def lost_layers(self, connection: Connection) -> list[str]:
        return sorted(kind for kind, key in _layer_keys(connection).items() if self.layer(kind, key) is None)

    def scorer(self, connection: Connection) -> Scorer:
        loaded = {kind: self.layer(kind, key) for kind, key in _layer_keys(connection).items()}
        policy = current_policy(connection, self._settings)
        return Scorer(policy, today(), loaded.get(LayerKind.ROADS), loaded.get(LayerKind.ACCIDENTS))

    def has_changed(self, connection: Connection) -> bool:
        """Since `adopt` was last called, in any process."""
        adopted = connection.scalar(_ADOPTED)
        return bool(adopted != self._describe(connection))

    def adopt(self, connection: Connection) -> None:
        upsert(connection, ranking_state, [{"name": "basis", "value": self._describe(connection)}])

    def _describe(self, connection: Connection) -> dict[str, Any]:
        """Deadlines and costs are left out, since they move no score."""
        policy, own = current_policy(connection, self._settings), PrioritiseSettings.of(self._settings)
        return {name: getattr(policy, name) for name in UPLIFTS + RADII} | {
            "weights": dict(policy.weights),
            "road_class_uplifts": dict(policy.road_class_uplifts),
            "layers": {kind: key for kind, key in _layer_keys(connection).items() if self.layer(kind, key)},
            "date": today().isoformat() if policy.uplift_per_30_days else None,
            "clustering": [own.clustering, own.max_cluster_width_m],
        }

    def _load(self, kind: str, store_key: str) -> Any:
        arrays = unpack(self._store.get(store_key) or b"")
        return Roads(arrays) if kind == LayerKind.ROADS else Accidents(arrays)


def _layer_keys(connection: Connection) -> dict[str, str]:
    return {row.kind: row.store_key for row in connection.execute(_LAYERS)}
