import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from roadtriage.v1 import common_pb2 as _common_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class DecisionMade(_message.Message):
    __slots__ = ("id", "actor", "at", "merge", "keep_apart", "split", "reclassify", "move", "close", "reopen", "rule", "label", "unlabel", "dismiss_sighting", "undo", "assess", "join")
    class Merge(_message.Message):
        __slots__ = ("defect_ids",)
        DEFECT_IDS_FIELD_NUMBER: _ClassVar[int]
        defect_ids: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, defect_ids: _Optional[_Iterable[str]] = ...) -> None: ...
    class KeepApart(_message.Message):
        __slots__ = ("defect_id", "other_id")
        DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
        OTHER_ID_FIELD_NUMBER: _ClassVar[int]
        defect_id: str
        other_id: str
        def __init__(self, defect_id: _Optional[str] = ..., other_id: _Optional[str] = ...) -> None: ...
    class Split(_message.Message):
        __slots__ = ("defect_id", "report_ids")
        DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
        REPORT_IDS_FIELD_NUMBER: _ClassVar[int]
        defect_id: str
        report_ids: _containers.RepeatedScalarFieldContainer[str]
        def __init__(self, defect_id: _Optional[str] = ..., report_ids: _Optional[_Iterable[str]] = ...) -> None: ...
    class Reclassify(_message.Message):
        __slots__ = ("defect_id", "damage_class")
        DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
        DAMAGE_CLASS_FIELD_NUMBER: _ClassVar[int]
        defect_id: str
        damage_class: str
        def __init__(self, defect_id: _Optional[str] = ..., damage_class: _Optional[str] = ...) -> None: ...
    class Move(_message.Message):
        __slots__ = ("defect_id", "position")
        DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
        POSITION_FIELD_NUMBER: _ClassVar[int]
        defect_id: str
        position: _common_pb2.Position
        def __init__(self, defect_id: _Optional[str] = ..., position: _Optional[_Union[_common_pb2.Position, _Mapping]] = ...) -> None: ...
    class Close(_message.Message):
        __slots__ = ("defect_id", "outcome", "at")
        DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
        OUTCOME_FIELD_NUMBER: _ClassVar[int]
        AT_FIELD_NUMBER: _ClassVar[int]
        defect_id: str
        outcome: str
        at: _timestamp_pb2.Timestamp
        def __init__(self, defect_id: _Optional[str] = ..., outcome: _Optional[str] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
    class Reopen(_message.Message):
        __slots__ = ("defect_id",)
        DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
        defect_id: str
        def __init__(self, defect_id: _Optional[str] = ...) -> None: ...
    class Rule(_message.Message):
        __slots__ = ("report_id", "ruling", "damage_class")
        REPORT_ID_FIELD_NUMBER: _ClassVar[int]
        RULING_FIELD_NUMBER: _ClassVar[int]
        DAMAGE_CLASS_FIELD_NUMBER: _ClassVar[int]
        report_id: str
        ruling: str
        damage_class: str
        def __init__(self, report_id: _Optional[str] = ..., ruling: _Optional[str] = ..., damage_class: _Optional[str] = ...) -> None: ...
    class DismissSighting(_message.Message):
        __slots__ = ("defect_id", "report_id")
        DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
        REPORT_ID_FIELD_NUMBER: _ClassVar[int]
        defect_id: str
        report_id: str
        def __init__(self, defect_id: _Optional[str] = ..., report_id: _Optional[str] = ...) -> None: ...
    class Undo(_message.Message):
        __slots__ = ("decision_id", "subject_id", "action")
        DECISION_ID_FIELD_NUMBER: _ClassVar[int]
        SUBJECT_ID_FIELD_NUMBER: _ClassVar[int]
        ACTION_FIELD_NUMBER: _ClassVar[int]
        decision_id: str
        subject_id: str
        action: str
        def __init__(self, decision_id: _Optional[str] = ..., subject_id: _Optional[str] = ..., action: _Optional[str] = ...) -> None: ...
    class Label(_message.Message):
        __slots__ = ("report_id", "boxes", "complete", "photo_key")
        class Box(_message.Message):
            __slots__ = ("index", "detection", "drawn", "reclassified")
            INDEX_FIELD_NUMBER: _ClassVar[int]
            DETECTION_FIELD_NUMBER: _ClassVar[int]
            DRAWN_FIELD_NUMBER: _ClassVar[int]
            RECLASSIFIED_FIELD_NUMBER: _ClassVar[int]
            index: int
            detection: _common_pb2.Detection
            drawn: bool
            reclassified: bool
            def __init__(self, index: _Optional[int] = ..., detection: _Optional[_Union[_common_pb2.Detection, _Mapping]] = ..., drawn: _Optional[bool] = ..., reclassified: _Optional[bool] = ...) -> None: ...
        REPORT_ID_FIELD_NUMBER: _ClassVar[int]
        BOXES_FIELD_NUMBER: _ClassVar[int]
        COMPLETE_FIELD_NUMBER: _ClassVar[int]
        PHOTO_KEY_FIELD_NUMBER: _ClassVar[int]
        report_id: str
        boxes: _containers.RepeatedCompositeFieldContainer[DecisionMade.Label.Box]
        complete: bool
        photo_key: str
        def __init__(self, report_id: _Optional[str] = ..., boxes: _Optional[_Iterable[_Union[DecisionMade.Label.Box, _Mapping]]] = ..., complete: _Optional[bool] = ..., photo_key: _Optional[str] = ...) -> None: ...
    class Unlabel(_message.Message):
        __slots__ = ("report_id",)
        REPORT_ID_FIELD_NUMBER: _ClassVar[int]
        report_id: str
        def __init__(self, report_id: _Optional[str] = ...) -> None: ...
    class Assess(_message.Message):
        __slots__ = ("defect_id", "severity", "deadline_at")
        DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
        SEVERITY_FIELD_NUMBER: _ClassVar[int]
        DEADLINE_AT_FIELD_NUMBER: _ClassVar[int]
        defect_id: str
        severity: str
        deadline_at: _timestamp_pb2.Timestamp
        def __init__(self, defect_id: _Optional[str] = ..., severity: _Optional[str] = ..., deadline_at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...
    class Join(_message.Message):
        __slots__ = ("defect_id", "report_id")
        DEFECT_ID_FIELD_NUMBER: _ClassVar[int]
        REPORT_ID_FIELD_NUMBER: _ClassVar[int]
        defect_id: str
        report_id: str
        def __init__(self, defect_id: _Optional[str] = ..., report_id: _Optional[str] = ...) -> None: ...
    ID_FIELD_NUMBER: _ClassVar[int]
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    AT_FIELD_NUMBER: _ClassVar[int]
    MERGE_FIELD_NUMBER: _ClassVar[int]
    KEEP_APART_FIELD_NUMBER: _ClassVar[int]
    SPLIT_FIELD_NUMBER: _ClassVar[int]
    RECLASSIFY_FIELD_NUMBER: _ClassVar[int]
    MOVE_FIELD_NUMBER: _ClassVar[int]
    CLOSE_FIELD_NUMBER: _ClassVar[int]
    REOPEN_FIELD_NUMBER: _ClassVar[int]
    RULE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    UNLABEL_FIELD_NUMBER: _ClassVar[int]
    DISMISS_SIGHTING_FIELD_NUMBER: _ClassVar[int]
    UNDO_FIELD_NUMBER: _ClassVar[int]
    ASSESS_FIELD_NUMBER: _ClassVar[int]
    JOIN_FIELD_NUMBER: _ClassVar[int]
    id: str
    actor: str
    at: _timestamp_pb2.Timestamp
    merge: DecisionMade.Merge
    keep_apart: DecisionMade.KeepApart
    split: DecisionMade.Split
    reclassify: DecisionMade.Reclassify
    move: DecisionMade.Move
    close: DecisionMade.Close
    reopen: DecisionMade.Reopen
    rule: DecisionMade.Rule
    label: DecisionMade.Label
    unlabel: DecisionMade.Unlabel
    dismiss_sighting: DecisionMade.DismissSighting
    undo: DecisionMade.Undo
    assess: DecisionMade.Assess
    join: DecisionMade.Join
    def __init__(self, id: _Optional[str] = ..., actor: _Optional[str] = ..., at: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., merge: _Optional[_Union[DecisionMade.Merge, _Mapping]] = ..., keep_apart: _Optional[_Union[DecisionMade.KeepApart, _Mapping]] = ..., split: _Optional[_Union[DecisionMade.Split, _Mapping]] = ..., reclassify: _Optional[_Union[DecisionMade.Reclassify, _Mapping]] = ..., move: _Optional[_Union[DecisionMade.Move, _Mapping]] = ..., close: _Optional[_Union[DecisionMade.Close, _Mapping]] = ..., reopen: _Optional[_Union[DecisionMade.Reopen, _Mapping]] = ..., rule: _Optional[_Union[DecisionMade.Rule, _Mapping]] = ..., label: _Optional[_Union[DecisionMade.Label, _Mapping]] = ..., unlabel: _Optional[_Union[DecisionMade.Unlabel, _Mapping]] = ..., dismiss_sighting: _Optional[_Union[DecisionMade.DismissSighting, _Mapping]] = ..., undo: _Optional[_Union[DecisionMade.Undo, _Mapping]] = ..., assess: _Optional[_Union[DecisionMade.Assess, _Mapping]] = ..., join: _Optional[_Union[DecisionMade.Join, _Mapping]] = ...) -> None: ...

class ActionTaken(_message.Message):
    __slots__ = ("actor", "action", "subject_id", "detail")
    ACTOR_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    SUBJECT_ID_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    actor: str
    action: str
    subject_id: str
    detail: str
    def __init__(self, actor: _Optional[str] = ..., action: _Optional[str] = ..., subject_id: _Optional[str] = ..., detail: _Optional[str] = ...) -> None: ...
