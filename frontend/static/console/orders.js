// Work orders: sending a crew, the list of orders, and one order with its route.
import { boundsOf, MapFrame } from "../map/frame.js";
import { feature, useSource } from "../map/layers.js";
import { Markers } from "../map/markers.js";
import { API, path, query } from "../shared/api.js";
import { Ask, Options } from "../shared/forms.js";
import { Icon } from "../shared/icons.js";
import { go, link } from "../shared/route.js";
import { html } from "../shared/view.js";
import { Back, Badge, Dot, Empty, Facts, Heading, Table, Tabs } from "../shared/widgets.js";
import { count, day, distance, label, moment, number, weekday, whereabouts } from "../shared/words.js";
import { Assignment, assignmentIn } from "./assignment.js";
import { Budget } from "./budget.js";
import { DoneAt, doneAt } from "./corrections.js";
import { Crews } from "./crews.js";
import { DistrictFilter, filters } from "./filters.js";
import { Timeline } from "./history.js";
import { Listing, Waiting } from "./listing.js";
import { act, knownVersion, may, useLive } from "./live.js";
import { Changes, Reopen } from "./order-changes.js";
import { PlanView } from "./plan.js";

const STATES = ["open", "completed", "cancelled"];
const OUTCOMES = ["repaired", "duplicate", "not_ours", "no_action", "not_found", "not_done"];

export function SendCrew({ cluster }) {
  async function send(data, seen) {
    const wanted = {
      cluster_id: seen.id,
      defect_ids: seen.defects.map((defect) => defect.id),
      versions: Object.fromEntries(seen.defects.map((defect) => [defect.id, knownVersion(defect)])),
      ...assignmentIn(data),
    };
    const order = await act("The work order is made.", "POST", "work-orders", wanted);
    go("orders", order.id ?? "open");
  }
  return html`<${Ask} look="primary" text=${html`<${Icon} name="truck" />Send a crew…`}
    title="Send a crew" submit="Make work order" seen=${cluster} onSubmit=${send}>
    <p>The work order takes these ${count(cluster.defects.length, "defect")} out of the ranking. Ranking again never changes it.</p>
    <${Assignment} />
  <//>`;
}

function Closing({ order }) {
  const remaining = order.stops.filter((stop) => !stop.reported_outcome);
  const complete = (data) =>
    act("The work order is completed.", "POST", path`work-orders/${order.id}/complete`, {
      outcomes: Object.fromEntries(remaining.map((stop) => [stop.defect_id, data.get(stop.defect_id) ?? "not_done"])),
      at: doneAt(data),
    });
  return html`<${Ask} look="primary" text="Complete…"
    title="What did the crew do?" submit="Complete work order" onSubmit=${complete}>
      <small>A stop that is not done returns to the ranking.</small>
      ${remaining.map(
        (stop) => html`<label class="spread">
        <span>${stop.position}. ${label(stop.damage_class)}</span>
        ${
          OUTCOMES.includes(stop.current_state) || stop.current_state === "open"
            ? html`<select name=${stop.defect_id}><${Options} names=${OUTCOMES} chosen=${stop.current_state} /></select>`
            : html`<${Badge} name=${stop.current_state} />`
        }
      </label>`,
      )}
      <${DoneAt} />
    <//>
    <${Ask} text="Cancel…" title="Cancel this work order" submit="Cancel work order"
      onSubmit=${() => act("The work order is cancelled.", "POST", path`work-orders/${order.id}/cancel`)}>
      <p>Its open defects return to the ranking.</p>
    <//>`;
}

function Route({ map, stops }) {
  useSource(
    map,
    "route",
    () => [
      feature(
        "LineString",
        stops.map((stop) => [stop.lon, stop.lat]),
      ),
    ],
    [stops],
  );
  const marker = (stop) =>
    html`<a class="rank soon" href=${link("defects", stop.current_id)} aria-label="Stop ${stop.position}">
      ${stop.position}</a>`;
  return html`<${Markers} map=${map}
    places=${stops.map((stop) => ({ ...stop, id: stop.defect_id }))} marker=${marker} />`;
}

