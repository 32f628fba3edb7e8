// Answering for the work: totals, waiting time, exports and the history.
import { API, download, query } from "../shared/api.js";
import { Icon } from "../shared/icons.js";
import { link } from "../shared/route.js";
import { html, useState } from "../shared/view.js";
import { Badge, Card, Facts, Heading, Table, Tabs } from "../shared/widgets.js";
import { count, days, label, number } from "../shared/words.js";
import { DistrictReport } from "./district-report.js";
import { filterQueryNow, filters, filtersSet } from "./filters.js";
import { History } from "./history.js";
import { Waiting } from "./listing.js";
import { attempt, tell, useLive } from "./live.js";
import { PlaceHistory } from "./place-history.js";

const AREAS_AT_FIRST = 8;
const FILTERED_EXPORTS = ["defects.geojson", "clusters.geojson", "roadtriage.gpkg", "defects.csv", "clusters.csv"];
const WHOLE_EXPORTS = ["reports.csv", "history.csv"];


const Breakdown = ({ counts, total }) =>
  html`<table class="breakdown">
    <tbody>
      ${Object.entries(counts)
        .filter(([, many]) => many)
        .sort((one, other) => other[1] - one[1])
        .map(
          ([name, many]) => html`<tr>
        <th scope="row">${label(name)}</th>
        <td><span class="term-bar"><span style=${{ width: `${(100 * many) / total}%` }}></span></span></td>
        <td class="number">${number(many)}</td>
      </tr>`,
        )}
    </tbody>
    <tfoot><tr><th colspan="2" scope="row">All</th><td class="number">${number(total)}</td></tr></tfoot>
  </table>`;

const Totals = ({ totals, waiting }) =>
  html`<${Facts} look="figures" items=${{
    "Open defects": number(totals.defects_by_state.open),
    "Waiting for a crew": number(totals.open_in_clusters),
    "With a crew": number(totals.open_in_work_orders),
    "Cracks from surveys": totals.open_in_condition > 0 && number(totals.open_in_condition),
    Repaired: number(totals.defects_by_state.repaired),
    "Said to be still broken": number(totals.disputed_repairs),
    "Median wait so far": days(waiting.open.median_days),
    "Median time to repair": days(waiting.repaired.median_days),
  }} />
    ${totals.failed_events > 0 && html`<p class="alert bad">
      ${count(totals.failed_events, "event")} could not be handled. The server's log has the errors.</p>`}
    <div class="columns">
      <${Card} title="Reports by status"><${Breakdown} counts=${totals.reports_by_status} total=${totals.reports} /><//>
      <${Card} title="Defects by state"><${Breakdown} counts=${totals.defects_by_state} total=${totals.defects} /><//>
    </div>`;

function Areas({ areas }) {
  const [all, setAll] = useState(false);
  const place = ({ bbox, bbox: [west, south, east, north] }) =>
    html`<a href="#/clusters?${query({ bbox: String(bbox) })}">
      Around ${((south + north) / 2).toFixed(3)}, ${((west + east) / 2).toFixed(3)}
    </a>`;
  const figures = {
    Open: (area) => number(area.open.count),
    "Median wait": (area) => days(area.open.median_days),
    "Longest wait": (area) => days(area.open.longest_days),
    Repaired: (area) => number(area.repaired.count),
    "Median time to repair": (area) => days(area.repaired.median_days),
  };
  return html`<${Card} title="Waiting time by area"
    about="Squares of 3 km, the longest waiting first, counted from each defect's first report.">
    <${Table} name="Areas" rows=${all ? areas : areas.slice(0, AREAS_AT_FIRST)}
      numbers=${Object.keys(figures)} columns=${{ Area: place, ...figures }} />
    ${!all && areas.length > AREAS_AT_FIRST &&
      html`<div><button onClick=${() => setAll(true)}>Show all ${number(areas.length)}</button></div>`}
  <//>`;
}

function saveLabels() {
  tell("Packing the labels…");
  return download("labels.zip", "GET", "exports/labels.zip");
}

function Exports() {
  const filterQuery = filterQueryNow();
  const fileLink = (suffix) => (name) =>
    html`<a class="button" href="${API}/exports/${name}${suffix}" download><${Icon} name="download" />${name}</a>`;
  return html`<${Card} title="Exports">
    <small>${filtersSet(filters.get()) ? "What passes the map's filters, of which some are on."
      : "The open defects and their clusters. The map's filters apply."}</small>
    <div class="actions">${FILTERED_EXPORTS.map(fileLink(`?${filterQuery}`))}</div>
    <small>Every report, the whole history, and people's decisions as training labels.</small>
    <div class="actions">
      ${WHOLE_EXPORTS.map(fileLink(""))}
      <button onClick=${attempt(saveLabels)}><${Icon} name="download" />labels.zip</button>
    </div>
  <//>`;
}

function Overview() {
  const [totals, waiting] = [useLive("totals"), useLive("waiting")];
  return html`${
      totals.data && waiting.data
        ? html`<div><${Badge} name=${totals.data.reconciled ? "totals_reconcile" : "totals_do_not_reconcile_yet"} /></div>
          <${Totals} totals=${totals.data} waiting=${waiting.data} /><${Areas} areas=${waiting.data.areas} />`
        : html`<${Waiting} error=${totals.error ?? waiting.error} />`
    }
    <${Exports} />
    <${History} />`;
}

const PARTS = [
  { name: "totals", text: "Totals", View: Overview },
  { name: "districts", text: "Districts", View: DistrictReport },
  { name: "place", text: "History of a place", View: PlaceHistory },
];

export function OversightView({ route }) {
  const shown = PARTS.find(({ name }) => name === route[1]) ?? PARTS[0];
  return html`<main class="sheet">
    <header class="screen-only">
      <${Heading}>Oversight<//>
      <${Tabs} look="pills" name="Oversight"
        tabs=${PARTS.map(({ name, text }) => ({ href: link("oversight", name), text, current: name === shown.name }))} />
    </header>
    <${shown.View} route=${route} />
  </main>`;
}
