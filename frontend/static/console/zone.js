// The city's time zone, in which every time is shown and a table's plain dates are read.
import { Field } from "../shared/forms.js";
import { html } from "../shared/view.js";

export function ZoneField({ chosen, ...attributes }) {
  const zones = [...new Set([chosen, "UTC", ...Intl.supportedValuesOf("timeZone")])].sort();
  return html`<${Field} as="select" name="timezone" ...${attributes}>
    ${zones.map((zone) => html`<option value=${zone} selected=${zone === chosen}>${zone.replaceAll("_", " ")}</option>`)}
  <//>`;
}
