// @ts-check
// Planning the week: proposed routes, which the supervisor changes and then sends.
import { apartM, boundsOf, MapFrame } from "../map/frame.js";
import { defectPoint, feature, useSource } from "../map/layers.js";
import { call, query } from "../shared/api.js";
import { Ask, Field, FieldError, Form, Tick } from "../shared/forms.js";
import { go, link } from "../shared/route.js";
import { store } from "../shared/store.js";
import { html, useMemo } from "../shared/view.js";
import { Back, Badge, Empty, Facts, Heading, Paged } from "../shared/widgets.js";
import { clock, count, daysAfter, distance, label, number, today, weekday, whereabouts } from "../shared/words.js";
import { DistrictFilter, filters } from "./filters.js";
import { Waiting } from "./listing.js";
import { act, attempt, useLive } from "./live.js";

const COLOURS = ["#1d63d8", "#b35900", "#0b7a75", "#7c3aed", "#c01f2a", "#5b6b00", "#a3287f", "#414b5e"];
/** It lasts while other views are looked at. @type {{get(): Plan, set(plan: Plan | null): void, use(): Plan | null}} */
const draft = store(null);

/** @param {Plan} plan @param {PlannedRoute} route */
const colourOf = ({ routes }, { crew }) =>
  COLOURS[[...new Set(routes.map((it) => it.crew))].indexOf(crew) % COLOURS.length];
/** @param {PlannedRoute} route */
const nameOf = (route) => `${route.crew}, ${weekday(route.day)}`;
/** @param {PlannedRoute} route @returns {Position[]} */
const tour = ({ depot_lat: lat, depot_lon: lon, stops }) => [{ lat, lon }, ...stops, { lat, lon }];
/** @param {PlannedRoute[]} routes */
const chosen = (routes) => ({
  routes: routes.map(({ crew, day, stops }) => ({ crew, day, defect_ids: stops.map((stop) => stop.defect_id) })),
});
/** @param {string} where @param {object} body */
const ask = async (where, body) =>
  draft.set(await call("POST", `${where}?${query({ district: filters.get().district })}`, body));

/** The stop goes where it adds the least distance. @param {PlannedStop} stop @param {number} target A route's index, or -1. */
function move(stop, target) {
  const routes = draft
    .get()
    .routes.map((route) => ({ ...route, stops: route.stops.filter((it) => it.defect_id !== stop.defect_id) }));
  if (target >= 0) {
    const places = tour(routes[target]);
    const detours = places
      .slice(1)
      .map((next, at) => apartM(places[at], stop) + apartM(stop, next) - apartM(places[at], next));
    routes[target].stops.splice(detours.indexOf(Math.min(...detours)), 0, stop);
  }
  return ask("plans/check", chosen(routes));
}

/** @param {{stop: PlannedStop, at: number}} props `at` is its route's index, or -1. */
const StopRow = ({ stop, at }) =>
  html`<div class="row">
    <span class="grow"><a href=${link("defects", stop.defect_id)}>${whereabouts(stop)}</a>
      ${stop.severity && html` <${Badge} name=${stop.severity} />`}${stop.late && html` <${Badge} name="late" />`}
      <small>${label(stop.damage_class)} · ${stop.done_at ? `done by ${clock(stop.done_at)}` : stop.reason === "no_crew" ? "no crew does this" : "no time"}</small></span>
    <select class="narrow" aria-label="Route for ${whereabouts(stop)}" value=${at}
      onChange=${(/** @type {Changed} */ event) => attempt(() => move(stop, Number(event.currentTarget.value)))()}>
      <option value="-1">Left out</option>
      ${draft.get().routes.map((route, index) => html`<option value=${index}>${nameOf(route)}</option>`)}
    </select>
  </div>`;

/** @param {PlannedStop[]} stops @param {number} at */
const stopList = (stops, at) =>
  html`<${Paged} size=${25} items=${stops.map((stop) => ({ ...stop, key: stop.defect_id }))}
    item=${(/** @type {PlannedStop} */ stop) => html`<${StopRow} stop=${stop} at=${at} />`} />`;

