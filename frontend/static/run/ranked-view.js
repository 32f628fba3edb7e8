// The map with the ranked list, a cluster or a defect beside it.
import { boundsOf, MapFrame } from "../map/frame.js";
import { homeBounds, RankedLayers, within } from "../map/ranked.js";
import { ClusterDetail, ClusterRow, DefectRow } from "../shared/ranking.js";
import { DefectDetail } from "../shared/reports.js";
import { link } from "../shared/route.js";
import { html } from "../shared/view.js";
import { Empty, Facts, Heading, Paged, Tabs } from "../shared/widgets.js";
import { number } from "../shared/words.js";
import { clusterById, clusters, defectById, defects, lonePotholes, reports } from "./results.js";

async function loadDetail(view) {
  const seen = defects.filter((defect) => within(view, defect));
  return { defects: seen, outlines: [...new Set(seen.map((defect) => clusterById.get(defect.cluster_id)))].filter(Boolean) };
}

const Lists = ({ lone }) =>
  html`<div class="detail">
      <${Heading}>Where to send crews<//>
      <${Facts} look="figures"
        items=${{ Reports: number(reports.length), Defects: number(defects.length), Clusters: number(clusters.length) }} />
    </div>
    <${Tabs} name="Lists" tabs=${[
      { href: link("clusters"), text: "Ranked clusters", current: !lone },
      { href: link("lone"), text: "Lone potholes", count: lonePotholes.length, current: lone },
    ]} />
    ${
      lone
        ? html`<p class="hint">
          A sum lets many small cracks outrank one pothole, so potholes in a cluster of one or two are listed here.</p>
          <${Paged} items=${lonePotholes} item=${(defect) => html`<${DefectRow} defect=${defect} />`} />`
        : html`<${Paged} items=${clusters} item=${(cluster) =>
          html`<${ClusterRow} cluster=${cluster} highest=${clusters[0].priority} />`} />`
    }
    ${
      !clusters.length &&
      html`<${Empty} icon="pin" title="Nothing to rank">
      No damage with a position was found. <a href=${link("reports")}>See what became of each report.</a>
    <//>`
    }`;

export function RankedView({ route: [kind, id] }) {
  const defect = kind === "defects" ? defectById.get(id) : undefined;
  const cluster = clusterById.get(defect?.cluster_id ?? id);
  return html`<main class="workspace">
    <div class="panel" key=${`${kind}/${id}`}>
      ${
        defect
          ? html`<${DefectDetail} defect=${defect} reports=${defect.reports}
            terms=${defect.cluster_id ? [{ name: defect.damage_class, count: 1, value: defect.score }] : []} />`
          : cluster
            ? html`<${ClusterDetail} cluster=${cluster} defects=${cluster.defects} />`
            : html`<${Lists} lone=${kind === "lone"} />`
      }
    </div>
    <${MapFrame} name="Map of ranked clusters" bounds=${cluster ? boundsOf(cluster.defects) : homeBounds(clusters)}>
      ${(map) => html`<${RankedLayers} map=${map} clusters=${clusters}
        loadDetail=${loadDetail} clusterId=${cluster?.id} defect=${defect} />`}
    <//>
  </main>`;
}
