// @ts-check
// Legal holds, which suspend the retention policy for a defect or a place.
import { path } from "../shared/api.js";
import { Ask, Field } from "../shared/forms.js";
import { link } from "../shared/route.js";
import { html } from "../shared/view.js";
import { Card, Table } from "../shared/widgets.js";
import { day, whereabouts } from "../shared/words.js";
import { act, may, useLive } from "./live.js";

/** @typedef {Position & {id: string, reason: string, defect_id: string | null, radius_m: number, created_at: string, created_by: string}} Hold */

/** @param {{on: {defect_id: string} | Position}} props */
export const PlaceHold = ({ on }) =>
  html`<${Ask} text="Legal hold…" title="Place a legal hold" submit="Place hold"
    onSubmit=${(/** @type {FormData} */ data) => act("The hold is placed.", "POST", "legal-holds", { ...on, reason: data.get("reason") })}>
    <p>The retention policy removes nothing of it until an administrator releases the hold.</p>
    <${Field} text="Reason" hint="Such as the claim's number" name="reason" maxlength="200" required />
  <//>`;

/** @type {Record<string, (hold: Hold) => Children>} */
const COLUMNS = {
  On: (hold) =>
    hold.defect_id
      ? html`<a href=${link("defects", hold.defect_id)}>The defect, ${whereabouts(hold)}</a>`
      : `${hold.radius_m} m around ${whereabouts(hold)}`,
  Reason: (hold) => hold.reason,
  Placed: (hold) => `${day(hold.created_at)} by ${hold.created_by}`,
  Actions: (hold) =>
    may("admin") &&
    html`<${Ask} text="Release…" title="Release the hold" submit="Release hold"
    onSubmit=${() => act("The hold is released.", "DELETE", path`legal-holds/${hold.id}`)}>
    <p>Whatever is past its retention period will then be removed for good.</p><//>`,
};

export function Holds() {
  const holds = useLive("legal-holds").data;
  return html`<${Card} title="Legal holds" about="Place one on a defect's page, or on the history of a place in Oversight.">
    ${holds?.length ? html`<${Table} name="Legal holds" rows=${holds} columns=${COLUMNS} numbers=${["Actions"]} />` : html`<p>There are none.</p>`}
  <//>`;
}
