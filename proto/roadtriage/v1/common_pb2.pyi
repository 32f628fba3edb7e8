from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable
from typing import ClassVar as _ClassVar, Optional as _Optional

DESCRIPTOR: _descriptor.FileDescriptor

class Position(_message.Message):
    __slots__ = ("lat", "lon")
    LAT_FIELD_NUMBER: _ClassVar[int]
    LON_FIELD_NUMBER: _ClassVar[int]
    lat: float
    lon: float
    def __init__(self, lat: _Optional[float] = ..., lon: _Optional[float] = ...) -> None: ...

class Detection(_message.Message):
    __slots__ = ("damage_class", "confidence", "box_xyxy")
    DAMAGE_CLASS_FIELD_NUMBER: _ClassVar[int]
    CONFIDENCE_FIELD_NUMBER: _ClassVar[int]
    BOX_XYXY_FIELD_NUMBER: _ClassVar[int]
    damage_class: str
    confidence: float
    box_xyxy: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, damage_class: _Optional[str] = ..., confidence: _Optional[float] = ..., box_xyxy: _Optional[_Iterable[float]] = ...) -> None: ...
