// What the pages read of the REST API's answers. /openapi.json describes them in full.
type Children = import("preact").ComponentChildren;
type MapLibre = import("maplibre-gl").Map;
type Refusal = Error & { status?: number; field?: string };
type Loaded<Data> = { data?: Data; earlier?: Data; error?: Refusal };
type Changed = { currentTarget: HTMLInputElement };
type Position = { lat: number; lon: number };
type Place = Position & { label: string; precision: string; accuracy_m: number; district: string | null };
type SearchResult = Position & { kind: string; id: string; label: string; detail: string | null; accuracy_m: number };
type Entry = { sequence: number; at: string; actor: string | null; action: string; detail: string };
type Configuration = { name: string | null; set_up: boolean; area_follows_layers: boolean; timezone_chosen: boolean };
type Located = Position & { damage_class: string; address: string | null; severity: string | null };

interface PhotoReport {
  id: string;
  photo_url: string;
  has_original: boolean;
  width: number;
  height: number;
  description: string | null;
  reported_at: string | null;
  received_at: string;
  status: string;
}

interface Defect extends Located {
  id: string;
  state: string;
  version: number;
  first_reported_at: string;
  closed_at: string | null;
  work_order_id: string | null;
}

interface Reading {
  feature_count: number;
  skipped_count: number;
  roles: string[];
  fields: Record<string, string>;
  examples: Record<string, string>;
  headings: string[];
}
type Layer = Reading & { kind: string; name: string; uploaded_at: string; uploaded_by: string };

interface Crew {
  name: string;
  depot_lat: number;
  depot_lon: number;
  starts_at: string;
  hours: number;
  weekdays: string[];
  minutes: Record<string, number>;
  speed_kmh: number;
  members: string[];
}

interface Stop extends Located {
  position: number;
  defect_id: string;
  current_id: string;
  current_state: string;
  outcome: string | null;
  reported_outcome: string | null;
  done_at: string | null;
  done_by: string | null;
  material: string | null;
  photo_key: string | null;
  has_crew_photo: boolean;
  request_ids: string[];
}
type WorkOrder = { id: string; state: string; crew: string; planned_for: string | null; stops: Stop[] };
type CrewDay = { crews: string[]; orders: WorkOrder[] };

type PlannedStop = Located & { defect_id: string; score: number; late: boolean; done_at?: string; reason?: string };
interface PlannedRoute {
  crew: string;
  day: string;
  depot_lat: number;
  depot_lon: number;
  stops: PlannedStop[];
  distance_m: number;
  hours: number;
  hours_available: number;
}
interface Plan {
  routes: PlannedRoute[];
  priority: number;
  deadlines_missed: number;
  left_out_count: number;
  left_out: PlannedStop[];
  busy: [string, string][];
  along_streets: boolean;
}

interface SegmentFeature {
  id: string;
  geometry: { coordinates: number[][] };
  properties: { street: string | null; condition: number | null; earlier_condition?: number | null; change?: string };
}
type Project = Record<"street" | "district" | "treatment", string> & {
  length_m: number;
  cost: number;
  segment_ids: string[];
};
interface Programme {
  spent: number;
  cost_of_all: number;
  projects: Project[];
  districts: { district: string | null; cost: number; share: number }[];
}
