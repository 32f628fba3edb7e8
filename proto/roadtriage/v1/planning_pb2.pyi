import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Policy(_message.Message):
    __slots__ = ("weights", "road_class_uplifts", "uplift_per_10k_vehicles", "uplift_per_accident", "uplift_per_30_days", "max_uplift", "road_radius_m", "accident_radius_m", "deadline_days", "unit_costs", "trip_cost", "rank_survey_cracks")
    class WeightsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class RoadClassUpliftsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    class DeadlineDaysEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    class UnitCostsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    WEIGHTS_FIELD_NUMBER: _ClassVar[int]
    ROAD_CLASS_UPLIFTS_FIELD_NUMBER: _ClassVar[int]
    UPLIFT_PER_10K_VEHICLES_FIELD_NUMBER: _ClassVar[int]
    UPLIFT_PER_ACCIDENT_FIELD_NUMBER: _ClassVar[int]
    UPLIFT_PER_30_DAYS_FIELD_NUMBER: _ClassVar[int]
    MAX_UPLIFT_FIELD_NUMBER: _ClassVar[int]
    ROAD_RADIUS_M_FIELD_NUMBER: _ClassVar[int]
    ACCIDENT_RADIUS_M_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_DAYS_FIELD_NUMBER: _ClassVar[int]
    UNIT_COSTS_FIELD_NUMBER: _ClassVar[int]
    TRIP_COST_FIELD_NUMBER: _ClassVar[int]
    RANK_SURVEY_CRACKS_FIELD_NUMBER: _ClassVar[int]
    weights: _containers.ScalarMap[str, float]
    road_class_uplifts: _containers.ScalarMap[str, float]
    uplift_per_10k_vehicles: float
    uplift_per_accident: float
    uplift_per_30_days: float
    max_uplift: float
    road_radius_m: float
    accident_radius_m: float
    deadline_days: _containers.ScalarMap[str, int]
    unit_costs: _containers.ScalarMap[str, float]
    trip_cost: float
    rank_survey_cracks: bool
    def __init__(self, weights: _Optional[_Mapping[str, float]] = ..., road_class_uplifts: _Optional[_Mapping[str, float]] = ..., uplift_per_10k_vehicles: _Optional[float] = ..., uplift_per_accident: _Optional[float] = ..., uplift_per_30_days: _Optional[float] = ..., max_uplift: _Optional[float] = ..., road_radius_m: _Optional[float] = ..., accident_radius_m: _Optional[float] = ..., deadline_days: _Optional[_Mapping[str, int]] = ..., unit_costs: _Optional[_Mapping[str, float]] = ..., trip_cost: _Optional[float] = ..., rank_survey_cracks: _Optional[bool] = ...) -> None: ...

class PolicySet(_message.Message):
    __slots__ = ("actor", "policy")
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    actor: str
    policy: Policy
    def __init__(self, actor: _Optional[str] = ..., policy: _Optional[_Union[Policy, _Mapping]] = ...) -> None: ...

class LayerSet(_message.Message):
    __slots__ = ("actor", "kind", "store_key", "name", "feature_count", "skipped_count", "road_classes", "reading_json")
    class RoadClassesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: int
        def __init__(self, key: _Optional[str] = ..., value: _Optional[int] = ...) -> None: ...
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    STORE_KEY_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    FEATURE_COUNT_FIELD_NUMBER: _ClassVar[int]
    SKIPPED_COUNT_FIELD_NUMBER: _ClassVar[int]
    ROAD_CLASSES_FIELD_NUMBER: _ClassVar[int]
    READING_JSON_FIELD_NUMBER: _ClassVar[int]
    actor: str
    kind: str
    store_key: str
    name: str
    feature_count: int
    skipped_count: int
    road_classes: _containers.ScalarMap[str, int]
    reading_json: str
    def __init__(self, actor: _Optional[str] = ..., kind: _Optional[str] = ..., store_key: _Optional[str] = ..., name: _Optional[str] = ..., feature_count: _Optional[int] = ..., skipped_count: _Optional[int] = ..., road_classes: _Optional[_Mapping[str, int]] = ..., reading_json: _Optional[str] = ...) -> None: ...

class LayerChanged(_message.Message):
    __slots__ = ("kind",)
    KIND_FIELD_NUMBER: _ClassVar[int]
    kind: str
    def __init__(self, kind: _Optional[str] = ...) -> None: ...

class DispatchRequested(_message.Message):
    __slots__ = ("actor", "cluster_id", "members_digest", "crew")
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    CLUSTER_ID_FIELD_NUMBER: _ClassVar[int]
    MEMBERS_DIGEST_FIELD_NUMBER: _ClassVar[int]
    CREW_FIELD_NUMBER: _ClassVar[int]
    actor: str
    cluster_id: str
    members_digest: str
    crew: str
    def __init__(self, actor: _Optional[str] = ..., cluster_id: _Optional[str] = ..., members_digest: _Optional[str] = ..., crew: _Optional[str] = ...) -> None: ...

class CompletionRequested(_message.Message):
    __slots__ = ("actor", "work_order_id", "outcome", "outcomes", "at")
    class OutcomesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    WORK_ORDER_ID_FIELD_NUMBER: _ClassVar[int]
    OUTCOME_FIELD_NUMBER: _ClassVar[int]
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    actor: str
    work_order_id: str
    outcome: str
    outcomes: _containers.ScalarMap[str, str]
    at: _timestamp_pb2.Timestamp
    def __init__(self, actor: _Optional[str] = ..., work_order_id: _Optional[str] = ..., outcome: _Optional[str] = ..., outcomes: _Optional[_Mapping[str, str]] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class CancellationRequested(_message.Message):
    __slots__ = ("actor", "work_order_id")
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    WORK_ORDER_ID_FIELD_NUMBER: _ClassVar[int]
    actor: str
    work_order_id: str
    def __init__(self, actor: _Optional[str] = ..., work_order_id: _Optional[str] = ...) -> None: ...

class OrderChanged(_message.Message):
    __slots__ = ("work_order_id", "revision", "holds", "defect_ids", "cluster_id")
    class Hold(_message.Message):
        __slots__ = ("defect_id", "decision_id")
        DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
        DECISION_ID_FIELD_NUMBER: _ClassVar[int]
        defect_id: str
        decision_id: str
        def __init__(self, defect_id: _Optional[str] = ..., decision_id: _Optional[str] = ...) -> None: ...
    WORK_ORDER_ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    HOLDS_FIELD_NUMBER: _ClassVar[int]
    DEFECT_IDS_FIELD_NUMBER: _ClassVar[int]
    CLUSTER_ID_FIELD_NUMBER: _ClassVar[int]
    work_order_id: str
    revision: int
    holds: _containers.RepeatedCompositeFieldContainer[OrderChanged.Hold]
    defect_ids: _containers.RepeatedScalarFieldContainer[str]
    cluster_id: str
    def __init__(self, work_order_id: _Optional[str] = ..., revision: _Optional[int] = ..., holds: _Optional[_Iterable[_Union[OrderChanged.Hold, _Mapping]]] = ..., defect_ids: _Optional[_Iterable[str]] = ..., cluster_id: _Optional[str] = ...) -> None: ...
