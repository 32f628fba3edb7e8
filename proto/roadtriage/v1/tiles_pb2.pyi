from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Tile(_message.Message):
    __slots__ = ("layers",)
    class Value(_message.Message):
        __slots__ = ("text", "number")
        TEXT_FIELD_NUMBER: _ClassVar[int]
        NUMBER_FIELD_NUMBER: _ClassVar[int]
        text: str
        number: int
        def __init__(self, text: _Optional[str] = ..., number: _Optional[int] = ...) -> None: ...
    class Feature(_message.Message):
        __slots__ = ("tags", "type", "geometry")
        TAGS_FIELD_NUMBER: _ClassVar[int]
        TYPE_FIELD_NUMBER: _ClassVar[int]
        GEOMETRY_FIELD_NUMBER: _ClassVar[int]
        tags: _containers.RepeatedScalarFieldContainer[int]
        type: int
        geometry: _containers.RepeatedScalarFieldContainer[int]
        def __init__(self, tags: _Optional[_Iterable[int]] = ..., type: _Optional[int] = ..., geometry: _Optional[_Iterable[int]] = ...) -> None: ...
    class Layer(_message.Message):
        __slots__ = ("name", "features", "keys", "values", "extent", "version")
        NAME_FIELD_NUMBER: _ClassVar[int]
        FEATURES_FIELD_NUMBER: _ClassVar[int]
        KEYS_FIELD_NUMBER: _ClassVar[int]
        VALUES_FIELD_NUMBER: _ClassVar[int]
        EXTENT_FIELD_NUMBER: _ClassVar[int]
        VERSION_FIELD_NUMBER: _ClassVar[int]
        name: str
        features: _containers.RepeatedCompositeFieldContainer[Tile.Feature]
        keys: _containers.RepeatedScalarFieldContainer[str]
        values: _containers.RepeatedCompositeFieldContainer[Tile.Value]
        extent: int
        version: int
        def __init__(self, name: _Optional[str] = ..., features: _Optional[_Iterable[_Union[Tile.Feature, _Mapping]]] = ..., keys: _Optional[_Iterable[str]] = ..., values: _Optional[_Iterable[_Union[Tile.Value, _Mapping]]] = ..., extent: _Optional[int] = ..., version: _Optional[int] = ...) -> None: ...
    LAYERS_FIELD_NUMBER: _ClassVar[int]
    layers: _containers.RepeatedCompositeFieldContainer[Tile.Layer]
    def __init__(self, layers: _Optional[_Iterable[_Union[Tile.Layer, _Mapping]]] = ...) -> None: ...
