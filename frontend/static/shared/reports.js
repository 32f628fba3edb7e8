// One report, and one defect with the reports that show it.
import { OverlayControls, useOverlay, ZoomablePhoto } from "./photo.js";
import { link } from "./route.js";
import { TermTable } from "./terms.js";
import { html } from "./view.js";
import { Back, Badge, Dot, Facts, Heading, Paged } from "./widgets.js";
import { count, day, label, moment, percent, position } from "./words.js";

export const ReportCard = ({ report, overlay, defectId, children }) =>
  html`<article class="report">
    ${report.photo_url && html`<${ZoomablePhoto} report=${report} overlay=${overlay} defectId=${defectId} />`}
    <div>
      <p class="spread"><code>${report.id}</code><${Badge} name=${report.status} /></p>
      ${report.reason && html`<p>${report.reason}</p>`}
      ${report.note && html`<p>${report.note}</p>`}
      ${report.description && html`<blockquote dir="auto">${report.description}</blockquote>`}
      <${Facts} look="pairs" items=${{
        Source: report.source,
        Taken: moment(report.taken_at),
        Received: moment(report.received_at),
        Position: report.lat !== null && `${position(report)}${report.geocoded ? ", from the address" : ""}`,
        Road: report.road_fraction !== null && `${percent(report.road_fraction)} of the photo`,
        Ruling: report.ruling && label(report.ruling),
        Boxes: report.fully_labelled && "Fully labelled",
        Models: report.models.join(", "),
        Defects:
          !defectId &&
          report.defect_ids.length > 0 &&
          report.defect_ids.map(
            (id, index) =>
              html`<a class="chip" href=${link("defects", id)} aria-label="Defect ${index + 1}">${index + 1}</a>`,
          ),
      }} />
      ${children}
    </div>
  </article>`;

/** `reportActions` gives what goes under each report. */
export function DefectDetail({ defect, reports, terms, facts, reportActions, children }) {
  const overlay = useOverlay();
  const parent = defect.cluster_id
    ? [link("clusters", defect.cluster_id), `Cluster ${defect.cluster_id}`]
    : [link("clusters"), "Ranked clusters"];
  return html`<div class="detail">
    <${Back} href=${parent[0]}>${parent[1]}<//>
    <header>
      <div class="grow"><${Heading}><${Dot} name=${defect.damage_class} />
        ${label(defect.damage_class)}<//><small>${defect.id}</small></div>
      <${Badge} name=${defect.state} />
    </header>
    <${Facts} items=${{
      Address: defect.address,
      District: defect.district,
      Confidence: defect.confidence === null ? "Unverified" : percent(defect.confidence),
      "First reported": day(defect.first_reported_at),
      Position: position(defect),
      "Rank in cluster": defect.rank_in_cluster,
      ...facts,
    }} />
    ${children}
    <h2>${count(defect.report_count ?? reports.length, "report")}</h2>
    ${reports.some((report) => report.photo_url) && html`<${OverlayControls} overlay=${overlay} />`}
    <${Paged} look="stack" size=${10} items=${reports} item=${(report) =>
      html`<${ReportCard} report=${report} overlay=${overlay} defectId=${defect.id}>${reportActions?.(report)}<//>`} />
    ${terms.length > 0 && html`<h2>Its score</h2><${TermTable} terms=${terms} total=${defect.score} name="Score" />`}
  </div>`;
}
