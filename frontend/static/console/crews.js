// @ts-check
// Describing crews, which planning and the crews' phones need.
import { chosenPosition } from "../map/picker.js";
import { path, query } from "../shared/api.js";
import { Ask, Field, FieldError, fault, Tick } from "../shared/forms.js";
import { html } from "../shared/view.js";
import { Card, Table } from "../shared/widgets.js";
import { CLASSES, label, number } from "../shared/words.js";
import { PinFields } from "./corrections.js";
import { Waiting } from "./listing.js";
import { act, may, useLive } from "./live.js";
import { NumberInput, readNumber } from "./numbers.js";

const WEEKDAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
/** @type {Omit<Crew, "name" | "depot_lat" | "depot_lon">} */
const USUAL = {
  starts_at: "07:00",
  hours: 8,
  weekdays: WEEKDAYS.slice(0, 5),
  minutes: { pothole: 20 },
  speed_kmh: 30,
  members: [],
};

/** @param {FormData} data */
function descriptionIn(data) {
  const { lat, lon } = chosenPosition(data);
  const minutes = CLASSES.map((name) => [name, readNumber(data, `minutes.${name}`)]).filter(
    ([, value]) => value !== null,
  );
  if (!minutes.length) throw fault("minutes.pothole", "Give the minutes for at least one kind of repair.");
  return {
    depot_lat: lat,
    depot_lon: lon,
    starts_at: data.get("starts_at"),
    hours: readNumber(data, "hours"),
    speed_kmh: readNumber(data, "speed_kmh"),
    weekdays: data.getAll("weekdays"),
    minutes: Object.fromEntries(minutes),
    members: String(data.get("members"))
      .split("\n")
      .map((name) => name.trim())
      .filter(Boolean),
  };
}

/** @param {{crew?: Crew, crews: Crew[]}} props */
function Describe({ crew, crews }) {
  const shown = crew ?? USUAL;
  const depot = crew ?? crews.at(-1);
  /** @param {FormData} data */
  function save(data) {
    const name = crew?.name ?? String(data.get("name")).trim();
    if (!crew && crews.some((other) => other.name === name)) throw fault("name", "Another crew has this name.");
    return act("The crew is saved.", "PUT", path`crews/${name}`, descriptionIn(data));
  }
  return html`<${Ask} text=${crew ? "Change…" : "Add a crew…"} title=${crew?.name ?? "Add a crew"} submit="Save crew" onSubmit=${save}>
    ${!crew && html`<${Field} text="Name" name="name" maxlength="100" required />`}
    <fieldset><legend>Depot</legend><${PinFields} start=${depot && { lat: depot.depot_lat, lon: depot.depot_lon }} /></fieldset>
    <div class="halves">
      <${Field} text="Leaves at" type="time" name="starts_at" defaultValue=${shown.starts_at.slice(0, 5)} required />
      <${Field} as=${NumberInput} text="Hours a day" name="hours" value=${shown.hours} required />
      <${Field} as=${NumberInput} text="Average speed in km/h" name="speed_kmh" value=${shown.speed_kmh} required />
    </div>
    <fieldset class="actions"><legend>Works on</legend>${WEEKDAYS.map(
      (name) =>
        html`<${Tick} name="weekdays" value=${name} defaultChecked=${shown.weekdays.includes(name)}>${label(name)}<//>`,
    )}
      <${FieldError} name="weekdays" /></fieldset>
    <fieldset class="halves"><legend>Minutes for each kind of repair that it does</legend>${CLASSES.map(
      (name) =>
        html`<${Field} as=${NumberInput} text=${label(name)} name="minutes.${name}" value=${shown.minutes[name]} />`,
    )}</fieldset>
    <${Field} as="textarea" text="Members" hint="The accounts that see its orders on their phones, one on each line"
      name="members" defaultValue=${shown.members.join("\n")} />
  <//>`;
}

export function Crews() {
  /** @type {Loaded<Crew[]>} */
  const { data: crews, error } = useLive("crews");
  if (!crews) return html`<${Waiting} error=${error} />`;
  /** @type {Record<string, (crew: Crew) => Children>} */
  const columns = {
    Crew: (crew) => crew.name,
    Works: (crew) =>
      `${crew.weekdays.map(label).join(", ")}, ${number(crew.hours)} h from ${crew.starts_at.slice(0, 5)}`,
    Repairs: (crew) =>
      Object.entries(crew.minutes)
        .map(([name, minutes]) => `${label(name)} ${minutes} min`)
        .join(", "),
    Members: (crew) => crew.members.join(", "),
    Actions: (crew) =>
      may("operate") &&
      html`<div class="actions small">
      <a class="button" href="/crew?${query({ crew: crew.name })}" target="_blank">Phone view</a>
      <${Describe} crew=${crew} crews=${crews} />
      <${Ask} look="danger" text="Remove…" title="Remove ${crew.name}" submit="Remove"
        onSubmit=${() => act("The crew is removed.", "DELETE", path`crews/${crew.name}`)}><p>Its work orders keep its name.</p><//></div>`,
  };
  return html`<${Card} title="Crews" about="A plan starts and ends each crew's day at its depot.">
    ${crews.length > 0 && html`<${Table} name="Crews" rows=${crews} columns=${columns} numbers=${["Actions"]} />`}
    ${may("operate") && html`<div><${Describe} crews=${crews} /></div>`}
  <//>`;
}
