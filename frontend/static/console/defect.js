// One defect in the console: the shared view, with its decisions and its history.
import { DefectDetail } from "../shared/reports.js";
import { link } from "../shared/route.js";
import { html } from "../shared/view.js";
import { label, moment, number, whereabouts } from "../shared/words.js";
import { Corrections, DismissSighting, Split } from "./corrections.js";
import { Timeline } from "./history.js";
import { PlaceHold } from "./holds.js";
import { may } from "./live.js";
import { ReportActions } from "./reports.js";

export function DefectPanel({ defect }) {
  const facts = {
    "Work order":
      defect.work_order_id && html`<a href=${link("orders", defect.work_order_id)}>${defect.work_order_id}</a>`,
    Severity: defect.severity && label(defect.severity),
    Deadline: moment(defect.deadline_at),
    Closed: moment(defect.closed_at),
    Length: defect.length_m && `${number(defect.length_m, 1)} m`,
    Area: defect.area_m2 && `${number(defect.area_m2)} m²`,
  };
  const reportActions = (report) =>
    html`<${ReportActions} report=${report} dismiss=${html`<${DismissSighting} defect=${defect} report=${report} />`}>
      ${defect.report_count > 1 && html`<${Split} defect=${defect} report=${report} />`}<//>`;
  return html`<${DefectDetail} defect=${defect} reports=${defect.reports}
    terms=${defect.terms} facts=${facts} reportActions=${reportActions}>
      ${
        defect.recurrence_of &&
        html`<p class="alert warn">
        <strong>Recurrence.</strong> The damage came back after <a href=${link("defects", defect.recurrence_of)}>an earlier repair</a>.
      </p>`
      }
      ${may("operate") && defect.state !== "withdrawn" && html`<${Corrections} defect=${defect} />`}
    <//>
    <div class="detail"><h2>History</h2><${Timeline} entries=${defect.history} />
      <div class="actions small">
        <a class="button" href=${link("oversight", "place", [defect.lat, defect.lon], whereabouts(defect))}>The history of this place</a>
        ${may("operate") && html`<${PlaceHold} on=${{ defect_id: defect.id }} />`}
      </div></div>`;
}
