// Choosing a position: on the map, or by typing an address or coordinates.
import { config } from "../shared/config.js";
import { parseCoordinates } from "../shared/coordinates.js";
import { Finder } from "../shared/finder.js";
import { fault, Field } from "../shared/forms.js";
import { say } from "../shared/say.js";
import { html, useRef, useState } from "../shared/view.js";
import { boundsAround, boundsOf, MapFrame, useMapEvent } from "./frame.js";
import { defectPoint, useSource } from "./layers.js";
import { Pin } from "./markers.js";

const PIN_ZOOM = 14;
const ZOOM_STEP = 3;

/** The position in a form that holds a PositionPicker. */
export function chosenPosition(data) {
  const text = data.get("coordinates");
  const place = parseCoordinates(text);
  if (place) return place;
  throw fault("coordinates", say(text.trim() ? "error.coordinates" : "error.no_place"));
}

/** `place` is the pin, and `bounds` what the map shows. `set` moves the pin, and with `follow` the map too. */
export function usePosition(start) {
  const stateAt = (place) => ({ text: `${place.lat.toFixed(6)}, ${place.lon.toFixed(6)}`, place });
  const [state, setState] = useState(start ? stateAt(start) : { text: "", place: null });
  const bounds = useRef(start ? boundsOf([start]) : null);
  function update(next, follow) {
    if (follow && next.place) bounds.current = boundsOf([next.place]);
    setState(next);
  }
  return {
    ...state,
    bounds: bounds.current,
    set: (place, follow) => update(stateAt(place), follow),
    // A whole street is no position, so the map only goes there.
    find({ lat, lon, accuracy_m, precision }) {
      bounds.current = boundsAround({ lat, lon }, accuracy_m);
      setState(precision === "street" ? { text: "", place: null, onStreet: true } : stateAt({ lat, lon, accuracy_m }));
    },
    type: (text) => update({ text, place: parseCoordinates(text) }, true),
  };
}

function Layers({ map, position, known }) {
  useSource(map, "defects", () => (known ?? []).map((defect) => defectPoint({ verified: true, ...defect })), [known]);
  const move = (lngLat) => position.set({ lat: lngLat.lat, lon: lngLat.wrap().lng });
  // From far above, a tap would miss the street by kilometres, so it zooms in instead.
  const choose = (center) =>
    map.getZoom() < PIN_ZOOM ? map.easeTo({ center, zoom: map.getZoom() + ZOOM_STEP }) : move(center);
  useMapEvent(map, "click", (event) => choose(event.lngLat));
  return html`<${Pin} map=${map} place=${position.place} onMove=${move} />
    <button type="button" class="at-centre" onClick=${() => choose(map.getCenter())}>${say("picker.centre")}</button>`;
}

export const AddressFinder = ({ onChoose }) =>
  config.streets &&
  html`<${Finder} where="streets/search" text=${say("picker.address")} hint=${say("picker.address.hint")}
    none=${say("picker.address.none")} detail=${(place) => place.district} onChoose=${onChoose} />`;

/** `position` is from `usePosition`. `known` are defects to show around it, and `candidates` places that it may be. */
export const PositionPicker = ({ position, known, candidates = [] }) =>
  html`<div class="picker">
    ${candidates.length > 0 && html`<div class="actions" role="group" aria-label="It may be">${candidates.map((place) =>
      html`<button type="button" onClick=${() => position.find(place)}>
        ${[place.label, place.district].filter(Boolean).join(", ")}</button>`)}</div>`}
    <${AddressFinder} onChoose=${position.find} />
    <small role="status">${position.onStreet && say("picker.street")}</small>
    <${MapFrame} embedded name=${say("picker.map")} bounds=${position.bounds}>
      ${(map) => html`<${Layers} map=${map} position=${position} known=${known} />`}
    <//>
    <${Field} text=${say("picker.coordinates")} hint=${say("picker.coordinates.hint")}
      name="coordinates" autocomplete="off" spellcheck=${false}
      value=${position.text} onInput=${(event) => position.type(event.target.value)} />
  </div>`;
