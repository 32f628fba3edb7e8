// The ranked map: clusters as dots from afar, and their outlines and defects once few enough are in view.
import { urgency } from "../shared/ranking.js";
import { go, link } from "../shared/route.js";
import { html, useEffect, useState } from "../shared/view.js";
import { Dot } from "../shared/widgets.js";
import { CLASSES, label, number } from "../shared/words.js";
import { boundsOf, useMapEvent } from "./frame.js";
import { defectPoint, feature, PICKABLE, useSource } from "./layers.js";
import { Markers } from "./markers.js";

const MOST_DEFECTS = 2500;
const ALWAYS_DETAILED_ZOOM = 15;
const CLUSTERS_FRAMED = 500;
const PICK_WITHIN_PX = 6;

export const within = ([west, south, east, north], { lat, lon }) =>
  lat >= south && lat <= north && lon >= west && lon <= east;

/** The first view, which a few far-flung clusters of a large archive would otherwise shrink. */
export const homeBounds = (clusters) => boundsOf(clusters.slice(0, CLUSTERS_FRAMED));

function viewOf(map) {
  const [west, south, east, north] = map.getBounds().toArray().flat();
  return [Math.max(west, -180), south, Math.min(east, 180), north];
}

function pick(map, { x, y }) {
  const near = [
    [x - PICK_WITHIN_PX, y - PICK_WITHIN_PX],
    [x + PICK_WITHIN_PX, y + PICK_WITHIN_PX],
  ];
  return map.queryRenderedFeatures(near, { layers: PICKABLE })[0];
}

const RankMarker = (cluster) =>
  html`<a class="rank ${urgency(cluster.rank)}" href=${link("clusters", cluster.id)}
    aria-label="Rank ${cluster.rank}, priority ${number(cluster.priority)}">${cluster.rank}</a>`;

function Legend({ defects, truncated }) {
  if (!defects)
    return html`<p class="legend">Clusters by priority <span class="ramp"></span> Zoom in for single defects</p>`;
  const present = new Set(defects.map((defect) => defect.damage_class));
  return (
    defects.length > 0 &&
    html`<p class="legend">
    ${CLASSES.filter((name) => present.has(name)).map((name) =>
      html`<span><${Dot} name=${name} />${label(name)}</span>`)}
    ${defects.some((defect) => !defect.verified) && html`<span><span class="dot hollow"></span>Unverified</span>`}
    ${truncated && html`<strong>Zoom in to see all</strong>`}
  </p>`
  );
}

/**
 * `clusters` are in rank order. `loadDetail(bounds)` gives the `outlines` and `defects` there.
 * While there is a list of `selected` ids, a click on a defect goes to `onSelect`.
 */
export function RankedLayers({ map, clusters, loadDetail, clusterId, defect, selected, onSelect, onView }) {
  const [view, setView] = useState(() => viewOf(map));
  const [detail, setDetail] = useState(null);
  useMapEvent(map, "moveend", () => setView(viewOf(map)));
  useMapEvent(map, "mousemove", ({ point }) => (map.getCanvas().style.cursor = pick(map, point) ? "pointer" : ""));
  useMapEvent(map, "click", ({ point }) => {
    const picked = pick(map, point);
    const isDefect = picked?.source.endsWith("defects");
    if (selected) isDefect && onSelect(picked.properties.id);
    else if (picked) go(isDefect ? "defects" : "clusters", picked.properties.id);
  });
  useEffect(() => {
    onView?.(view);
    const inView = clusters.reduce((sum, cluster) => sum + (within(view, cluster) ? cluster.defect_count : 0), 0);
    if (inView > MOST_DEFECTS && map.getZoom() < ALWAYS_DETAILED_ZOOM) return setDetail(null);
    let wanted = true;
    loadDetail(view).then(
      (loaded) => wanted && setDetail(loaded),
      () => wanted && setDetail(null),
    );
    return () => (wanted = false);
  }, [clusters, loadDetail, String(view)]);

  const dot = (cluster) =>
    feature("Point", [cluster.lon, cluster.lat], {
      id: cluster.id,
      weight: Math.sqrt(cluster.priority / (clusters[0].priority || 1)),
    });
  const outline = ({ id, ring }) => feature("Polygon", [ring], { id, selected: id === clusterId });
  const others = () =>
    (detail?.defects ?? []).filter((each) => each.id !== defect?.id)
      .map((each) => defectPoint(each, selected && selected.includes(each.id)));
  useSource(map, "clusters", () => (detail ? [] : clusters.map(dot).reverse()), [clusters, !detail]);
  useSource(map, "outlines", () => detail?.outlines.map(outline) ?? [], [detail, clusterId]);
  useSource(map, "defects", () => (defect ? [...others(), defectPoint(defect, true)] : others()), [detail, defect, selected]);

  // A marker would hide the defects of the cluster that is being looked at.
  const marked = clusterId ? clusters.filter((cluster) => cluster.id !== clusterId) : clusters;
  return html`<${Markers} map=${map} places=${selected ? [] : marked} marker=${RankMarker} /><${Legend} ...${detail} />`;
}
