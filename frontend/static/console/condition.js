// @ts-check
// The streets coloured by their condition, and what has changed since a day.
import { boundsOf, MapFrame, useMapEvent } from "../map/frame.js";
import { feature, useSource } from "../map/layers.js";
import { API, path, query } from "../shared/api.js";
import { Field } from "../shared/forms.js";
import { useOverlay, ZoomablePhoto } from "../shared/photo.js";
import { go, link } from "../shared/route.js";
import { html, useMemo, useState } from "../shared/view.js";
import { Back, Empty, Heading, Paged, Table, Tabs } from "../shared/widgets.js";
import { day, number, percent } from "../shared/words.js";
import { DistrictFilter, districtQueryNow, filters } from "./filters.js";
import { Waiting } from "./listing.js";
import { useLive } from "./live.js";
import { ProgrammePanel, useProgramme } from "./programme.js";

/** @typedef {{text: string, colour: string}} Band */
/** @typedef {{surveyed_at: string, condition: number | null, coverage: number, report_ids: string[]}} Survey */
const GREY = "#8792a5";
const BANDS = [
  { from: 85, text: "Sound", colour: "#14683c" },
  { from: 70, text: "Fair", colour: "#7fb241" },
  { from: 55, text: "Worn", colour: "#e8b53d" },
  { from: 30, text: "Poor", colour: "#e0701f" },
  { from: 0, text: "Failed", colour: "#a51a24" },
];
const UNSEEN = { text: "Too little seen", colour: GREY };
/** @type {Record<string, Band>} */
const CHANGES = {
  worse: { text: "Got worse", colour: "#a51a24" },
  better: { text: "Repaired", colour: "#14683c" },
  not_driven: { text: "Still to be driven", colour: "#7c3aed" },
  new: { text: "First score", colour: "#1d63d8" },
  same: { text: "Unchanged", colour: GREY },
};

/** @param {SegmentFeature} segment @returns {Band} */
const bandOf = ({ properties: { condition, change } }) =>
  CHANGES[change ?? ""] ?? BANDS.find(({ from }) => condition !== null && condition >= from) ?? UNSEEN;
/** @param {number | null | undefined} condition */
const score = (condition) => (typeof condition === "number" ? number(condition, 0) : "–");
/** @param {Band} band */
const Swatch = ({ text, colour }) =>
  html`<span><span class="dot" style=${{ "--colour": colour }}></span>${text}</span>`;

/** @param {SegmentFeature} segment */
function Row(segment) {
  const { street, condition, change, earlier_condition } = segment.properties;
  return html`<a class="row" href=${link("condition", "segment", segment.id)}>
    <span class="grow"><strong>${street ?? "A street without a name"}</strong><small>${Swatch(bandOf(segment))}</small></span>
    <span class="score">${score(condition)}<small>${change ? `was ${score(earlier_condition)}` : "of 100"}</small></span></a>`;
}

/** @param {{id: string}} props */
function Frame({ id }) {
  const [report, overlay] = [useLive(path`reports/${id}`).data, useOverlay()];
  return report?.photo_url && html`<${ZoomablePhoto} report=${report} overlay=${overlay} />`;
}

/** @param {{id: string}} props */
function SegmentPanel({ id }) {
  /** @type {Loaded<{name: string, surveys: Survey[]}>} */
  const { data, error } = useLive(path`segments/${id}`);
  const [shown, setShown] = useState(0);
  if (!data) return html`<${Waiting} error=${error} />`;
  /** @type {Record<string, (survey: Survey) => Children>} */
  const columns = {
    Surveyed: (it) =>
      html`<button aria-pressed=${it === data.surveys[shown]} onClick=${() => setShown(data.surveys.indexOf(it))}>${day(it.surveyed_at)}</button>`,
    Condition: (it) => score(it.condition),
    Seen: (it) => percent(it.coverage),
  };
  return html`<div class="detail"><${Back} href=${link("condition")}>Condition<//><${Heading}>${data.name}<//>
    <${Table} name="Surveys" rows=${data.surveys} columns=${columns} numbers=${["Condition", "Seen"]} />
    <h2>Frames of ${day(data.surveys[shown]?.surveyed_at)}, in order</h2>
    <${Paged} key=${shown} look="stack" size=${8} items=${data.surveys[shown]?.report_ids.map((it) => ({ id: it })) ?? []}
      item=${(/** @type {{id: string}} */ frame) => html`<${Frame} id=${frame.id} />`} /></div>`;
}

