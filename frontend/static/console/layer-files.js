// @ts-check
// The city's own files: loading one, with a look at how it is read first.
import { call, query } from "../shared/api.js";
import { Ask, Field } from "../shared/forms.js";
import { html, useRef, useState } from "../shared/view.js";
import { Alert, Card } from "../shared/widgets.js";
import { count, day, label, number } from "../shared/words.js";
import { act } from "./live.js";

const FORMATS = "GeoJSON, a zipped Shapefile, GeoPackage or OpenStreetMap";
/** @type {Record<string, string>} */
const ABOUT = {
  streets: `Centre lines, as ${FORMATS}. They give the map, the addresses and the road classes.`,
  districts: `Wards or neighbourhoods, as ${FORMATS}.`,
  roads: "Only for road classes or traffic counts that the streets lack.",
  accidents: "Points, as CSV or GeoJSON.",
};
/** @type {Record<string, string>} */
const ROLES = {
  id: "Id of the block",
  name_prefix: "Direction before the name",
  name_type: "Type after the name",
  name_suffix: "Direction after the name",
  class: "Road class",
  left_from: "First number on the left",
  left_to: "Last number on the left",
  right_from: "First number on the right",
  right_to: "Last number on the right",
  traffic: "Vehicles a day",
};

/** @param {Reading} reading */
const size = (reading) => `${count(reading.feature_count, "feature")}, ${number(reading.skipped_count)} skipped`;

/** @param {{reading: Reading, onCorrect: (role: string, heading: string) => void}} props */
const Fields = ({ reading, onCorrect }) =>
  html`<p role="status">${size(reading)}.</p>
    <div class="halves">${
      reading.headings.length > 0 &&
      reading.roles.map(
        (role) =>
          html`<${Field} as="select" text=${ROLES[role] ?? label(role)} hint=${reading.examples[role] && `As in ${reading.examples[role]}`}
        onChange=${(/** @type {Changed} */ event) => onCorrect(role, event.currentTarget.value)}>
        ${["", ...reading.headings].map(
          (heading) =>
            html`<option value=${heading} selected=${heading === (reading.fields[role] ?? "")}>${heading || "None"}</option>`,
        )}
      <//>`,
      )
    }</div>`;

/** @param {Record<string, string>} corrections */
const asFields = (corrections) => Object.entries(corrections).map((pair) => pair.join("="));

/** @param {{kind: string}} props */
function FileFields({ kind }) {
  /** @typedef {{file?: File, corrections: Record<string, string>, reading?: Reading, error?: Refusal}} State */
  const [state, setState] = useState(/** @type {State} */ ({ corrections: {} }));
  const latest = useRef(state);
  /** @param {State} next */
  async function preview(next) {
    latest.current = next;
    setState(next);
    if (!next.file) return;
    const answer = await call(
      "POST",
      `layers/${kind}/preview?${query({ field: asFields(next.corrections) })}`,
      next.file,
    ).then(
      (reading) => ({ reading }),
      (error) => ({ error }),
    );
    if (latest.current === next) setState({ ...next, ...answer });
  }
  const { file, corrections, reading, error } = state;
  /** @param {string} role @param {string} heading */
  const correct = (role, heading) => preview({ file, reading, corrections: { ...corrections, [role]: heading } });
  return html`<${Field} text="File" hint=${ABOUT[kind]} type="file" name="file" required
      onChange=${(/** @type {Changed} */ event) => preview({ file: event.currentTarget.files?.[0], corrections: {} })} />
    <${Alert} error=${error} />
    ${reading ? html`<${Fields} reading=${reading} onCorrect=${correct} />` : file && !error && html`<p>Reading the file…</p>`}
    ${asFields(corrections).map((field) => html`<input type="hidden" name="correction" value=${field} />`)}`;
}

/** The map's files are named in the page itself, so it is loaded again. @param {string} kind */
const showChange = (kind) => ["streets", "districts"].includes(kind) && location.reload();

/** @param {{kind: string, look?: string}} props */
export function LoadLayer({ kind, look }) {
  /** @param {FormData} data */
  async function upload(data) {
    const file = /** @type {File} */ (data.get("file"));
    const wanted = query({ name: file.name.slice(-200), field: data.getAll("correction") });
    await act("The file is loaded.", "PUT", `layers/${kind}?${wanted}`, file);
    showChange(kind);
  }
  return html`<${Ask} look=${look} text="Load ${kind}…" title="Load ${kind}" submit="Load file" onSubmit=${upload}>
    <${FileFields} kind=${kind} /><//>`;
}

/** @param {{kind: string, layers: Layer[]}} props */
export function LayerCard({ kind, layers }) {
  const layer = layers.find((each) => each.kind === kind);
  const remove = () => act("The file is removed.", "DELETE", `layers/${kind}`).then(() => showChange(kind));
  return html`<${Card} title=${label(kind)} about=${ABOUT[kind]}>
    <p>${
      layer
        ? html`<strong>${layer.name}</strong><small>${size(layer)} · ${day(layer.uploaded_at)} by ${layer.uploaded_by}</small>
          <small>${Object.entries(layer.fields)
            .map(([role, heading]) => `${ROLES[role] ?? label(role)}: ${heading}`)
            .join(" · ")}</small>`
        : "No file is loaded."
    }</p>
    <div class="actions"><${LoadLayer} kind=${kind} />
      ${
        layer &&
        html`<${Ask} look="danger" text="Remove…" title="Remove the ${kind}" submit="Remove" onSubmit=${remove}>
        <p>To get them back, you will need the file again.</p><//>`
      }</div>
  <//>`;
}
