// @ts-check
// A councillor's question: how one district fared in a period, beside the others.
import { query } from "../shared/api.js";
import { config } from "../shared/config.js";
import { Field } from "../shared/forms.js";
import { html, useState } from "../shared/view.js";
import { Card, Facts, PrintButton, Table } from "../shared/widgets.js";
import { days, number, plainDay } from "../shared/words.js";
import { DistrictFilter, filters } from "./filters.js";
import { Waiting } from "./listing.js";
import { useLive } from "./live.js";

/** @typedef {Record<string, number> & {district: string | null}} Figures */
/** @typedef {{start: string, reported: number, repaired: number}} Step */
/** @type {Record<string, (figures: Figures) => string>} */
const FIGURES = {
  Reported: (it) => number(it.reported),
  Repaired: (it) => number(it.repaired),
  "Repaired late": (it) => number(it.repaired_late),
  "Median time to repair": (it) => days(it.median_days_to_repair),
  "Open at the end": (it) => number(it.open),
  Overdue: (it) => number(it.overdue),
  "Median wait of the open": (it) => days(it.median_days_open),
};
const SERIES = /** @type {const} */ ([
  ["reported", "Reported", "#b35900"],
  ["repaired", "Repaired", "#14683c"],
]);
const [WIDTH, HEIGHT, MOST_LABELS] = [1000, 130, 7];

/** @param {{steps: Step[]}} props */
function Trend({ steps }) {
  const highest = Math.max(1, ...steps.flatMap((step) => [step.reported, step.repaired]));
  const slot = WIDTH / steps.length;
  /** @param {Step} step @param {number} at */
  const bars = (step, at) =>
    html`${SERIES.map(
      ([name, text, colour], side) => html`<rect x=${(at + 0.1 + 0.4 * side) * slot} width=${0.38 * slot}
        y=${HEIGHT * (1 - step[name] / highest)} height=${(HEIGHT * step[name]) / highest} fill=${colour}>
        <title>${text} from ${plainDay(step.start)}: ${step[name]}</title></rect>`,
    )}
      ${at % Math.ceil(steps.length / MOST_LABELS) === 0 && html`<text x=${at * slot} y=${HEIGHT + 16}>${plainDay(step.start)}</text>`}`;
  return html`<svg class="trend" viewBox="-50 -10 ${WIDTH + 110} ${HEIGHT + 32}" role="img" aria-label="Defects reported and repaired over time">
      ${[0, highest].map(
        (value) => html`<line x2=${WIDTH} transform="translate(0 ${value ? 0 : HEIGHT})" />
        <text x="-8" y=${(value ? 0 : HEIGHT) + 4} text-anchor="end">${number(value)}</text>`,
      )}
      ${steps.map(bars)}
    </svg>
    <p class="actions">${SERIES.map(([, text, colour]) => html`<span><span class="dot" style=${{ "--colour": colour }}></span>${text}</span>`)}</p>`;
}

export function DistrictReport() {
  const [period, setPeriod] = useState({});
  const { district } = filters.get();
  /** @type {Loaded<{since: string, until: string, city: Figures, districts: Figures[], trend: Step[]}>} */
  const { data, earlier, error } = useLive(`districts/report?${query({ ...period, district })}`);
  /** @param {string} text @param {"since" | "until"} name */
  const date = (text, name) => html`<${Field} text=${text} type="date" defaultValue=${(data ?? earlier)?.[name]}
    onChange=${(/** @type {Changed} */ event) => setPeriod({ ...period, [name]: event.currentTarget.value })} />`;
  const own = data && (data.districts.find((it) => it.district === district) ?? data.city);
  /** @param {Figures} it */
  const nameOf = (it) => (it === data?.city ? (config.city ?? "The whole city") : (it.district ?? "In no district"));
  return html`<div class="in-line screen-only"><${DistrictFilter} />${date("From", "since")}${date("Until", "until")}<${PrintButton} /></div>
    ${
      data && own
        ? html`<h2 class="headline">Road repairs: ${nameOf(own)}, ${plainDay(data.since)} to ${plainDay(data.until)}</h2>
          <${Facts} look="figures" items=${Object.fromEntries(Object.entries(FIGURES).map(([name, of]) => [name, of(own)]))} />
          <${Card} title="Trend"><${Trend} steps=${data.trend} /><//>
          <${Card} title="All districts" about="Times count from a defect's first report. Late and overdue go by the policy's deadlines.">
            <${Table} name="Districts" rows=${[...data.districts, data.city]} numbers=${Object.keys(FIGURES)}
              columns=${{ District: (/** @type {Figures} */ it) => (it === own ? html`<strong>${nameOf(it)}</strong>` : nameOf(it)), ...FIGURES }} />
          <//>`
        : html`<${Waiting} error=${error} />`
    }`;
}
