// A MapLibre map that needs no map server. The library loads after the page is drawn, and only the map needs WebGL.
import { config } from "../shared/config.js";
import { say } from "../shared/say.js";
import { html, useEffect, useRef, useState } from "../shared/view.js";
import { Empty } from "../shared/widgets.js";
import { baseMap } from "./base.js";
import { drawGrid } from "./grid.js";
import { overBaseMap } from "./layers.js";

const FIT = { padding: 56, maxZoom: 17 };
const WORLD = [-170, -55, 170, 70];

export let maplibre;

/** West, south, east and north of things with `lat` and `lon`. */
export function boundsOf(places) {
  if (!places.length) return null;
  const grow = ([west, south, east, north], { lat, lon }) => [
    Math.min(west, lon),
    Math.min(south, lat),
    Math.max(east, lon),
    Math.max(north, lat),
  ];
  return places.reduce(grow, [180, 90, -180, -90]);
}

const DEGREE_M = 111_195;

/** The square that reaches so far from a place. */
export function boundsAround({ lat, lon }, reachM) {
  const [across, up] = [reachM / DEGREE_M / Math.cos((lat * Math.PI) / 180), reachM / DEGREE_M];
  return [lon - across, lat - up, lon + across, lat + up];
}

/** Good within a city. */
export const apartM = (one, other) =>
  DEGREE_M * Math.hypot(one.lat - other.lat, (one.lon - other.lon) * Math.cos((one.lat * Math.PI) / 180));

async function createMap(container, bounds, name, embedded) {
  maplibre = await import("../vendor/maplibre-gl/maplibre-gl.mjs");
  if (config.map_worker_url) maplibre.setWorkerUrl(config.map_worker_url);
  const map = new maplibre.Map({
    container,
    style: overBaseMap(baseMap()),
    bounds: bounds ?? config.streets?.bounds ?? config.service_area ?? WORLD,
    fitBoundsOptions: FIT,
    maxZoom: 20,
    maxPitch: 0,
    dragRotate: false,
    renderWorldCopies: false,
    cooperativeGestures: embedded,
    locale: { "Map.Title": name },
    attributionControl: { compact: true },
  });
  map.touchZoomRotate.disableRotation();
  map.keyboard.disableRotation();
  map.addControl(new maplibre.NavigationControl({ showCompass: false }));
  map.addControl(new maplibre.ScaleControl());
  map.on("dataloading", () => container.setAttribute("aria-busy", "true"));
  map.on("idle", () => container.setAttribute("aria-busy", "false"));
  drawGrid(map);
  await map.once("style.load");
  // If the base map cannot be fetched, the style stays as it is.
  if (config.base_map_url) map.setStyle(config.base_map_url, { transformStyle: (_, base) => overBaseMap(base) });
  return map;
}

/**
 * Shows `bounds`, and moves whenever they change. `children` is a function of the map.
 * An `embedded` map lets the page scroll past it.
 */
export function MapFrame({ name, bounds, embedded = false, children }) {
  const container = useRef();
  const [map, setMap] = useState(null);
  const [failed, setFailed] = useState(false);
  const shown = useRef(String(bounds));
  useEffect(() => {
    const created = createMap(container.current, bounds, name, embedded);
    created.then(setMap, () => setFailed(true));
    return () =>
      created.then(
        (made) => made.remove(),
        () => {},
      );
  }, []);
  useEffect(() => {
    if (!map || !bounds || shown.current === String(bounds)) return;
    map.fitBounds(bounds, { ...FIT, linear: true, duration: shown.current === "null" ? 0 : 400 });
    shown.current = String(bounds);
  }, [map, String(bounds)]);
  // A notice above may take some of the map's room after it is drawn. That matters until a person moves the map.
  useEffect(() => {
    if (!map || !bounds) return;
    const refit = map.on("resize", () => map.fitBounds(bounds, { ...FIT, duration: 0 }));
    const moved = map.on("movestart", (event) => event.originalEvent && refit.unsubscribe());
    return () => [refit, moved].forEach((each) => each.unsubscribe());
  }, [map, String(bounds)]);
  return html`<div class="map">
    <div class="map-canvas" ref=${container} hidden=${failed}></div>
    ${failed && html`<${Empty} icon="pin" title=${say("picker.no_map")}>${say("picker.no_map.about")}<//>`}
    ${map && children(map)}
  </div>`;
}

/** Calls `handler` on each of the map's events of that type, for as long as the component is shown. */
export function useMapEvent(map, type, handler) {
  const latest = useRef();
  latest.current = handler;
  useEffect(() => map.on(type, (event) => latest.current(event)).unsubscribe, [map]);
}