/** @param {{map: MapLibre, segments: SegmentFeature[], marked: string[]}} props */
function Layers({ map, segments, marked }) {
  const chosen = new Set(marked);
  const lines = () =>
    segments.map((it) =>
      feature("LineString", it.geometry.coordinates, {
        id: it.id,
        colour: bandOf(it).colour,
        selected: chosen.has(it.id),
      }),
    );
  useSource(map, "segments", lines, [segments, marked.join()]);
  useMapEvent(map, "click", (/** @type {{point: {x: number, y: number}}} */ { point: { x, y } }) => {
    const [picked] = map.queryRenderedFeatures(
      [
        [x - 5, y - 5],
        [x + 5, y + 5],
      ],
      { layers: ["roadtriage-segments-line"] },
    );
    if (picked) go("condition", "segment", picked.properties.id);
  });
  const present = new Set(segments.map(bandOf));
  return html`<p class="legend" hidden=${!present.size}>${[...Object.values(CHANGES), ...BANDS, UNSEEN].filter((it) => present.has(it)).map(Swatch)}</p>`;
}

/** @param {{route: string[]}} props */
export function ConditionView({ route: [, part, id] }) {
  const [since, setSince] = useState("");
  /** @type {Loaded<{features: SegmentFeature[]}>} */
  const { data, error } = useLive(`segments?${query({ since, district: filters.get().district })}`);
  const programme = useProgramme(part === "programme");
  const segments = useMemo(() => {
    /** @param {SegmentFeature} it */
    const order = ({ properties: { change = "", condition } }) =>
      1000 * Object.keys(CHANGES).indexOf(change) + (condition ?? 101);
    return data?.features.toSorted((one, other) => order(one) - order(other)) ?? [];
  }, [data]);
  const bounds = useMemo(
    () =>
      boundsOf(
        segments
          .filter((it) => !id || it.id === id)
          .flatMap((it) => it.geometry.coordinates.map(([lon, lat]) => ({ lat, lon }))),
      ),
    [id, segments.length],
  );
  const marked = id ? [id] : (programme.data?.projects.flatMap((it) => it.segment_ids) ?? []);
  const list = html`<div class="detail"><div class="in-line">
      <${Field} text="Compare with before" type="date" value=${since} onChange=${(/** @type {Changed} */ event) => setSince(event.currentTarget.value)} />
      <a class="button" href="${API}/exports/segments.geojson?${districtQueryNow()}" download>segments.geojson</a></div></div>
    ${data ? html`<${Paged} items=${segments} item=${Row} />` : html`<${Waiting} error=${error} />`}
    ${
      data &&
      !segments.length &&
      html`<${Empty} icon="road" title="No street has been surveyed">
      Load the streets under City, and send a video or drone photos under Import.<//>`
    }`;
  return html`<main class="workspace">
    <div class="panel" key=${id}>${
      id
        ? html`<${SegmentPanel} id=${id} />`
        : html`<div class="detail"><${Heading}>Condition<//>
            <small>From 0, failed, to 100, sound. It is an estimate from pictures, and no certified PCI.</small><${DistrictFilter} /></div>
          <${Tabs} name="Condition" tabs=${[
            { href: link("condition"), text: "Streets", current: part !== "programme" },
            { href: link("condition", "programme"), text: "Programme", current: part === "programme" },
          ]} />
          ${part === "programme" ? html`<${ProgrammePanel} ...${programme} />` : list}`
    }</div>
    <${MapFrame} name="Map of the streets' condition" bounds=${bounds}>
      ${(/** @type {MapLibre} */ map) => html`<${Layers} map=${map} segments=${segments} marked=${marked} />`}<//>
  </main>`;
}