const Stop = ({ stop, file }) =>
  html`<li><a class="row" href=${link("defects", stop.current_id)}>
    <span class="rank soon">${stop.position}</span>
    <span class="grow"><strong><${Dot} name=${stop.damage_class} />
      ${label(stop.damage_class)}</strong><small>${whereabouts(stop)}</small>
      <small>${[moment(stop.done_at), stop.done_by, stop.material].filter(Boolean).join(" · ")}</small></span>
    ${stop.has_crew_photo && html`<span class="thumb"><img alt="The crew's photo" src=${file(`stops/${stop.defect_id}/crew-photo`)} /></span>`}
    <${Badge} name=${stop.outcome ?? stop.current_state} />
  </a></li>`;

function Order({ id }) {
  const { data: order, error } = useLive(path`work-orders/${id}`);
  const history = useLive(path`history?subject_id=${id}`).data;
  if (!order) return html`<main class="sheet"><${Waiting} error=${error} /></main>`;
  const file = (name) => `${API}/${path`work-orders/${id}`}/${name}`;
  return html`<main class="workspace">
    <div class="panel">
      <div class="detail">
        <${Back} href=${link("orders", order.state)}>Work orders<//>
        <header><div class="grow"><${Heading}>Work order ${order.id}<//></div><${Badge} name=${order.state} /></header>
        <${Facts} items=${{
          Crew: order.crew,
          Day: weekday(order.planned_for),
          Route: `${count(order.defect_count, "stop")}, ${distance(order.length_m)}`,
          Made: `${moment(order.created_at)} by ${order.created_by}`,
          Closed: order.closed_at && `${moment(order.closed_at)} by ${order.closed_by}`,
        }} />
        <div class="actions">
          ${order.state === "open" && may("operate") && html`<${Closing} order=${order} /><${Changes} order=${order} />`}
          ${order.state === "completed" && may("operate") && html`<${Reopen} order=${order} />`}
          <a class="button" href=${file("sheet")} target="_blank"><${Icon} name="print" />Sheet</a>
          <a class="button" href=${file("gpx")} download><${Icon} name="download" />GPX</a>
        </div>
        <h2>Visiting order</h2>
      </div>
      <ol>${order.stops.map((stop) => html`<${Stop} stop=${stop} file=${file} />`)}</ol>
      <div class="detail"><h2>History</h2><${Timeline} entries=${history ?? []} /></div>
    </div>
    <${MapFrame} name="Map of the route" bounds=${boundsOf(order.stops)}>
      ${(map) => html`<${Route} map=${map} stops=${order.stops} />`}<//>
  </main>`;
}

const OrderTable = (orders) =>
  html`<${Table} name="Work orders" rows=${orders} numbers=${["Stops", "Route", "Priority"]} columns=${{
    Order: (order) => html`<a href=${link("orders", order.id)}>${order.id}</a>`,
    Crew: (order) => order.crew,
    Day: (order) => weekday(order.planned_for),
    Made: (order) => `${day(order.created_at)} by ${order.created_by}`,
    Stops: (order) => order.defect_count,
    Route: (order) => distance(order.length_m),
    Priority: (order) => number(order.priority),
  }} />`;

export function OrdersView({ route: [, shown = "open"] }) {
  const tabs = [...STATES, "crews", "budget"];
  if (shown === "plan") return html`<${PlanView} />`;
  if (!tabs.includes(shown)) return html`<${Order} key=${shown} id=${shown} />`;
  const none = html`<${Empty} icon="truck" title="No ${shown} work orders">
    Choose a cluster <a href=${link("clusters")}>on the map</a> to send a crew.
  <//>`;
  return html`<main class="sheet">
    <header>
      <${Heading}>Work orders<//>
      <${Tabs} look="pills" name="Work orders"
        tabs=${tabs.map((name) => ({ href: link("orders", name), text: label(name), current: name === shown }))} />
      ${may("operate") && html`<a class="button primary" href=${link("orders", "plan")}>Plan the week</a>`}
    </header>
    ${shown === "budget" && html`<${Budget} />`}
    ${shown === "crews" && html`<${Crews} />`}
    ${STATES.includes(shown) && html`<div class="card"><div class="in-line"><${DistrictFilter} /></div>
      <${Listing} where="work-orders?${query({ state: shown, district: filters.get().district })}" empty=${none}>
        ${OrderTable}<//></div>`}
  </main>`;
}
