// @ts-check
// The crew's phone: today's stops in order, and one tap for each.
import { show } from "../citizen/frame.js";
import { API, call, query } from "../shared/api.js";
import { Field } from "../shared/forms.js";
import { Icon } from "../shared/icons.js";
import { html, useState } from "../shared/view.js";
import { Alert, Badge, Empty, Tabs } from "../shared/widgets.js";
import { count, label, weekday, whereabouts } from "../shared/words.js";
import { leave, record, state, synchronise, takeBack } from "./day.js";
import { stopPath } from "./outbox.js";

const OUTCOMES = ["repaired", "not_found", "not_done"];
const SYNCHRONISE_MS = 20_000;
const MAX_PHOTO_MB = 25;

/** @param {{stop: Stop, where: string}} props */
function Answers({ stop, where }) {
  const [error, setError] = useState(/** @type {Error | null} */ (null));
  /** @param {MouseEvent & {currentTarget: HTMLButtonElement}} event */
  function answer({ currentTarget: { form, value } }) {
    const { material, photo } = Object.fromEntries(new FormData(form ?? undefined));
    const size = photo instanceof File ? photo.size : 0;
    if (size > MAX_PHOTO_MB * 1e6) return setError(new Error(`The photo is larger than ${MAX_PHOTO_MB} MB.`));
    const about = `${label(stop.damage_class)}, ${whereabouts(stop)}`;
    record(where, about, { outcome: value, material, ...(size && { photo }) }).catch(setError);
  }
  return html`<form class="stack" onSubmit=${(/** @type {Event} */ event) => event.preventDefault()}>
    <details><summary>Add a photo or the material used</summary><div class="stack">
      <${Field} text="Photo" type="file" name="photo" accept="image/*" />
      <${Field} text="Material used" name="material" maxlength="200" />
    </div></details>
    <${Alert} error=${error} />
    <div class="actions">${OUTCOMES.map(
      (outcome, index) =>
        html`<button type="button" class=${index ? "" : "primary"} value=${outcome} onClick=${answer}>${label(outcome)}</button>`,
    )}</div>
  </form>`;
}

/** @param {{order: WorkOrder, stop: Stop}} props */
function StopCard({ order, stop }) {
  const [error, setError] = useState(/** @type {Error | null} */ (null));
  const where = stopPath(order, stop);
  const waiting = state.get().pending.find(({ key, refusal }) => key === where && !refusal);
  const recorded = waiting?.fields.outcome ?? stop.reported_outcome;
  const settled = recorded ?? (stop.current_state !== "open" && stop.current_state);
  const undo = () => takeBack(where).then(() => setError(null), setError);
  return html`<li class="card" aria-label="Stop ${stop.position}">
    <div class="stop"><span class="rank ${settled ? "" : "soon"}">${stop.position}</span>
      <div class="grow"><h3>${whereabouts(stop)}</h3>
        <small>${[label(stop.damage_class), ...stop.request_ids].join(" · ")}</small></div>
      ${stop.severity && !settled && html`<${Badge} name=${stop.severity} />`}</div>
    ${
      settled
        ? html`<div class="spread"><p><${Badge} name=${settled} /> ${waiting && "Not sent yet"}</p>
            ${recorded && html`<button onClick=${undo}>Undo</button>`}</div><${Alert} error=${error} />`
        : html`${stop.photo_key && html`<img class="evidence" src="${API}/${where}/photo" alt="The damage as it was reported" />`}
          <a class="button" rel="noreferrer" href="https://www.google.com/maps/dir/?api=1&destination=${stop.lat},${stop.lon}">
            <${Icon} name="locate" />Navigate</a>
          <${Answers} stop=${stop} where=${where} />`
    }
  </li>`;
}

/** @param {WorkOrder} order */
const Order = (order) =>
  html`<h2>${[order.crew, weekday(order.planned_for), count(order.stops.length, "stop")].filter(Boolean).join(" · ")}</h2>
    <ol class="stack">${order.stops.map((stop) => html`<${StopCard} key=${stop.defect_id} order=${order} stop=${stop} />`)}</ol>`;

function CrewPage() {
  const { name, day, pending, error } = state.use();
  const unsent = pending.filter(({ refusal }) => !refusal).length;
  const chosen = new URLSearchParams(location.search).get("crew");
  const tabs = day?.crews.map((crew) => ({ href: `?${query({ crew })}`, text: crew, current: crew === chosen }));
  return html`<h1>Today's stops</h1>
    <div role="status">${
      error &&
      html`<p class="alert warn">
      ${error.status ? error.message : "There is no signal. You can go on working."}
      ${unsent > 0 && ` ${count(unsent, "stop")} will be sent when it is back.`}</p>`
    }</div>
    ${pending
      .filter(({ refusal }) => refusal)
      .map(
        ({ key, about, refusal }) =>
          html`<div class="alert bad stack" role="alert"><p><strong>${about} was not recorded.</strong> ${refusal}</p>
        <button onClick=${() => takeBack(key)}>Understood</button></div>`,
      )}
    ${tabs && (tabs.length > 1 || !day.orders.length) && html`<${Tabs} look="pills" name="Crews" tabs=${tabs} />`}
    ${day?.orders.map(Order)}
    ${
      day?.orders.length === 0 &&
      html`<${Empty} icon="truck" title="No stops today">
      ${!day.crews.length && "Your account is in no crew yet. A supervisor adds it under Work orders."}<//>`
    }
    ${name && !error && html`<button onClick=${() => call("DELETE", "session").then(leave)}>Sign ${name} out</button>`}`;
}

show(CrewPage);
void synchronise();
addEventListener("online", synchronise);
setInterval(() => document.hidden || synchronise(), SYNCHRONISE_MS);
void navigator.serviceWorker?.register("/crew-worker.js", { scope: "/crew" });
