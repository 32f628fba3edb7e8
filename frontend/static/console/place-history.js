// @ts-check
// A damage claim's question: what the city knew about a place, and what it did.
import { AddressFinder } from "../map/picker.js";
import { query } from "../shared/api.js";
import { parseCoordinates } from "../shared/coordinates.js";
import { Field } from "../shared/forms.js";
import { go } from "../shared/route.js";
import { html, useState } from "../shared/view.js";
import { Badge, Card, Empty, PrintButton } from "../shared/widgets.js";
import { distance, label, moment, position, whereabouts } from "../shared/words.js";
import { PlaceHold } from "./holds.js";
import { Waiting } from "./listing.js";
import { may, useLive } from "./live.js";

/** @typedef {Defect & {distance_m: number, reports: PhotoReport[], history: Entry[]}} NearDefect */
/** @typedef {PhotoReport & {distance_m: number, history: Entry[]}} NearReport */
const RADII_M = [25, 50, 100, 250, 500];

/** @param {{reports: PhotoReport[], history: Entry[]}} props */
const Record = ({ reports, history }) =>
  html`<ul class="exhibits">${reports.map(
    (report) => html`<li>
      ${report.photo_url && html`<img src=${report.photo_url} alt="The photo of report ${report.id}" />`}
      <strong>Reported ${moment(report.reported_at ?? report.received_at)}</strong><small>Report ${report.id}</small>
      ${report.description && html`<blockquote dir="auto">${report.description}</blockquote>`}</li>`,
  )}</ul>
    <ol>${history
      .toSorted((one, other) => one.sequence - other.sequence)
      .map(
        (entry) =>
          html`<li>${moment(entry.at)}: <strong>${label(entry.action)}</strong> ${entry.detail}${entry.actor && ` (${entry.actor})`}</li>`,
      )}</ol>`;

/** @param {{defects: NearDefect[], other_reports: NearReport[]}} props */
const Findings = ({ defects, other_reports }) =>
  html`${defects.map(
    (defect) => html`<${Card} about="${whereabouts(defect)} · ${distance(defect.distance_m)} away"
      title=${html`${label(defect.damage_class)} <${Badge} name=${defect.state} /> <small class="inline">${moment(defect.closed_at)}</small>`}>
      <${Record} ...${defect} /><//>`,
  )}
    ${other_reports.map(
      (report) => html`<${Card} about="${distance(report.distance_m)} away"
      title=${html`A report that is no defect <${Badge} name=${report.status} />`}>
      <${Record} reports=${[report]} history=${report.history} /><//>`,
    )}
    ${defects.length + other_reports.length === 0 && html`<${Empty} title="Nothing was ever reported here" />`}`;

/** @param {{route: string[]}} props */
export function PlaceHistory({ route: [, , numbers = "", name] }) {
  const [radiusM, setRadiusM] = useState(50);
  const [lat, lon] = numbers.split(",");
  const { data, error } = useLive(lon && `place-history?${query({ lat, lon, radius_m: radiusM })}`);
  /** @param {Position & {label?: string} | null} place */
  const open = (place) => place && go("oversight", "place", [place.lat, place.lon], place.label ?? position(place));
  return html`<div class="in-line screen-only">
      <${AddressFinder} onChoose=${open} />
      <${Field} text="Coordinates" onInput=${(/** @type {Changed} */ event) => open(parseCoordinates(event.currentTarget.value))} />
      <${Field} as="select" text="Within" value=${radiusM} onChange=${(/** @type {Changed} */ event) => setRadiusM(Number(event.currentTarget.value))}>
        ${RADII_M.map((metres) => html`<option value=${metres}>${metres} m</option>`)}<//>
      ${data && html`<${PrintButton} />${may("operate") && html`<${PlaceHold} on=${{ lat: data.lat, lon: data.lon, radius_m: radiusM }} />`}`}
    </div>
    ${lon && !data && html`<${Waiting} error=${error} />`}
    ${
      data &&
      html`<div><h2 class="headline">Everything within ${radiusM} m of ${name}</h2>
      <small>${position(data)} · as known on ${moment(new Date().toISOString())}</small></div><${Findings} ...${data} />`
    }`;
}
