"""The names of streams, subjects and consumers, and an event as a NATS message."""

import string
from datetime import datetime
from urllib.parse import quote

from google.protobuf.message import DecodeError
from nats.aio.msg import Msg
from nats.js import api

from roadtriage.subscriptions import SUBSCRIBERS
from roadtriage_core.bus import Lane, cloudevents, lane_name
from roadtriage_core.bus.events import TYPES, Event
from roadtriage_core.settings.scale import ScaleSettings

WORK, PUBLIC, DEAD = "ROADTRIAGE_WORK", "ROADTRIAGE_EVENTS", "ROADTRIAGE_DEAD"
UNDECODABLE_SUBJECT = "roadtriage.dead.undecodable"
ERROR_HEADER, SPARE_HEADER = "Roadtriage-Error", "Roadtriage-Spare"
MAX_PUBLIC_EVENTS = 10_000_000
MAX_DEAD_LETTERS = 100_000
MAX_UNACKNOWLEDGED = 5000
MAX_HEADER_CHARACTERS = 1000
_UNESCAPED = string.punctuation.replace('"', "").replace("%", "")  # As CloudEvents' NATS binding has it.


def streams(settings: ScaleSettings) -> list[api.StreamConfig]:
    def stream(name: str, subject: str, retention: api.RetentionPolicy, max_count: int) -> api.StreamConfig:
        return api.StreamConfig(
            name=name,
            subjects=[subject],
            retention=retention,
            max_msgs=max_count,
            num_replicas=settings.nats_replicas,
            # Long enough to merge two replicas' sweeps, and no longer, since it would swallow a needed repeat.
            duplicate_window=settings.ack_wait_s,
        )

    return [
        stream(WORK, "roadtriage.work.>", api.RetentionPolicy.WORK_QUEUE, -1),
        stream(PUBLIC, "roadtriage.events.>", api.RetentionPolicy.LIMITS, MAX_PUBLIC_EVENTS),
        stream(DEAD, "roadtriage.dead.>", api.RetentionPolicy.LIMITS, MAX_DEAD_LETTERS),
    ]


def consumer(lane: Lane, settings: ScaleSettings) -> api.ConsumerConfig:
    """It never gives up on a message: tries are counted in the database, where an outage does not count."""
    return api.ConsumerConfig(
        durable_name=consumer_name(lane),
        filter_subject=work_subject(lane.stage, lane.background),
        ack_policy=api.AckPolicy.EXPLICIT,
        ack_wait=settings.ack_wait_s,
        max_deliver=-1,
        max_ack_pending=MAX_UNACKNOWLEDGED,
    )


def consumer_name(lane: Lane) -> str:
    return f"{lane.stage}-{lane_name(lane.background)}"


def work_subject(stage: str | None, background: bool) -> str:
    return f"roadtriage.work.{stage}.{lane_name(background)}"


def public_subject(event: Event) -> str:
    """`roadtriage.events.v1.DefectOpened`, say."""
    return event.type.replace("roadtriage.", "roadtriage.events.", 1)


def dead_subject(event: Event) -> str:
    return f"roadtriage.dead.{event.stage}.{event.sequence}"


def escape(text: str) -> str:
    return quote(text[:MAX_HEADER_CHARACTERS], safe=_UNESCAPED)


def headers(event: Event) -> dict[str, str]:
    attributes = cloudevents.attributes(event) | {"datacontenttype": "application/protobuf"}
    return {f"ce-{name}": escape(value) for name, value in attributes.items()}


def decode(message: Msg, lane: Lane) -> Event:
    """Raises ValueError for anything but an event of this lane's stage."""
    found = message.headers or {}
    try:
        body = TYPES[found["ce-type"]].FromString(message.data)
        at, again = datetime.fromisoformat(found["ce-time"]), message.metadata.num_delivered > 1
        event = Event(int(found["ce-sequence"]), at, body, lane.background, lane.stage, again)
    except (KeyError, DecodeError) as error:
        raise ValueError(f"It is not an event: {error!r}") from error
    if lane.stage not in SUBSCRIBERS[type(body)] or not 0 < event.sequence < 2**63:
        raise ValueError(f"{event.type} number {event.sequence} is not for the stage {lane.stage}.")
    return event
