// @ts-check
// Saying who does a work order, and when.
import { Field } from "../shared/forms.js";
import { html } from "../shared/view.js";
import { weekday } from "../shared/words.js";
import { useLive } from "./live.js";

/** A crew that has not been described can still be named. @param {{order?: WorkOrder}} props */
export function Assignment({ order }) {
  /** @type {Loaded<Crew[]>} */
  const { data: crews } = useLive("crews");
  return html`<${Field} text="Crew (optional)" name="crew" maxlength="100" list="crews" autocomplete="off" defaultValue=${order?.crew} />
    <datalist id="crews">${crews?.map(({ name }) => html`<option value=${name} />`)}</datalist>
    <${Field} text="Day (optional)" hint="The crew's phone shows the order from then on." type="date"
      name="planned_for" defaultValue=${order?.planned_for} />`;
}

/** @param {FormData} data */
export const assignmentIn = (data) => ({
  crew: String(data.get("crew")).trim(),
  planned_for: data.get("planned_for") || null,
});

/** @param {{except?: string}} props */
export function OpenOrders({ except }) {
  /** @type {Loaded<{items: WorkOrder[]}>} */
  const { data } = useLive("work-orders?state=open&limit=500");
  return data?.items
    .filter(({ id }) => id !== except)
    .map(
      ({ id, crew, planned_for }) =>
        html`<option value=${id}>${[`Work order ${id}`, crew, weekday(planned_for)].filter(Boolean).join(" · ")}</option>`,
    );
}
