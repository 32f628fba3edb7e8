// What is drawn on the map, and how.
import { useLayoutEffect } from "../shared/view.js";
import { CLASS_COLOURS } from "../shared/words.js";

const INK = "#1c3f6e";
const classColour = ["match", ["get", "class"], ...Object.entries(CLASS_COLOURS).flat(), "#667085"];
const when = (property, yes, no) => ["case", ["to-boolean", ["get", property]], yes, no];
const byZoom = (...stops) => ["interpolate", ["linear"], ["zoom"], ...stops];
const byWeight = (...stops) => ["interpolate", ["linear"], ["get", "weight"], ...stops];

const LAYERS = [
  ["outlines", "fill", { "fill-color": INK, "fill-opacity": when("selected", 0.14, 0.06), "fill-antialias": false }],
  [
    "outlines",
    "line",
    { "line-color": INK, "line-opacity": when("selected", 0.9, 0.35), "line-width": when("selected", 2, 1) },
  ],
  ["segments", "line", { "line-color": ["get", "colour"], "line-width": when("selected", 10, 5) }],
  ["route", "line", { "line-color": ["coalesce", ["get", "colour"], INK], "line-width": 3 }],
  [
    "clusters",
    "circle",
    {
      "circle-color": byWeight(0, "#7b95b8", 0.35, "#e8a33d", 0.8, "#d1242f"),
      "circle-radius": byZoom(9, byWeight(0, 1.2, 1, 6), 13, byWeight(0, 3, 1, 18)),
      "circle-opacity": 0.75,
    },
  ],
  [
    "defects",
    "circle",
    {
      "circle-color": when("verified", classColour, "#fff"),
      "circle-radius": byZoom(11, when("selected", 9, 2), 17, when("selected", 11, 6)),
      "circle-stroke-color": when("verified", when("selected", "#101828", "#fff"), classColour),
      "circle-stroke-width": byZoom(11, when("selected", 3, 1), 17, when("selected", 3, 2)),
    },
  ],
].map(([name, type, paint]) => ({ id: `roadtriage-${name}-${type}`, source: `roadtriage-${name}`, type, paint }));

export const PICKABLE = ["defects-circle", "clusters-circle", "outlines-fill"].map((name) => `roadtriage-${name}`);

const collection = (features) => ({ type: "FeatureCollection", features });
export const feature = (type, coordinates, properties = {}) => ({
  type: "Feature",
  geometry: { type, coordinates },
  properties,
});

export const defectPoint = (defect, selected = false) =>
  feature("Point", [defect.lon, defect.lat], {
    id: defect.id,
    class: defect.damage_class,
    verified: defect.verified,
    selected,
  });

const emptySources = () =>
  Object.fromEntries(LAYERS.map(({ source }) => [source, { type: "geojson", data: collection([]) }]));

export const overBaseMap = (base) => ({
  version: 8,
  ...base,
  sources: { ...base.sources, ...emptySources() },
  layers: [...base.layers, ...LAYERS],
});

/** Keeps the source `name` filled with what `features` gives, again whenever one of `inputs` changes. */
export function useSource(map, name, features, inputs) {
  useLayoutEffect(() => {
    const fill = () => map.getSource(`roadtriage-${name}`)?.setData(collection(features()));
    fill();
    return map.on("style.load", fill).unsubscribe; // A base map may replace the style at any moment.
  }, [map, ...inputs]);
}
