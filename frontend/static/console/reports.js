// Every report by status, and what an operator can do to one.
import { chosenPosition } from "../map/picker.js";
import { path, query } from "../shared/api.js";
import { Ask, Field, Options, Tick } from "../shared/forms.js";
import { OverlayControls, useOverlay } from "../shared/photo.js";
import { ReportCard } from "../shared/reports.js";
import { go, link } from "../shared/route.js";
import { html, useState } from "../shared/view.js";
import { Empty, Facts, Heading, Tabs } from "../shared/widgets.js";
import { classesOf, label, moment } from "../shared/words.js";
import { Blur, Original } from "./blurring.js";
import { LabelPhoto } from "./box-editor.js";
import { PinFields } from "./corrections.js";
import { DistrictFilter, filters } from "./filters.js";
import { Timeline } from "./history.js";
import { Listing, rows, Waiting } from "./listing.js";
import { act, attempt, decision, knownVersion, may, useLive } from "./live.js";

const RESCUABLE = ["no_road", "reused_photo", "no_damage", "dismissed"];

export const rule = (report, ruling, more) =>
  decision(`The report is ${ruling === "before_repair" ? "counted with the repaired defect" : ruling}.`, "POST",
    path`reports/${report.id}/ruling`, { ruling, version: knownVersion(report), ...more });

/** A rescue makes a defect, so someone must say what a photo shows that claims nothing and has no box. */
export const needsClass = (report) => report.photo_url && !report.claimed_class && !report.detections.length;

export const RescueAs = ({ report, onSubmit = (deed) => deed(), ...button }) =>
  html`<${Ask} text="Rescue…" title="What does the photo show?" submit="Rescue" seen=${report}
    onSubmit=${(data, seen) => onSubmit(() => rule(seen, "rescued", Object.fromEntries(data)))} ...${button}>
    <${Field} as="select" text="Class" name="damage_class" required>
      <option value="">Choose…</option><${Options} names=${classesOf(report)} /><//>
  <//>`;

export const locate = (report, data) =>
  act("The report is placed.", "PUT", path`intake/reports/${report.id}/position`, chosenPosition(data));

function Whereabouts({ report }) {
  const reporter = useLive(path`intake/reports/${report.id}/reporter`).data;
  return html`<${Facts} items=${{ "The address given": reporter?.address }} />
    <${PinFields} start=${report.lat === null ? null : report} candidates=${reporter?.candidates} />`;
}

export const Locate = ({ report, onSubmit, ...button }) =>
  html`<${Ask} text="Place…" title="Place the report on the map"
    submit="Place report" onSubmit=${onSubmit} ...${button}>
    <${Whereabouts} report=${report} />
  <//>`;

/** What an imported row says beyond the report. It is loaded when it is opened. */
function RowDetails({ report }) {
  const [open, setOpen] = useState(false);
  const { data } = useLive(open && path`intake/reports/${report.id}/reporter`);
  return html`<details class="row-details" ontoggle=${(event) => setOpen(event.target.open)}>
    <summary>The row's other columns</summary>
    ${data && html`<${Facts} look="pairs" items=${{ Address: data.address, ...data.details }} />`}
  </details>`;
}

function Reporter({ report }) {
  const { data, error } = useLive(path`intake/reports/${report.id}/reporter`);
  if (!data) return html`<${Waiting} error=${error} />`;
  return html`<${Facts} items=${{
    "Came by": label(data.channel ?? "import"),
    Sender: data.sender,
    Name: data.name,
    Email: data.email,
    Phone: data.phone,
    Address: data.address,
    Erased: moment(data.erased_at),
  }} />
    ${data.details && html`<${Facts} items=${data.details} />`}
    ${[data.description, ...data.comments.map((comment) => comment.text), ...(data.notices ?? [])].map((text) => text &&
      html`<blockquote dir="auto">${text}</blockquote>`)}
    <${Tick} required hint="The defect stays. This cannot be undone.">
      Erase the reporter's details, words and photo<//>`;
}

export const ReportActions = ({ report, dismiss, children }) =>
  !may("operate") ? html`<div class="actions small"><${Original} report=${report} /></div>` :
  html`${report.request_state && html`<${RowDetails} report=${report} />`}<div class="actions small">
    ${children}
    ${report.status === "needs_location" &&
      html`<${Locate} report=${report} onSubmit=${(data) => locate(report, data)} />`}
    ${report.photo_url && report.status !== "pending" && html`<${LabelPhoto} report=${report} /><${Blur} report=${report} />`}
    ${RESCUABLE.includes(report.status) && report.ruling !== "rescued" &&
      (needsClass(report)
        ? html`<${RescueAs} report=${report} />`
        : html`<button onClick=${attempt(() => rule(report, "rescued"))}>Rescue</button>`)}
    ${dismiss ?? (!["dismissed", "withdrawn"].includes(report.status) &&
      html`<button onClick=${attempt(() => rule(report, "dismissed"))}>Dismiss</button>`)}
    <${Original} report=${report} />
    <${Ask} text="Reporter…" title="The reporter" submit="Erase for good"
      onSubmit=${() => act("The reporter's details and photo are erased.", "POST", path`intake/reports/${report.id}/erase`)}>
      <${Reporter} report=${report} />
    <//>
  </div>`;

function OneReport({ id, card }) {
  const { data, error } = useLive(path`reports/${id}`);
  const history = useLive(path`history?subject_id=${id}`).data;
  if (!data) return html`<${Waiting} error=${error} />`;
  return html`${rows(card, "gallery")([data])}
    ${history?.length > 0 && html`<h2>History</h2><${Timeline} entries=${history} />`}`;
}

export function ReportsView({ route: [, status, id] }) {
  const overlay = useOverlay();
  const totals = useLive("totals").data;
  const card = (report) =>
    html`<${ReportCard} report=${report} overlay=${overlay}><${ReportActions} report=${report} /><//>`;
  const statuses = Object.entries(totals?.reports_by_status ?? {}).filter(([name, count]) => count || name === status);
  const find = ({ target }) => (target.value.trim() ? go("reports", "id", target.value.trim()) : go("reports"));
  return html`<main class="sheet">
    <header>
      <${Heading}>Reports<//>
      <input type="search" aria-label="Find a report by its id"
        placeholder="Find a report by its id" onChange=${find} />
    </header>
    <div class="spread">
      <${Tabs} look="pills" name="Status" tabs=${[
        { href: link("reports"), text: "All", count: totals?.reports, current: !status },
        ...statuses.map(([name, count]) => ({
          href: link("reports", name),
          text: label(name),
          count,
          current: name === status,
        })),
      ]} />
      <${DistrictFilter} />
      <${OverlayControls} overlay=${overlay} />
    </div>
    ${
      id
        ? html`<${OneReport} id=${id} card=${card} />`
        : html`<${Listing} where="reports?${query({ status, district: filters.get().district })}" size=${24}
          empty=${html`<${Empty} icon="camera" title="No reports" />`}>
          ${rows(card, "gallery")}
        <//>`
    }
  </main>`;
}
