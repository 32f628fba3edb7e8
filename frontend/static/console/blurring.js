// @ts-check
// Blurring more of a photo by hand, and looking at its original.
import { API, call } from "../shared/api.js";
import { Ask, fault } from "../shared/forms.js";
import { html, useState } from "../shared/view.js";
import { BoxCanvas } from "./box-canvas.js";
import { centred } from "./box-geometry.js";
import { act, attempt, may } from "./live.js";

/** @typedef {{key: number, damage_class: string, box_xyxy: number[]}} Box */

/** @param {PhotoReport} report */
const pathOf = (report) => report.photo_url.slice(API.length + 1).replace(/\?.*/, "");

/** A picture keeps its address when it changes, and a page keeps what it has drawn. */
const showChange = () => location.reload();

/** @param {{report: PhotoReport}} props */
function Regions({ report }) {
  const [{ boxes, key }, setState] = useState({ boxes: /** @type {Box[]} */ ([]), key: -1 });
  const size = [report.width, report.height];
  const edit = {
    boxes,
    damageClass: "blur",
    chosen: boxes[key],
    choose: (/** @type {Box | null} */ box) => setState({ boxes, key: box?.key ?? -1 }),
    add: (/** @type {number[]} */ box_xyxy) =>
      setState({ boxes: [...boxes, { key: boxes.length, damage_class: "blur", box_xyxy }], key: boxes.length }),
    change: (/** @type {Box} */ box, /** @type {object} */ changes) =>
      setState({ boxes: boxes.with(box.key, { ...box, ...changes }), key }),
  };
  const unblur = () => call("DELETE", `${pathOf(report)}/blur`).then(showChange);
  return html`<small>Drag over what should be blurred. The arrow keys move a region, and with Shift they resize it.</small>
    <${BoxCanvas} report=${report} edit=${edit} />
    ${boxes.map((box) => html`<input type="hidden" name="region" value=${box.box_xyxy.map((value, edge) => value / size[edge % 2]).join()} />`)}
    <div class="actions"><button type="button" onClick=${() => edit.add(centred([report.width, report.height]))}>Add a region</button>
      ${report.has_original && html`<button type="button" onClick=${attempt(unblur)}>Take back earlier blurring by hand</button>`}</div>`;
}

/** @param {{report: PhotoReport}} props */
export function Blur({ report }) {
  /** @param {FormData} data */
  async function blur(data) {
    if (!data.has("region")) throw fault("region", "Drag over the part to blur first.");
    for (const region of data.getAll("region"))
      await act("The photo is blurred.", "POST", `${pathOf(report)}/blur`, {
        box_xyxy: String(region).split(",").map(Number),
      });
    showChange();
  }
  return html`<${Ask} text="Blur…" title="Blur more of the photo" submit="Blur" onSubmit=${blur}><${Regions} report=${report} /><//>`;
}

/** @param {{report: PhotoReport}} props */
export const Original = ({ report }) =>
  may("originals") &&
  report.has_original &&
  html`<a class="button" href="${API}/${pathOf(report)}/original" target="_blank" title="Each look is in the history.">Original</a>`;