/** @param {{plan: Plan}} props */
function Proposal({ plan }) {
  const used = plan.routes.filter((route) => route.stops.length);
  async function send() {
    await act("The crews have their orders.", "POST", "plans/send", chosen(used));
    draft.set(null);
    go("orders");
  }
  return html`<div class="detail">
      <${Facts} look="figures" items=${{
        Repairs: number(used.flatMap((route) => route.stops).length),
        Priority: number(plan.priority, 1),
        "Deadlines missed": number(plan.deadlines_missed),
      }} />
      ${!plan.along_streets && html`<small>Travel is estimated from straight lines, since no streets are loaded.</small>`}
      ${plan.busy.length > 0 && html`<small>These have an order already: ${plan.busy.map(([crew, day]) => `${crew}, ${weekday(day)}`).join("; ")}.</small>`}
      <div class="actions">
        ${
          used.length > 0 &&
          html`<${Ask} look="primary" text="Send to the crews…" title="Send the plan" submit="Send plan" onSubmit=${send}>
          <p>This makes ${count(used.length, "work order")}, and tells residents that their repair is scheduled.</p><//>`
        }
        <button onClick=${() => draft.set(null)}>Start again</button>
      </div>
    </div>
    ${plan.routes.map(
      (route, at) => html`<details class="route" key=${nameOf(route)}>
      <summary><span class="dot" style=${{ "--colour": colourOf(plan, route) }}></span>${nameOf(route)}
        <small class=${route.hours > route.hours_available ? "inline bad" : "inline"}>${count(route.stops.length, "stop")},${" "}
          ${distance(route.distance_m)}, ${number(route.hours, 1)} of ${number(route.hours_available)} h</small></summary>
      ${stopList(route.stops, at)}</details>`,
    )}
    <details class="route"><summary><span class="dot hollow"></span>Left out <small class="inline">${count(plan.left_out_count, "defect")}</small></summary>
      ${stopList(plan.left_out, -1)}</details>`;
}

function Request() {
  /** @type {Loaded<Crew[]>} */
  const { data: crews, error } = useLive("crews");
  if (!crews) return html`<${Waiting} error=${error} />`;
  if (!crews.length)
    return html`<${Empty} icon="truck" title="No crew is described yet"><a href=${link("orders", "crews")}>Add a crew</a> first.<//>`;
  /** @param {FormData} data */
  function propose(data) {
    const days = Array.from({ length: Number(data.get("days")) }, (_, after) => daysAfter(data.get("first"), after));
    return ask("plans", { crews: data.getAll("crews"), days });
  }
  return html`<div class="detail"><${Form} submit="Propose routes" onSubmit=${propose}>
    <fieldset><legend>Crews</legend>
      ${crews.map(({ name }) => html`<${Tick} name="crews" value=${name} defaultChecked>${name}<//>`)}<${FieldError} name="crews" /></fieldset>
    <div class="halves">
      <${Field} text="First day" type="date" name="first" defaultValue=${daysAfter(today(), 1)} required />
      <${Field} text="Number of days" type="number" name="days" min="1" max="14" defaultValue="7" required />
      <${DistrictFilter} />
    </div>
    <small>The search takes up to half a minute. Nothing is sent until you say so.</small>
  <//></div>`;
}

/** @param {{map: MapLibre, plan: Plan | null}} props */
function Layers({ map, plan }) {
  const lines = () =>
    plan?.routes.map((route) =>
      feature(
        "LineString",
        tour(route).map(({ lon, lat }) => [lon, lat]),
        { colour: colourOf(plan, route) },
      ),
    ) ?? [];
  /** @param {PlannedStop} stop */
  const point = (stop) => defectPoint({ ...stop, verified: Boolean(stop.done_at) });
  useSource(map, "route", lines, [plan]);
  useSource(
    map,
    "defects",
    () => (plan ? [...plan.left_out, ...plan.routes.flatMap((route) => route.stops)].map(point) : []),
    [plan],
  );
  return (
    plan &&
    html`<p class="legend"><span><span class="dot"></span>Planned</span><span><span class="dot hollow"></span>Left out</span></p>`
  );
}

export function PlanView() {
  const plan = draft.use();
  const bounds = useMemo(() => boundsOf(plan?.routes.flatMap(tour) ?? []), [!plan]);
  return html`<main class="workspace">
    <div class="panel">
      <div class="detail"><${Back} href=${link("orders")}>Work orders<//><${Heading}>Plan the week<//></div>
      ${plan ? html`<${Proposal} plan=${plan} />` : html`<${Request} />`}
    </div>
    <${MapFrame} name="Map of the plan" bounds=${bounds}>${(/** @type {MapLibre} */ map) => html`<${Layers} map=${map} plan=${plan} />`}<//>
  </main>`;
}
