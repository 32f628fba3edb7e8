"""An event as a line of the history."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from roadtriage.v1 import events_pb2 as public
from roadtriage.v1.decisions_pb2 import ActionTaken, DecisionMade
from roadtriage_core.bus.events import Event

RETENTION, RETENTION_APPLIED = "(retention policy)", "retention_applied"
RESIDENT = "(resident)"


class Entry(BaseModel):
    sequence: int
    at: datetime
    actor: str | None = Field(description="Null for what followed by itself.")
    action: str
    subject_id: str
    detail: str
    decision_id: str | None = Field(None, description="For a decision, by which it can be undone.")
    undone: bool = False

    def in_words(self) -> str:
        what = f"{self.action.replace('_', ' ')} {self.detail.replace('_', ' ')}".strip()
        return f"{self.actor}: {what}" if self.actor else what


def entry(event: Event) -> Entry:
    action, detail = _describe(event.message)
    actor = getattr(event.message, "actor", None)
    decision_id = event.message.id if isinstance(event.message, DecisionMade) and action != "undo" else None
    return Entry(
        sequence=event.sequence,
        at=event.at,
        actor=actor,
        action=action,
        subject_id=event.subject,
        detail=detail,
        decision_id=decision_id,
    )


def _describe(message: Any) -> tuple[str, str]:
    match message:
        case ActionTaken():
            return message.action, message.detail
        case DecisionMade():
            return str(message.WhichOneof("decision")), _decided(message)
        case public.DefectMerged():
            return "merged", f"into {message.into_id}"
        case public.DefectSplit():
            return "split_off", f"from {message.from_id}"
        case public.DefectSighted():
            return "sighted", f"in {', '.join(message.report_ids)}"
        case public.DefectRecurred():
            return "recurred", f"after the repair of {message.defect.recurrence_of}"
        case public.DefectClosed():
            return "closed", message.defect.state
    return message.DESCRIPTOR.name.removeprefix("Defect").lower(), ""


def _decided(decision: DecisionMade) -> str:
    position, close, boxes = decision.move.position, decision.close, len(decision.label.boxes)
    return {
        "merge": f"with {', '.join(decision.merge.defect_ids[1:])}",
        "keep_apart": f"from {decision.keep_apart.other_id}",
        "split": ", ".join(decision.split.report_ids),
        "reclassify": decision.reclassify.damage_class,
        "move": f"to {position.lat:.6f}, {position.lon:.6f}",
        "close": close.outcome + (f" on {close.at.ToJsonString()}" if close.HasField("at") else ""),
        "rule": f"{decision.rule.ruling} {decision.rule.damage_class}".strip(),
        "dismiss_sighting": f"in {decision.dismiss_sighting.report_id}",
        "assess": decision.assess.severity or "no severity",
        "join": f"report {decision.join.report_id} is this one",
        "undo": decision.undo.action,
        "label": f"{boxes} box{'' if boxes == 1 else 'es'}" + (", fully labelled" if decision.label.complete else ""),
    }.get(str(decision.WhichOneof("decision")), "")
