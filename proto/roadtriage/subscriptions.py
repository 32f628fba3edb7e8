"""Every kind of event, and the stages that subscribe to it. Each of them gets its own delivery and its own retries."""

from google.protobuf.message import Message

from roadtriage.v1 import decisions_pb2, events_pb2, pipeline_pb2, planning_pb2

DEFECT_EVENTS = (
    events_pb2.DefectOpened,
    events_pb2.DefectSighted,
    events_pb2.DefectChanged,
    events_pb2.DefectMerged,
    events_pb2.DefectSplit,
    events_pb2.DefectRepaired,
    events_pb2.DefectRecurred,
    events_pb2.DefectClosed,
)
PUBLIC_EVENTS = (*DEFECT_EVENTS, events_pb2.RankingChanged)

SUBSCRIBERS: dict[type[Message], tuple[str, ...]] = {
    pipeline_pb2.PhotoAccepted: ("segment",),
    **dict.fromkeys((pipeline_pb2.PreviewDue, pipeline_pb2.PreviewsDue, pipeline_pb2.RegionBlurred), ("preview",)),
    pipeline_pb2.RetentionDue: ("retention",),
    pipeline_pb2.CrewPhotosDue: ("crew-photos",),
    pipeline_pb2.RoadSegmented: ("detect",),
    pipeline_pb2.DamageDetected: ("register",),
    pipeline_pb2.ReportNoted: ("register",),
    pipeline_pb2.PhotoRegistered: ("match",),
    decisions_pb2.DecisionMade: ("decide",),
    pipeline_pb2.SightingsDecided: ("detect",),
    pipeline_pb2.ReportsUpdated: ("notify", "condition"),
    pipeline_pb2.ConditionsUpdated: (),
    **dict.fromkeys(DEFECT_EVENTS, ("prioritise",)),
    pipeline_pb2.RankingDue: ("prioritise",),
    planning_pb2.PolicySet: ("prioritise",),
    planning_pb2.LayerSet: ("layers",),
    planning_pb2.LayerChanged: ("geocode", "address", "prioritise", "condition"),
    pipeline_pb2.AddressesDue: ("address",),
    pipeline_pb2.AddressesUpdated: (),
    planning_pb2.DispatchRequested: ("dispatch",),
    planning_pb2.CompletionRequested: ("dispatch",),
    planning_pb2.CancellationRequested: ("dispatch",),
    planning_pb2.OrderChanged: ("prioritise", "notify"),
    events_pb2.RankingChanged: (),
    decisions_pb2.ActionTaken: (),
}
STAGES = sorted({stage for stages in SUBSCRIBERS.values() for stage in stages})

# Work on a whole city must not hold up a citizen's report, whoever asked for it.
ALWAYS_BACKGROUND = (pipeline_pb2.RankingDue, pipeline_pb2.AddressesDue, pipeline_pb2.PreviewsDue)
# The process that runs this stage also copies the public events to their stream on NATS.
RELAYING_STAGE = "prioritise"
