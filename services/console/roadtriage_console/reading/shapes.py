"""Reports, defects and clusters as REST gives them."""

from datetime import datetime

from pydantic import AliasChoices, BaseModel, Field

from roadtriage_contracts import defect
from roadtriage_contracts.status import Ruling, Status
from roadtriage_core.damage import Asset, Damage


class Detection(BaseModel):
    damage_class: Damage = Field(validation_alias=AliasChoices("damage_class", "class"))
    confidence: float
    box_xyxy: tuple[float, float, float, float] = Field(description="In pixels of the upright, full-size photo.")
    drawn: bool = Field(description="A person drew or changed the box. Its confidence is then 1.")
    defect_id: str | None
    lat: float | None = Field(None, description="Where a survey could place and measure it.")
    lon: float | None = None
    length_m: float | None = None
    area_m2: float | None = None


class Report(BaseModel):
    id: str
    version: int = Field(description="A ruling that names it is refused if the report has changed since.")
    source: str
    request_state: str | None = Field(description="For an imported row: `open`, or how its system closed it.")
    asset: Asset
    status: Status
    reason: str | None
    note: str | None = None
    ruling: Ruling | None = Field(description="What a person decided about it.")
    fully_labelled: bool = Field(description="A person has said that its boxes are all the damage in the photo.")
    claimed_class: Damage | None
    description: str | None = Field(description="The reporter's own words.")
    lat: float | None
    lon: float | None
    accuracy_m: float | None
    geocoded: str | None = Field(description="If the position was found from an address, how precisely.")
    taken_at: datetime | None
    reported_at: datetime | None = Field(description="For an imported row, when its own system was told.")
    received_at: datetime
    photo_url: str | None
    has_original: bool = Field(description="The retention policy may keep a preview for longer than its original.")
    mask_url: str | None
    width: int | None
    height: int | None
    road_fraction: float | None
    detections: list[Detection]
    place_id: str | None
    duplicate_of: str | None
    defect_ids: list[str]
    models: list[str]


class Term(BaseModel):
    name: str
    count: int = Field(description="The defects that add to it.")
    value: float


class Defect(defect.Defect):
    version: int = Field(description="A decision that names it is refused if the defect has changed since.")
    work_order_id: str | None = Field(description="The order that holds it, or that closed it.")


class Cluster(BaseModel, from_attributes=True):
    id: str
    name: str | None = Field(description="The streets that most of its defects are on.")
    rank: int = Field(description="Among all clusters, whatever the filters. 1 is the most urgent.")
    priority: float
    terms: list[Term] = Field(description="What the priority is the sum of.")
    lat: float
    lon: float
    defect_count: int = Field(description="Those that pass the filters.")
    whole_defect_count: int = Field(description="All of them, which its priority is the sum over.")
