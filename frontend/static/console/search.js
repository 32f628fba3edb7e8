// @ts-check
// The one search box, and what lies around a place that it found.
import { boundsAround } from "../map/frame.js";
import { Finder } from "../shared/finder.js";
import { DefectRow } from "../shared/ranking.js";
import { go, link } from "../shared/route.js";
import { html } from "../shared/view.js";
import { Back, Empty, Heading } from "../shared/widgets.js";
import { Listing, rows } from "./listing.js";

const LEAST_REACH_M = 80;
/** @type {Record<string, string[]>} */
const ROUTES = { report: ["reports", "id"], defect: ["defects"], cluster: ["clusters"], work_order: ["orders"] };

/** @param {SearchResult} found */
const open = ({ kind, id, lat, lon, accuracy_m, label }) =>
  kind === "place" ? go("place", [lat, lon, accuracy_m], label) : go(...ROUTES[kind], id);

export const Search = () =>
  html`<${Finder} where="search" aria-label="Search" placeholder="Address, 311 number, order…" onChoose=${open}
    none="Nothing has this address or number." detail=${(/** @type {SearchResult} */ found) => found.detail} />`;

/** @param {string} numbers Latitude, longitude and reach, as in a route. @returns {number[] | null} */
export function boundsOfPlace(numbers = "") {
  const [lat, lon, reachM] = numbers.split(",").map(Number);
  return Math.abs(lat) < 90 && Math.abs(lon) <= 180
    ? boundsAround({ lat, lon }, Math.max(reachM || 0, LEAST_REACH_M))
    : null;
}

/** @param {{route: string[]}} props */
export const PlacePanel = ({ route: [, numbers, name] }) =>
  html`<div class="detail">
      <${Back} href=${link("clusters")}>Ranked clusters<//>
      <${Heading}>${name}<//>
      <div><a class="button" href=${link("oversight", "place", numbers, name)}>The history of this place</a></div>
      <h2>Open defects around it</h2>
    </div>
    <${Listing} where="defects?bbox=${boundsOfPlace(numbers)}" empty=${html`<${Empty} title="There are none" />`}>
      ${rows((/** @type {Defect} */ defect) => html`<${DefectRow} defect=${defect} />`)}
    <//>`;
