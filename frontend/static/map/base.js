// @ts-check
// The city's own streets and districts, under everything else. Names are drawn in the page's font.
import { API } from "../shared/api.js";
import { config } from "../shared/config.js";

const MAX_TILE_ZOOM = 15;
/** @typedef {[name: string, level: number, points: number[][]]} Row */

/** @param {number} extraPx */
const streetWidth = (extraPx) => [
  ...["interpolate", ["exponential", 1.6], ["zoom"]],
  ...[10, ["+", extraPx / 2, 0.3, ["*", 0.5, ["get", "level"]]]],
  ...[18, ["+", extraPx, 14, ["*", 4, ["get", "level"]]]],
];

/** @param {string} colour @param {number} minzoom */
const names = (colour, minzoom) => ({
  type: "symbol",
  minzoom,
  layout: { "symbol-placement": "line", "text-field": ["get", "name"], "text-font": ["Inter"], "text-size": 12 },
  paint: { "text-color": colour, "text-halo-color": "#fff", "text-halo-width": 1.5 },
});

/** @param {object} paint */
const line = (paint) => ({ type: "line", layout: { "line-cap": "round", "line-join": "round" }, paint });

/** @type {[string, object][]} */
const LAYERS = [
  ["streets", line({ "line-color": "#aab4c3", "line-width": streetWidth(1.5) })],
  ["streets", line({ "line-color": ["step", ["get", "level"], "#fff", 2, "#fff3cf"], "line-width": streetWidth(0) })],
  ["districts", line({ "line-color": "#8a6bb8", "line-width": 1.2, "line-dasharray": [3, 3] })],
  ["districts", names("#67489a", 12)],
  ["streets", names("#414b5e", 13)],
];

/** A page without a server holds its lines itself. @param {Row[]} rows */
const fromRows = (rows) => ({
  type: "geojson",
  attribution: config.streets.credit ?? "",
  data: {
    type: "FeatureCollection",
    features: rows.map(([name, level, coordinates]) => ({
      type: "Feature",
      geometry: { type: "LineString", coordinates },
      properties: { name, level },
    })),
  },
});

/** The sources and layers of a style, of which there are none until the city has loaded its files. */
export function baseMap() {
  if (!config.streets) return { sources: {}, layers: [] };
  const { bounds, credit, streets, districts } = config.streets;
  const tiles = [`${location.origin}${API}/streets/tiles/{z}/{x}/{y}.mvt`];
  /** @param {string} name */
  const source = (name) => (bounds ? { source: "city", "source-layer": name } : { source: name });
  return {
    sources: bounds
      ? { city: { type: "vector", tiles, bounds, maxzoom: MAX_TILE_ZOOM, attribution: credit ?? "" } }
      : { streets: fromRows(streets), districts: fromRows(districts) },
    layers: [
      { id: "ground", type: "background", paint: { "background-color": "#edf1f5" } },
      ...LAYERS.map(([name, look], index) => ({ id: `${name}-${index}`, ...source(name), ...look })),
    ],
  };
}
