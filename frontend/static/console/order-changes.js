// @ts-check
// Changing a work order: its crew and day, its stops, and a completion that was a mistake.
import { path } from "../shared/api.js";
import { Ask, Field, fault, Tick } from "../shared/forms.js";
import { link } from "../shared/route.js";
import { html } from "../shared/view.js";
import { label, whereabouts } from "../shared/words.js";
import { Assignment, assignmentIn, OpenOrders } from "./assignment.js";
import { act, useLive } from "./live.js";

/** @param {{order: WorkOrder}} props */
function MoveStops({ order }) {
  /** @type {Loaded<Crew[]>} */
  const { data: crews } = useLive("crews");
  /** @param {FormData} data */
  async function move(data) {
    const [defect_ids, to] = [data.getAll("defect_ids"), String(data.get("to"))];
    if (!defect_ids.length) throw fault("defect_ids", "Tick the stops to move.");
    if (to) {
      const target = to.startsWith(":") ? { to_crew: to.slice(1) } : { to_order_id: to };
      return act("The stops are passed on.", "POST", path`work-orders/${order.id}/pass-on`, { defect_ids, ...target });
    }
    for (const id of defect_ids)
      await act("They are back in the ranking.", "DELETE", path`work-orders/${order.id}/stops/${id}`);
  }
  return html`<${Ask} text="Move stops…" title="Pass stops on, or remove them" submit="Move stops" onSubmit=${move}>
    <fieldset><legend>Stops</legend>${order.stops
      .filter((stop) => !stop.reported_outcome)
      .map(
        (stop) =>
          html`<${Tick} name="defect_ids" value=${stop.defect_id} hint=${whereabouts(stop)}>${stop.position}. ${label(stop.damage_class)}<//>`,
      )}
    </fieldset>
    <${Field} as="select" text="Move them to" name="to">
      <option value="">The ranking</option>
      ${crews?.map(({ name }) => html`<option value=":${name}">A new order for ${name}</option>`)}
      <${OpenOrders} except=${order.id} />
    <//>
  <//>`;
}

/** @param {{order: WorkOrder}} props */
export const Changes = ({ order }) =>
  html`<${Ask} text="Crew and day…" title="Who does it, and when?" submit="Save"
      onSubmit=${(/** @type {FormData} */ data) => act("The work order is changed.", "PATCH", path`work-orders/${order.id}`, assignmentIn(data))}>
      <${Assignment} order=${order} /><//>
    <a class="button" href=${link("select")}>Add stops</a>
    <${MoveStops} order=${order} />`;

/** @param {{order: WorkOrder}} props */
export const Reopen = ({ order }) =>
  html`<${Ask} text="Reopen…" title="Reopen this work order" submit="Reopen work order"
    onSubmit=${() => act("The work order is open again.", "POST", path`work-orders/${order.id}/reopen`)}>
    <p>Its stops are to be done again, and the defects that it closed are open. Subscribers and residents get the correction.</p>
  <//>`;
