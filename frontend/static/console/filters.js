// Which defects the map, its lists and the exports show.
import { query } from "../shared/api.js";
import { Field, Options, Tick } from "../shared/forms.js";
import { Icon } from "../shared/icons.js";
import { routeQuery, setRouteQuery } from "../shared/route.js";
import { html } from "../shared/view.js";
import { Dot } from "../shared/widgets.js";
import { CLASSES, label } from "../shared/words.js";
import { useLive } from "./live.js";

const STATES = ["open", "repaired", "duplicate", "not_ours", "no_action", "dismissed"];
export const UNFILTERED = { damage_class: [], state: "open", verified: "", since: "", until: "", bbox: "", district: "" };

/** They live in the address, so that a view can be shared, and the page is drawn again when that changes. */
export const filters = {
  get() {
    const given = new URLSearchParams(routeQuery());
    const value = (name, unset) => (Array.isArray(unset) ? given.getAll(name) : (given.get(name) ?? unset));
    return Object.fromEntries(Object.entries(UNFILTERED).map(([name, unset]) => [name, value(name, unset)]));
  },
  set: (chosen) => setRouteQuery(query({ ...chosen, state: chosen.state === UNFILTERED.state ? "" : chosen.state })),
};

export const filtersSet = (chosen) =>
  Object.keys(chosen).filter((name) => String(chosen[name]) !== String(UNFILTERED[name])).length;
export const filterQueryNow = () => query(filters.get());

export const districtQueryNow = () => query({ district: filters.get().district });

/** There is none until the city has loaded its districts. */
export function DistrictFilter() {
  const districts = useLive("districts").data;
  const chosen = filters.get().district;
  return districts?.length > 0 && html`<${Field} as="select" text="District"
    onChange=${({ target }) => filters.set({ ...filters.get(), district: target.value })}>
    ${["", ...districts.map(({ name }) => name)].map((name) =>
      html`<option value=${name} selected=${name === chosen}>${name || "The whole city"}</option>`)}
  <//>`;
}

/** `view` is a ref to the bounds that the map shows, if there is a map. */
export function Filters({ view }) {
  const chosen = filters.get();
  const change = (changes) => filters.set({ ...filters.get(), ...changes });
  const bound = (name) => ({ value: chosen[name], onChange: (event) => change({ [name]: event.target.value }) });
  const toggle = (name) =>
    change({ damage_class: CLASSES.filter((each) => chosen.damage_class.includes(each) !== (each === name)) });
  return html`<details class="filters">
    <summary><${Icon} name="filter" />Filters ${filtersSet(chosen) > 0 &&
      html`<span class="badge info">${filtersSet(chosen)} on</span>`}</summary>
    <div class="halves">
      <fieldset class="halves">
        <legend>Class</legend>
        ${CLASSES.map(
          (name) =>
            html`<${Tick} checked=${chosen.damage_class.includes(name)} onChange=${() => toggle(name)}>
              <${Dot} name=${name} />${label(name)}<//>`,
        )}
      </fieldset>
      <${DistrictFilter} />
      <${Field} as="select" text="Status" ...${bound("state")}><${Options} names=${STATES} /><//>
      <${Field} as="select" text="Evidence" ...${bound("verified")}>
        <option value="">Any</option><option value="true">
          Seen in a photo</option><option value="false">Unverified</option>
      <//>
      <${Field} text="First reported from" type="date" ...${bound("since")} />
      <${Field} text="Until" type="date" ...${bound("until")} />
      <${Tick} checked=${Boolean(chosen.bbox)}
        onChange=${() => change({ bbox: chosen.bbox ? "" : String(view.current ?? "") })}>Only the area in view<//>
      <button onClick=${() => filters.set(UNFILTERED)}>Clear filters</button>
    </div>
  </details>`;
}
