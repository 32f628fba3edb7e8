// @ts-check
// The resurfacing that a budget buys, and the treatments that it is chosen from.
import { API } from "../shared/api.js";
import { Ask, Field, Form } from "../shared/forms.js";
import { link } from "../shared/route.js";
import { store } from "../shared/store.js";
import { html } from "../shared/view.js";
import { Alert, Facts, Paged, Table } from "../shared/widgets.js";
import { distance, label, number, percent } from "../shared/words.js";
import { districtQueryNow } from "./filters.js";
import { act, may, useLive } from "./live.js";
import { NumberInput, readNumber } from "./numbers.js";

const budget = store(null);
const TREATMENT = {
  condition_from: "From",
  condition_below: "Below",
  condition_after: "After",
  cost_per_m2: "Cost of a m²",
};
const BY_CLASS = { widths_m: "Width in m", class_weights: "Weight" };
const asked = () => `budget=${budget.get()}&${districtQueryNow()}`;

/** @param {boolean} wanted @returns {Loaded<Programme>} */
export const useProgramme = (wanted) => useLive(budget.use() !== null && wanted && `programme?${asked()}`);

function Rules() {
  const rules = useLive("programme/rules").data;
  /** @type {Loaded<(Layer & {road_classes: object})[]>} */
  const { data: layers } = useLive("layers");
  if (!rules) return null;
  const classes = Object.keys(layers?.find(({ kind }) => kind === "streets")?.road_classes ?? {}).filter(Boolean);
  /** @param {FormData} data */
  function save(data) {
    const changed = structuredClone(rules);
    for (const treatment of changed.treatments)
      for (const field of Object.keys(TREATMENT)) treatment[field] = readNumber(data, `${field}.${treatment.name}`);
    for (const field of Object.keys(BY_CLASS))
      for (const name of classes) changed[field][name] = readNumber(data, `${field}.${name}`) ?? undefined;
    return act("The treatments are saved.", "PUT", "programme/rules", {
      ...changed,
      width_m: readNumber(data, "width_m"),
    });
  }
  /** @param {string} name @param {{name: string}[]} rows @param {object} headings @param {(row: any, field: string) => number} value */
  const table = (name, rows, headings, value) =>
    html`<${Table} name=${name} rows=${rows} columns=${Object.fromEntries([
      [name, (/** @type {{name: string}} */ row) => label(row.name)],
      ...Object.entries(headings).map(([field, heading]) => [
        heading,
        (/** @type {{name: string}} */ row) =>
          html`<${NumberInput} name="${field}.${row.name}" value=${value(row, field)} aria-label="${heading}: ${row.name}" />`,
      ]),
    ])} />`;
  return html`<${Ask} text="Treatments…" title="Treatments and road classes" submit="Save" onSubmit=${save}>
    <small>Each treatment is for a range of condition, and brings a street to the condition after it.</small>
    ${table("Treatment", rules.treatments, TREATMENT, (row, field) => row[field])}
    ${
      classes.length > 0 &&
      table(
        "Road class",
        classes.map((name) => ({ name })),
        BY_CLASS,
        (row, field) => rules[field][row.name],
      )
    }
    <${Field} as=${NumberInput} text="Any other street's width in metres" name="width_m" value=${rules.width_m} required />
  <//>`;
}

/** @param {Project} project */
const ProjectRow = ({ street, district, treatment, length_m, cost, segment_ids }) =>
  html`<a class="row" href=${link("condition", "segment", segment_ids[0])}>
    <span class="grow"><strong>${street ?? "A street without a name"}</strong>
      <small>${[label(treatment), distance(length_m), district].filter(Boolean).join(" · ")}</small></span>
    <span class="score">${number(cost)}</span></a>`;

/** @type {Record<string, (share: Programme["districts"][0]) => string>} */
const SHARES = {
  District: (it) => it.district ?? "In no district",
  Cost: (it) => number(it.cost),
  Share: (it) => percent(it.share),
};

/** @param {Loaded<Programme>} props */
export const ProgrammePanel = ({ data, error }) =>
  html`<div class="detail">
      <${Form} look="in-line" submit="Propose" onSubmit=${(/** @type {FormData} */ form) => budget.set(readNumber(form, "budget", { money: true }))}>
        <${Field} as=${NumberInput} text="Budget" name="budget" value=${budget.get()} required /><//>
      <div class="actions">${may("operate") && html`<${Rules} />`}
        ${data && html`<a class="button" href="${API}/exports/programme.csv?${asked()}" download>programme.csv</a>`}</div>
      <${Alert} error=${error} />
      ${
        data &&
        html`<${Facts} look="figures" items=${{ Projects: number(data.projects.length), Spent: number(data.spent), "Cost of all": number(data.cost_of_all) }} />
        <${Table} name="Districts" rows=${data.districts} columns=${SHARES} numbers=${["Cost", "Share"]} />`
      }
    </div>
    ${data && html`<${Paged} items=${data.projects} item=${ProjectRow} />`}`;
