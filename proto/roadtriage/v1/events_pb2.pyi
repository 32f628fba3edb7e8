import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from roadtriage.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Defect(_message.Message):
    __slots__ = ("id", "damage_class", "position", "state", "confidence", "report_count", "first_reported_at", "recurrence_of", "street", "segment_id", "address", "district", "severity", "deadline_at")
    ID_FIELD_NUMBER: _ClassVar[int]
    DAMAGE_CLASS_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    REPORT_COUNT_FIELD_NUMBER: _ClassVar[int]
    FIRST_REPORTED_AT_FIELD_NUMBER: _ClassVar[int]
    RECURRENCE_OF_FIELD_NUMBER: _ClassVar[int]
    STREET_FIELD_NUMBER: _ClassVar[int]
    SEGMENT_ID_FIELD_NUMBER: _ClassVar[int]
    ADDRESS_FIELD_NUMBER: _ClassVar[int]
    DISTRICT_FIELD_NUMBER: _ClassVar[int]
    SEVERITY_FIELD_NUMBER: _ClassVar[int]
    DEADLINE_AT_FIELD_NUMBER: _ClassVar[int]
    id: str
    damage_class: str
    position: _common_pb2.Position
    state: str
    confidence: float
    report_count: int
    first_reported_at: _timestamp_pb2.Timestamp
    recurrence_of: str
    street: str
    segment_id: str
    address: str
    district: str
    severity: str
    deadline_at: _timestamp_pb2.Timestamp
    def __init__(self, id: _Optional[str] = ..., damage_class: _Optional[str] = ..., position: _Optional[_Union[_common_pb2.Position, _Mapping]] = ..., state: _Optional[str] = ..., confidence: _Optional[float] = ..., report_count: _Optional[int] = ..., first_reported_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., recurrence_of: _Optional[str] = ..., street: _Optional[str] = ..., segment_id: _Optional[str] = ..., address: _Optional[str] = ..., district: _Optional[str] = ..., severity: _Optional[str] = ..., deadline_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class DefectOpened(_message.Message):
    __slots__ = ("defect",)
    DEFECT_FIELD_NUMBER: _ClassVar[int]
    defect: Defect
    def __init__(self, defect: _Optional[_Union[Defect, _Mapping]] = ...) -> None: ...

class DefectSighted(_message.Message):
    __slots__ = ("defect", "report_ids")
    DEFECT_FIELD_NUMBER: _ClassVar[int]
    REPORT_IDS_FIELD_NUMBER: _ClassVar[int]
    defect: Defect
    report_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, defect: _Optional[_Union[Defect, _Mapping]] = ..., report_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class DefectChanged(_message.Message):
    __slots__ = ("defect",)
    DEFECT_FIELD_NUMBER: _ClassVar[int]
    defect: Defect
    def __init__(self, defect: _Optional[_Union[Defect, _Mapping]] = ...) -> None: ...

class DefectMerged(_message.Message):
    __slots__ = ("defect", "into_id")
    DEFECT_FIELD_NUMBER: _ClassVar[int]
    INTO_ID_FIELD_NUMBER: _ClassVar[int]
    defect: Defect
    into_id: str
    def __init__(self, defect: _Optional[_Union[Defect, _Mapping]] = ..., into_id: _Optional[str] = ...) -> None: ...

class DefectSplit(_message.Message):
    __slots__ = ("defect", "from_id")
    DEFECT_FIELD_NUMBER: _ClassVar[int]
    FROM_ID_FIELD_NUMBER: _ClassVar[int]
    defect: Defect
    from_id: str
    def __init__(self, defect: _Optional[_Union[Defect, _Mapping]] = ..., from_id: _Optional[str] = ...) -> None: ...

class DefectRepaired(_message.Message):
    __slots__ = ("defect", "repaired_at")
    DEFECT_FIELD_NUMBER: _ClassVar[int]
    REPAIRED_AT_FIELD_NUMBER: _ClassVar[int]
    defect: Defect
    repaired_at: _timestamp_pb2.Timestamp
    def __init__(self, defect: _Optional[_Union[Defect, _Mapping]] = ..., repaired_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class DefectRecurred(_message.Message):
    __slots__ = ("defect",)
    DEFECT_FIELD_NUMBER: _ClassVar[int]
    defect: Defect
    def __init__(self, defect: _Optional[_Union[Defect, _Mapping]] = ...) -> None: ...

class DefectClosed(_message.Message):
    __slots__ = ("defect",)
    DEFECT_FIELD_NUMBER: _ClassVar[int]
    defect: Defect
    def __init__(self, defect: _Optional[_Union[Defect, _Mapping]] = ...) -> None: ...

class ClusterScore(_message.Message):
    __slots__ = ("id", "priority", "centre", "defect_count", "name")
    ID_FIELD_NUMBER: _ClassVar[int]
    PRIORITY_FIELD_NUMBER: _ClassVar[int]
    CENTRE_FIELD_NUMBER: _ClassVar[int]
    DEFECT_COUNT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    id: str
    priority: float
    centre: _common_pb2.Position
    defect_count: int
    name: str
    def __init__(self, id: _Optional[str] = ..., priority: _Optional[float] = ..., centre: _Optional[_Union[_common_pb2.Position, _Mapping]] = ..., defect_count: _Optional[int] = ..., name: _Optional[str] = ...) -> None: ...

class RankingChanged(_message.Message):
    __slots__ = ("changed", "removed_ids")
    CHANGED_FIELD_NUMBER: _ClassVar[int]
    REMOVED_IDS_FIELD_NUMBER: _ClassVar[int]
    changed: _containers.RepeatedCompositeFieldContainer[ClusterScore]
    removed_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, changed: _Optional[_Iterable[_Union[ClusterScore, _Mapping]]] = ..., removed_ids: _Optional[_Iterable[str]] = ...) -> None: ...
