// The live map, with a list, a cluster or a defect beside it.
import { boundsOf, MapFrame } from "../map/frame.js";
import { homeBounds, RankedLayers } from "../map/ranked.js";
import { call, path, query } from "../shared/api.js";
import { ClusterDetail, ClusterRow, DefectRow } from "../shared/ranking.js";
import { link } from "../shared/route.js";
import { html, useMemo, useRef, useState } from "../shared/view.js";
import { Back, Empty, Facts, Heading, Tabs } from "../shared/widgets.js";
import { day, number } from "../shared/words.js";
import { DefectPanel } from "./defect.js";
import { Filters, filters, filtersSet, filterQueryNow } from "./filters.js";
import { Listing, rows, Waiting } from "./listing.js";
import { may, useLive } from "./live.js";
import { SendCrew } from "./orders.js";
import { boundsOfPlace, PlacePanel } from "./search.js";
import { selection, SelectionPanel, toggle } from "./selection.js";

const LISTS = { clusters: "Clusters", defects: "Defects", lone: "Lone potholes", overdue: "Overdue" };

const asCluster = ([id, rank, priority, lat, lon, defect_count]) => ({ id, rank, priority, lat, lon, defect_count });
const asDefect = ([id, damage_class, , verified, lat, lon]) => ({ id, damage_class, verified, lat, lon });

const detailLoader = (filterQuery) => async (view) => {
  const { defects, outlines, truncated } = await call("GET", `map/view?view=${view}&${filterQuery}`);
  return {
    defects: defects.map(asDefect),
    outlines: Object.entries(outlines).map(([id, ring]) => ({ id, ring })),
    truncated,
  };
};

const Nothing = () =>
  filtersSet(filters.get())
    ? html`<${Empty} icon="filter" title="Nothing passes the filters" />`
    : html`<${Empty} icon="upload" title="Nothing is waiting for a crew">
        Drop a folder of photos or a 311 CSV on this page, or share the <a href="/report">citizen's form</a>.
      <//>`;

function List({ name, filterQuery, highest }) {
  if (name === "clusters" || name === "defects") {
    const row = (item) =>
      name === "clusters"
        ? html`<${ClusterRow} cluster=${item} highest=${highest} />`
        : html`<${DefectRow} defect=${item} />`;
    return html`<${Listing} where="${name}?${filterQuery}" empty=${html`<${Nothing} />`}>${rows(row)}<//>`;
  }
  const [where, about] =
    name === "lone"
      ? ["lone-potholes", "Potholes in a cluster of one or two, which a sum can hide."]
      : ["overdue", "Open defects past the policy's deadline."];
  const note = (defect) =>
    `${defect.due_at ? `Due ${day(defect.due_at)}` : "No deadline"}${defect.work_order_id ? " · crew sent" : ""}`;
  return html`<p class="hint">${about} The longest waiting come first.</p>
    <${Listing} where="lists/${where}?${filterQuery}" empty=${html`<${Empty} title="There are none" />`}>
      ${rows((defect) => html`<${DefectRow} defect=${defect} note=${note(defect)} />`)}
    <//>`;
}

function Lists({ kind, totals, clusters, filterQuery, view }) {
  const closed = filters.get().state !== "open"; // Only open defects are in clusters.
  const name = kind in LISTS && !(closed && kind === "clusters") ? kind : closed ? "defects" : "clusters";
  const unranked = totals && totals.defect_count - clusters.reduce((sum, cluster) => sum + cluster.defect_count, 0);
  const figures = !totals
    ? { Clusters: "…", Defects: "…", "Total priority": "…" }
    : closed
      ? { Defects: number(totals.defect_count) }
      : {
          Clusters: number(clusters.length),
          Defects: number(totals.defect_count),
          "Not ranked": unranked > 0 && number(unranked),
          "Total priority": number(totals.priority, 1),
        };
  return html`<div class="detail">
      <div class="spread"><${Heading}>Where to send crews<//>
        ${may("operate") && html`<a href=${link("select")}>Choose defects</a>`}</div>
      <${Facts} look="figures" items=${figures} />
      <${Filters} view=${view} />
    </div>
    <${Tabs} name="Lists"
      tabs=${Object.entries(LISTS).map(([each, text]) => ({ href: link(each), text, current: each === name }))} />
    <${List} key=${name} name=${name} filterQuery=${filterQuery} highest=${clusters?.[0]?.priority ?? Infinity} />`;
}

export function MapView({ route }) {
  const [kind, named] = route;
  const place = kind === "place" && boundsOfPlace(named);
  const selected = selection.use();
  const selecting = kind === "select" && may("operate");
  const [inView, setInView] = useState("");
  const id = kind === "clusters" || kind === "defects" ? named : undefined;
  const filterQuery = filterQueryNow();
  const view = useRef();
  const overview = useLive(`map?${filterQuery}`);
  const shown = overview.data ?? overview.earlier;
  const clusters = useMemo(() => shown?.clusters.map(asCluster), [shown]);
  const loadDetail = useMemo(() => detailLoader(filterQuery), [filterQuery]);
  const chosen = useLive(id && path`${kind}/${id}`);
  const [cluster, defect] = kind === "clusters" ? [chosen.data] : [undefined, chosen.data];

  // The map moves when the operator chooses something, and never because the data changed.
  const { bbox, district } = filters.get();
  const bounds = useMemo(() => {
    if (place) return place;
    if (selecting) return null;
    if (id) return boundsOf(cluster?.defects ?? (defect ? [defect] : []));
    return bbox ? bbox.split(",").map(Number) : homeBounds(clusters ?? []);
  }, [named, selecting, chosen.data?.id, bbox, overview.data && district, !clusters?.length]);

  return html`<main class="workspace">
    <div class="panel" key=${id}>
      ${place && html`<${PlacePanel} route=${route} />`}
      ${selecting && html`<${SelectionPanel} filterQuery=${query({ ...filters.get(), state: "open", bbox: inView })} />`}
      ${!id && !place && !selecting && html`<${Lists} kind=${kind} totals=${shown} clusters=${clusters} filterQuery=${filterQuery} view=${view} />`}
      ${
        cluster &&
        html`<${ClusterDetail} cluster=${cluster} defects=${cluster.defects}>
        ${may("operate") && html`<${SendCrew} cluster=${cluster} />`}
      <//>`
      }
      ${defect && html`<${DefectPanel} defect=${defect} />`}
      ${id && !chosen.data && html`<div class="detail"><${Back} href=${link("clusters")}>
        Ranked clusters<//></div><${Waiting} error=${chosen.error} />`}
    </div>
    <${MapFrame} name="Map of ranked clusters" bounds=${bounds}>
      ${(map) =>
        clusters &&
        html`<${RankedLayers} map=${map} clusters=${clusters} loadDetail=${loadDetail}
        clusterId=${cluster?.id ?? defect?.cluster_id} defect=${defect} selected=${selecting && selected} onSelect=${toggle}
        onView=${(seen) => setInView(String((view.current = seen)))} />`}
    <//>
  </main>`;
}
