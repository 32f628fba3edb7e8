// @ts-check
// The city's name, zone, streets and districts, and the first steps that lead through them.
import { call } from "../shared/api.js";
import { config } from "../shared/config.js";
import { Field, Form, Tick } from "../shared/forms.js";
import { link } from "../shared/route.js";
import { html } from "../shared/view.js";
import { Card, Heading } from "../shared/widgets.js";
import { LayerCard, LoadLayer } from "./layer-files.js";
import { Waiting } from "./listing.js";
import { act, attempt, may, useLive } from "./live.js";
import { ZoneField } from "./zone.js";

const MAP_FILES = ["streets", "districts"];

/** @param {{configuration: Configuration, submit: string}} props */
function NameAndZone({ configuration, submit }) {
  const zone = configuration.timezone_chosen ? config.timezone : Intl.DateTimeFormat().resolvedOptions().timeZone;
  /** @param {FormData} data */
  async function save(data) {
    await call("PATCH", "configuration", { name: data.get("name") });
    await call("PUT", "configuration/timezone", { timezone: data.get("timezone") });
    location.reload();
  }
  return html`<${Form} look="in-line" submit=${submit} onSubmit=${save}>
    <${Field} text="What the city is called" name="name" defaultValue=${configuration.name} maxlength="100" />
    <${ZoneField} text="The city's time zone" chosen=${zone} />
  <//>`;
}

/** @param {{configuration: Configuration, layers: Layer[]}} props */
function NextStep({ configuration, layers }) {
  const missing = MAP_FILES.find((kind) => !layers.some((layer) => layer.kind === kind));
  if (!configuration.timezone_chosen)
    return html`<p><strong>Step 1 of 3.</strong> Times and dates are in UTC until you say where the city is.</p>
      <${NameAndZone} configuration=${configuration} submit="Save and go on" />`;
  if (configuration.set_up || !missing) return null;
  const later = attempt(() => act("You can load them under City.", "PATCH", "configuration", { set_up: true }));
  return html`<p><strong>Step ${MAP_FILES.indexOf(missing) + 2} of 3.</strong>
      ${missing === "streets" ? " Its streets give the map and the addresses." : " Its districts filter lists and reports."}</p>
    <div class="actions"><${LoadLayer} kind=${missing} look="primary" /><button onClick=${later}>Not now</button></div>`;
}

/** Each question stays until it is answered, and the console works meanwhile. */
export function FirstSteps() {
  const [configuration, layers, retention] = ["configuration", "layers", "retention"].map(
    (where) => useLive(where).data,
  );
  if (!configuration || !layers || !retention) return null;
  return html`<section class="notice question" aria-label="First steps">
    <${NextStep} configuration=${configuration} layers=${layers} />
    ${
      !retention.policy &&
      html`<p>Photos and contact details are kept for ever until you${" "}
      <a href=${link("privacy")}>say how long to keep them</a>.</p>`
    }
  </section>`;
}

export function CityView() {
  const { data: configuration, error } = useLive("configuration");
  const layers = useLive("layers").data;
  /** @param {Changed} event */
  const follow = ({ currentTarget: { checked } }) =>
    attempt(() => act("The service area is changed.", "PATCH", "configuration", { area_follows_layers: checked }))();
  if (!configuration || !layers) return html`<main class="sheet"><${Waiting} error=${error} /></main>`;
  return html`<main class="sheet">
    <header><${Heading}>City<//></header>
    ${
      may("admin") &&
      html`<${Card} title="Name, zone and service area" about="Residents see the name on the form and in their mail.">
      <${NameAndZone} configuration=${configuration} submit="Save" />
      <${Tick} checked=${configuration.area_follows_layers} onChange=${follow}
        hint="A report from further away waits for someone to place it.">The service area is that of the streets and districts<//>
    <//>`
    }
    <div class="columns">${MAP_FILES.map((kind) => html`<${LayerCard} kind=${kind} layers=${layers} />`)}</div>
  </main>`;
}
