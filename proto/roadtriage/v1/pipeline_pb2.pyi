from roadtriage.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ReportRef(_message.Message):
    __slots__ = ("id", "number", "photo_key", "asset", "tile_share")
    ID_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    PHOTO_KEY_FIELD_NUMBER: _ClassVar[int]
    ASSET_FIELD_NUMBER: _ClassVar[int]
    TILE_SHARE_FIELD_NUMBER: _ClassVar[int]
    id: str
    number: int
    photo_key: str
    asset: str
    tile_share: float
    def __init__(self, id: _Optional[str] = ..., number: _Optional[int] = ..., photo_key: _Optional[str] = ..., asset: _Optional[str] = ..., tile_share: _Optional[float] = ...) -> None: ...

class PhotoAccepted(_message.Message):
    __slots__ = ("report",)
    REPORT_FIELD_NUMBER: _ClassVar[int]
    report: ReportRef
    def __init__(self, report: _Optional[_Union[ReportRef, _Mapping]] = ...) -> None: ...

class ReportNoted(_message.Message):
    __slots__ = ("report",)
    REPORT_FIELD_NUMBER: _ClassVar[int]
    report: ReportRef
    def __init__(self, report: _Optional[_Union[ReportRef, _Mapping]] = ...) -> None: ...

class RoadSegmented(_message.Message):
    __slots__ = ("report", "road_fraction", "model", "road_box_xyxy")
    REPORT_FIELD_NUMBER: _ClassVar[int]
    ROAD_FRACTION_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    ROAD_BOX_XYXY_FIELD_NUMBER: _ClassVar[int]
    report: ReportRef
    road_fraction: float
    model: str
    road_box_xyxy: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, report: _Optional[_Union[ReportRef, _Mapping]] = ..., road_fraction: _Optional[float] = ..., model: _Optional[str] = ..., road_box_xyxy: _Optional[_Iterable[float]] = ...) -> None: ...

class DamageDetected(_message.Message):
    __slots__ = ("report", "detections", "model")
    REPORT_FIELD_NUMBER: _ClassVar[int]
    DETECTIONS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    report: ReportRef
    detections: _containers.RepeatedCompositeFieldContainer[_common_pb2.Detection]
    model: str
    def __init__(self, report: _Optional[_Union[ReportRef, _Mapping]] = ..., detections: _Optional[_Iterable[_Union[_common_pb2.Detection, _Mapping]]] = ..., model: _Optional[str] = ...) -> None: ...

class PhotoRegistered(_message.Message):
    __slots__ = ("report",)
    REPORT_FIELD_NUMBER: _ClassVar[int]
    report: ReportRef
    def __init__(self, report: _Optional[_Union[ReportRef, _Mapping]] = ...) -> None: ...

class RankingDue(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class ReportsUpdated(_message.Message):
    __slots__ = ("numbers",)
    NUMBERS_FIELD_NUMBER: _ClassVar[int]
    numbers: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, numbers: _Optional[_Iterable[int]] = ...) -> None: ...

class ConditionsUpdated(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class SightingsDecided(_message.Message):
    __slots__ = ("held", "freed")
    HELD_FIELD_NUMBER: _ClassVar[int]
    FREED_FIELD_NUMBER: _ClassVar[int]
    held: _containers.RepeatedScalarFieldContainer[int]
    freed: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, held: _Optional[_Iterable[int]] = ..., freed: _Optional[_Iterable[int]] = ...) -> None: ...

class AddressesDue(_message.Message):
    __slots__ = ("after_defect_id",)
    AFTER_DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
    after_defect_id: str
    def __init__(self, after_defect_id: _Optional[str] = ...) -> None: ...

class AddressesUpdated(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class PreviewDue(_message.Message):
    __slots__ = ("photo_key", "unblur")
    PHOTO_KEY_FIELD_NUMBER: _ClassVar[int]
    UNBLUR_FIELD_NUMBER: _ClassVar[int]
    photo_key: str
    unblur: bool
    def __init__(self, photo_key: _Optional[str] = ..., unblur: _Optional[bool] = ...) -> None: ...

class PreviewsDue(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class RegionBlurred(_message.Message):
    __slots__ = ("photo_key", "box_xyxy")
    PHOTO_KEY_FIELD_NUMBER: _ClassVar[int]
    BOX_XYXY_FIELD_NUMBER: _ClassVar[int]
    photo_key: str
    box_xyxy: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, photo_key: _Optional[str] = ..., box_xyxy: _Optional[_Iterable[float]] = ...) -> None: ...

class RetentionDue(_message.Message):
    __slots__ = ("originals", "previews", "contacts")
    ORIGINALS_FIELD_NUMBER: _ClassVar[int]
    PREVIEWS_FIELD_NUMBER: _ClassVar[int]
    CONTACTS_FIELD_NUMBER: _ClassVar[int]
    originals: _containers.RepeatedScalarFieldContainer[int]
    previews: _containers.RepeatedScalarFieldContainer[int]
    contacts: _containers.RepeatedScalarFieldContainer[int]
    def __init__(self, originals: _Optional[_Iterable[int]] = ..., previews: _Optional[_Iterable[int]] = ..., contacts: _Optional[_Iterable[int]] = ...) -> None: ...

class CrewPhotosDue(_message.Message):
    __slots__ = ("photo_keys", "expired")
    PHOTO_KEYS_FIELD_NUMBER: _ClassVar[int]
    EXPIRED_FIELD_NUMBER: _ClassVar[int]
    photo_keys: _containers.RepeatedScalarFieldContainer[str]
    expired: bool
    def __init__(self, photo_keys: _Optional[_Iterable[str]] = ..., expired: _Optional[bool] = ...) -> None: ...
