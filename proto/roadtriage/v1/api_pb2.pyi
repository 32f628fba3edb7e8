import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from roadtriage.v1 import common_pb2 as _common_pb2
from roadtriage.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SubmitReportRequest(_message.Message):
    __slots__ = ("idempotency_key", "photo", "position", "accuracy_m", "taken_at", "asset", "damage_class", "description", "address", "name", "email", "phone")
    IDEMPOTENCY_KEY_FIELD_NUMBER: _ClassVar[int]
    PHOTO_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    ACCURACY_M_FIELD_NUMBER: _ClassVar[int]
    TAKEN_AT_FIELD_NUMBER: _ClassVar[int]
    ASSET_FIELD_NUMBER: _ClassVar[int]
    DAMAGE_CLASS_FIELD_NUMBER: _ClassVar[int]
    DESCRIPTION_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    EMAIL_FIELD_NUMBER: _ClassVar[int]
    PHONE_FIELD_NUMBER: _ClassVar[int]
    idempotency_key: str
    photo: bytes
    position: _common_pb2.Position
    accuracy_m: float
    taken_at: _timestamp_pb2.Timestamp
    asset: str
    damage_class: str
    description: str
    address: str
    name: str
    email: str
    phone: str
    def __init__(self, idempotency_key: _Optional[str] = ..., photo: _Optional[bytes] = ..., position: _Optional[_Union[_common_pb2.Position, _Mapping]] = ..., accuracy_m: _Optional[float] = ..., taken_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., asset: _Optional[str] = ..., damage_class: _Optional[str] = ..., description: _Optional[str] = ..., address: _Optional[str] = ..., name: _Optional[str] = ..., email: _Optional[str] = ..., phone: _Optional[str] = ...) -> None: ...

class SubmitReportResponse(_message.Message):
    __slots__ = ("id", "repeat")
    ID_FIELD_NUMBER: _ClassVar[int]
    REPEAT_FIELD_NUMBER: _ClassVar[int]
    id: str
    repeat: bool
    def __init__(self, id: _Optional[str] = ..., repeat: _Optional[bool] = ...) -> None: ...

class GetReportRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetReportResponse(_message.Message):
    __slots__ = ("id", "status", "stage", "message", "position", "received_at", "detections", "defects")
    ID_FIELD_NUMBER: _ClassVar[int]
    STATUS_FIELD_NUMBER: _ClassVar[int]
    STAGE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    RECEIVED_AT_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    DEFECTS_FIELD_NUMBER: _ClassVar[int]
    id: str
    status: str
    stage: str
    message: str
    position: _common_pb2.Position
    received_at: _timestamp_pb2.Timestamp
    detections: _containers.RepeatedCompositeFieldContainer[_common_pb2.Detection]
    defects: _containers.RepeatedCompositeFieldContainer[_events_pb2.Defect]
    def __init__(self, id: _Optional[str] = ..., status: _Optional[str] = ..., stage: _Optional[str] = ..., message: _Optional[str] = ..., position: _Optional[_Union[_common_pb2.Position, _Mapping]] = ..., received_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., detections: _Optional[_Iterable[_Union[_common_pb2.Detection, _Mapping]]] = ..., defects: _Optional[_Iterable[_Union[_events_pb2.Defect, _Mapping]]] = ...) -> None: ...

class ListClustersRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class RankedCluster(_message.Message):
    __slots__ = ("rank", "cluster", "defect_ids")
    RANK_FIELD_NUMBER: _ClassVar[int]
    CLUSTER_FIELD_NUMBER: _ClassVar[int]
    DEFECT_IDS_FIELD_NUMBER: _ClassVar[int]
    rank: int
    cluster: _events_pb2.ClusterScore
    defect_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, rank: _Optional[int] = ..., cluster: _Optional[_Union[_events_pb2.ClusterScore, _Mapping]] = ..., defect_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class ListClustersResponse(_message.Message):
    __slots__ = ("clusters", "next_page_token", "cursor")
    CLUSTERS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    clusters: _containers.RepeatedCompositeFieldContainer[RankedCluster]
    next_page_token: str
    cursor: int
    def __init__(self, clusters: _Optional[_Iterable[_Union[RankedCluster, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., cursor: _Optional[int] = ...) -> None: ...

class GetDefectRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class GetDefectResponse(_message.Message):
    __slots__ = ("defect", "cluster_id", "report_ids")
    DEFECT_FIELD_NUMBER: _ClassVar[int]
    CLUSTER_ID_FIELD_NUMBER: _ClassVar[int]
    REPORT_IDS_FIELD_NUMBER: _ClassVar[int]
    defect: _events_pb2.Defect
    cluster_id: str
    report_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, defect: _Optional[_Union[_events_pb2.Defect, _Mapping]] = ..., cluster_id: _Optional[str] = ..., report_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class StreamDefectEventsRequest(_message.Message):
    __slots__ = ("cursor",)
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    cursor: int
    def __init__(self, cursor: _Optional[int] = ...) -> None: ...

class StreamDefectEventsResponse(_message.Message):
    __slots__ = ("cursor", "at", "opened", "sighted", "changed", "merged", "split", "repaired", "recurred", "closed")
    CURSOR_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    OPENED_FIELD_NUMBER: _ClassVar[int]
    SIGHTED_FIELD_NUMBER: _ClassVar[int]
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    MERGED_FIELD_NUMBER: _ClassVar[int]
    SPLIT_FIELD_NUMBER: _ClassVar[int]
    REPAIRED_FIELD_NUMBER: _ClassVar[int]
    RECURRED_FIELD_NUMBER: _ClassVar[int]
    CLOSED_FIELD_NUMBER: _ClassVar[int]
    cursor: int
    at: _timestamp_pb2.Timestamp
    opened: _events_pb2.DefectOpened
    sighted: _events_pb2.DefectSighted
    changed: _events_pb2.DefectChanged
    merged: _events_pb2.DefectMerged
    split: _events_pb2.DefectSplit
    repaired: _events_pb2.DefectRepaired
    recurred: _events_pb2.DefectRecurred
    closed: _events_pb2.DefectClosed
    def __init__(self, cursor: _Optional[int] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., opened: _Optional[_Union[_events_pb2.DefectOpened, _Mapping]] = ..., sighted: _Optional[_Union[_events_pb2.DefectSighted, _Mapping]] = ..., changed: _Optional[_Union[_events_pb2.DefectChanged, _Mapping]] = ..., merged: _Optional[_Union[_events_pb2.DefectMerged, _Mapping]] = ..., split: _Optional[_Union[_events_pb2.DefectSplit, _Mapping]] = ..., repaired: _Optional[_Union[_events_pb2.DefectRepaired, _Mapping]] = ..., recurred: _Optional[_Union[_events_pb2.DefectRecurred, _Mapping]] = ..., closed: _Optional[_Union[_events_pb2.DefectClosed, _Mapping]] = ...) -> None: ...
