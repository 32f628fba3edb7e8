// What the city cares about, how soon, and what it costs.
import { Ask, fault, Field, Form, Tick } from "../shared/forms.js";
import { html } from "../shared/view.js";
import { Card, Dot, Heading, Table } from "../shared/widgets.js";
import { CLASSES, label, number } from "../shared/words.js";
import { LayerCard } from "./layer-files.js";
import { Waiting } from "./listing.js";
import { act, may, useLive } from "./live.js";
import { NumberInput, readNumber } from "./numbers.js";

const BY_CLASS = { weights: "Weight", deadline_days: "Deadline in days", unit_costs: "Cost of a repair" };
const UPLIFTS = {
  uplift_per_30_days: ["Age", "For each 30 days since the first report"],
  uplift_per_10k_vehicles: ["Traffic", "For each 10,000 vehicles a day"],
  uplift_per_accident: ["Accidents", "For each accident nearby"],
  max_uplift: ["Limit", "The most that each of these adds"],
  road_radius_m: ["Reach of a road", "In metres"],
  accident_radius_m: ["Reach of an accident", "In metres"],
};

/** A field is named as `trip_cost` or `weights.pothole`. An empty one is left out. */
function policyIn(data) {
  const policy = { weights: {}, deadline_days: {}, unit_costs: {}, road_class_uplifts: {} };
  policy.rank_survey_cracks = data.has("rank_survey_cracks");
  data.delete("rank_survey_cracks");
  for (const name of data.keys()) {
    const [, field, key] = /^([^.]+)(?:\.(.+))?$/s.exec(name);
    const value = readNumber(data, name, { money: field.includes("cost") });
    if (value === null && field === "weights")
      throw fault(name, "Each class needs a weight; 0 leaves it out of the score.");
    if (value !== null && key) policy[field][key] = value;
    else if (value !== null) policy[field] = value;
  }
  return policy;
}

function PolicyForm({ policy, roadClasses }) {
  const cell =
    (field, heading) =>
    ({ name }) =>
      html`<${NumberInput} name="${field}.${name}"
        value=${policy[field][name]} aria-label="${heading}: ${label(name)}" />`;
  const single = (name, text, hint) =>
    html`<${Field} as=${NumberInput} text=${text} hint=${hint} name=${name} value=${policy[name]} />`;
  const columns = Object.fromEntries(
    Object.entries(BY_CLASS).map(([field, heading]) => [heading, cell(field, heading)]),
  );
  const roads = [...new Set([...Object.keys(roadClasses), ...Object.keys(policy.road_class_uplifts)])].sort();
  return html`<${Form} submit="Save and rank again"
    onSubmit=${(data) => act("The policy is saved.", "PUT", "policy", policyIn(data))}>
    <div class="columns">
      <${Card} title="Classes of damage"
        about="A cluster's priority is the sum of its defects' scores. Deadlines count from the first report.">
        <${Table} name="Classes" rows=${CLASSES.map((name) => ({ name }))} numbers=${Object.values(BY_CLASS)}
          columns=${{ Class: ({ name }) => html`<${Dot} name=${name} />${label(name)}`, ...columns }} />
        <div class="halves">${single("trip_cost", "Cost of a trip", "Of sending a crew to one cluster")}</div>
        <${Tick} name="rank_survey_cracks" defaultChecked=${policy.rank_survey_cracks}
          hint="Otherwise they only count towards their street's condition.">Rank the cracks that only a survey has seen<//>
      <//>
      <${Card} title="Uplifts"
        about="A defect scores its weight × (1 + its uplifts), so 0.5 adds half. Traffic and accidents need their files.">
        <div class="halves">${Object.entries(UPLIFTS).map(([name, words]) => single(name, ...words))}</div>
        ${
          roads.length > 0 &&
          html`<${Table} name="Road classes"
            rows=${roads.map((name) => ({ name }))} numbers=${["Roads", "Uplift"]} columns=${{
            "Road class": ({ name }) => label(name),
            Roads: ({ name }) => number(roadClasses[name] ?? 0),
            Uplift: cell("road_class_uplifts", "Uplift"),
          }} />`
        }
      <//>
    </div>
  <//>`;
}

export function PolicyView() {
  const { data: policy, error } = useLive("policy");
  const layers = useLive("layers").data;
  const layerOf = (kind) => layers.find((layer) => layer.kind === kind);
  return html`<main class="sheet">
    <header>
      <${Heading}>Policy<//>
      ${
        may("operate") &&
        html`<${Ask} text="Restore defaults…" title="Restore the default policy" submit="Restore defaults"
        onSubmit=${() => act("The default policy is back.", "DELETE", "policy")}>
        <p>Weights, deadlines, uplifts and costs return to their defaults, and everything is ranked again.</p>
      <//>`
      }
    </header>
    ${
      policy && layers
        ? html`<fieldset class="stack" disabled=${!may("operate")}>
          <${PolicyForm} key=${JSON.stringify(policy)}
            policy=${policy} roadClasses=${(layerOf("roads") ?? layerOf("streets"))?.road_classes ?? {}} />
          <div class="columns">
            ${["roads", "accidents"].map((kind) => html`<${LayerCard} kind=${kind} layers=${layers} />`)}</div>
        </fieldset>`
        : html`<${Waiting} error=${error} />`
    }
  </main>`;
}
