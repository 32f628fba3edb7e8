// @ts-check
// Choosing any open defects on the map for a work order.
import { path } from "../shared/api.js";
import { Ask, Field, Tick } from "../shared/forms.js";
import { go, link } from "../shared/route.js";
import { store } from "../shared/store.js";
import { html } from "../shared/view.js";
import { Back, Empty, Heading } from "../shared/widgets.js";
import { count, label, whereabouts } from "../shared/words.js";
import { Assignment, assignmentIn, OpenOrders } from "./assignment.js";
import { Listing, rows } from "./listing.js";
import { act } from "./live.js";

/** The ids of the chosen defects. @type {{get(): string[], set(ids: string[]): void, use(): string[]}} */
export const selection = store([]);

/** @param {string} id */
export const toggle = (id) =>
  selection.set(selection.get().includes(id) ? selection.get().filter((it) => it !== id) : [...selection.get(), id]);

/** @param {string} done @param {string} where @param {object} more */
async function send(done, where, more = {}) {
  const order = await act(done, "POST", where, { defect_ids: selection.get(), ...more });
  selection.set([]);
  go("orders", order.id ?? "open");
}

/** @param {Defect} defect */
const Choosable = (defect) =>
  html`<div class="row"><${Tick} checked=${selection.get().includes(defect.id)} disabled=${Boolean(defect.work_order_id)}
    onChange=${() => toggle(defect.id)} hint=${defect.work_order_id ? "A crew has it" : whereabouts(defect)}>
    ${label(defect.damage_class)}<//></div>`;

/** @param {Defect[]} defects */
function InView(defects) {
  const free = defects.filter((defect) => !defect.work_order_id).map((defect) => defect.id);
  return html`<div class="detail"><div><button onClick=${() => selection.set([...new Set([...selection.get(), ...free])])}>
    Choose these ${free.length}</button></div></div>${rows(Choosable)(defects)}`;
}

/** @param {{filterQuery: string}} props */
export function SelectionPanel({ filterQuery }) {
  const chosen = selection.use();
  return html`<div class="detail">
      <${Back} href=${link("clusters")}>Ranked clusters<//>
      <${Heading}>Choose defects for a crew<//>
      <p role="status">${chosen.length ? `${count(chosen.length, "defect")} chosen` : "Click defects on the map, or tick them here."}</p>
      ${
        chosen.length > 0 &&
        html`<div class="actions">
        <${Ask} look="primary" text="Send a crew…" title="Send a crew" submit="Make work order"
          onSubmit=${(/** @type {FormData} */ data) => send("The work order is made.", "work-orders", assignmentIn(data))}>
          <${Assignment} /><//>
        <${Ask} text="Add to an order…" title="Add to a work order" submit="Add stops"
          onSubmit=${(/** @type {FormData} */ data) => send("The stops are added.", path`work-orders/${data.get("order")}/stops`)}>
          <${Field} as="select" text="Work order" name="order" required><${OpenOrders} /><//><//>
        <button onClick=${() => selection.set([])}>Clear</button>
      </div>`
      }
      <h2>In view, worst first</h2>
    </div>
    <${Listing} where="defects?${filterQuery}" empty=${html`<${Empty} icon="pin" title="No open defect is in view" />`}>${InView}<//>`;
}
