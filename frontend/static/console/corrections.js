// What an operator can decide about a defect.
import { apartM, boundsAround } from "../map/frame.js";
import { chosenPosition, PositionPicker, usePosition } from "../map/picker.js";
import { path } from "../shared/api.js";
import { Ask, Choice, fault, Field, Options, Tick } from "../shared/forms.js";
import { html } from "../shared/view.js";
import { cityTime, CLASSES, count, day, distance, label } from "../shared/words.js";
import { Waiting } from "./listing.js";
import { attempt, decision, knownVersion, useLive } from "./live.js";

const MERGE_REACH_M = 100;
const MOST_CANDIDATES = 12;
const OUTCOMES = {
  repaired: "Damage photographed here afterwards is a recurrence.",
  duplicate: "It is being dealt with elsewhere.",
  not_ours: "Another authority or owner is responsible.",
  no_action: "It is real, and no repair is planned.",
  dismissed: "It is not damage.",
};

/** `defect` is as the operator saw it, so the server refuses if it has changed since. */
export const decide = (done, defect, verb, body) =>
  decision(done, "POST", path`defects/${defect.id}/${verb}`, { ...body, version: knownVersion(defect) });

export const DoneAt = () =>
  html`<${Field} text="Repaired at" hint="Leave it empty for now." type="datetime-local" name="at" />`;
export const doneAt = (data) => (data.get("at") ? cityTime(data.get("at")) : null);

export function PinFields({ start, candidates }) {
  return html`<${PositionPicker} position=${usePosition(start)} candidates=${candidates} />`;
}

const Close = ({ defect }) =>
  html`<${Ask} text="Close…" look="primary" title="Close this defect" submit="Close defect"
    seen=${defect} onSubmit=${(data, seen) => decide("The defect is closed.", seen, "close", { outcome: data.get("outcome"), at: doneAt(data) })}>
    <${Choice} legend="Outcome" name="outcome" hints=${OUTCOMES} chosen=${["repaired"]} />
    <${DoneAt} />
  <//>`;

const Reclassify = ({ defect }) =>
  html`<${Ask} text="Change class…" title="Change the class" submit="Change class"
    seen=${defect} onSubmit=${(data, seen) => decide("The class is changed.", seen, "reclassify", Object.fromEntries(data))}>
    <${Field} as="select" text="Class" name="damage_class">
      <${Options} names=${CLASSES} chosen=${defect.damage_class} /><//>
  <//>`;

const SEVERITIES = {
  low: "It counts for less than others of its class.",
  medium: "It counts as others of its class do.",
  high: "It counts for more.",
  emergency: "It goes first, and has a deadline of its own.",
};

function Assess({ defect }) {
  const assess = (data, seen) =>
    decide("The severity is set.", seen, "assess", {
      severity: data.get("severity"),
      deadline_at: data.get("deadline_at") ? cityTime(data.get("deadline_at")) : null,
    });
  return html`<${Ask} text="Severity…" title="How bad is it?" submit="Set severity" seen=${defect} onSubmit=${assess}>
    <${Choice} legend="Severity" name="severity" hints=${SEVERITIES} chosen=${[defect.severity ?? "medium"]} />
    <${Field} text="Deadline (optional)" hint="An emergency's is in 24 hours unless you set one."
      type="datetime-local" name="deadline_at" />
  <//>`;
}

const Move = ({ defect }) =>
  html`<${Ask} text="Move pin…" title="Move the pin" submit="Move pin"
    seen=${defect} onSubmit=${(data, seen) => decide("The pin is moved.", seen, "move", chosenPosition(data))}>
    <${PinFields} start=${defect} />
  <//>`;

function Neighbours({ defect }) {
  const { data, error } = useLive(`defects?limit=500&bbox=${boundsAround(defect, MERGE_REACH_M)}`);
  if (!data) return html`<${Waiting} error=${error} />`;
  const others = data.items.filter((other) => other.id !== defect.id)
    .sort((one, other) => apartM(defect, one) - apartM(defect, other));
  return html`<fieldset>
    <legend>${others.length ? "The nearest open defects" : `No other open defect is within ${MERGE_REACH_M} m.`}</legend>
    ${others.slice(0, MOST_CANDIDATES).map(
      (other) => html`<${Tick} key=${other.id} type="radio" name="near_id" value=${other.id}
      hint="${other.id} · ${count(other.report_count, "report")} since ${day(other.first_reported_at)}">
      ${label(other.damage_class)}, ${distance(apartM(defect, other))} away
    <//>`,
    )}
  </fieldset>`;
}

function Merge({ defect }) {
  function merge(data, seen) {
    const other_id = data.get("other_id").trim() || data.get("near_id");
    if (!other_id) throw fault("other_id", "Choose a defect, or give its id.");
    return decide("The defects are merged.", seen, "merge", { other_id });
  }
  return html`<${Ask} text="Merge…" title="Merge with another defect" submit="Merge" seen=${defect} onSubmit=${merge}>
    <${Neighbours} defect=${defect} />
    <${Field} text="Or another defect's id" name="other_id" autocomplete="off" />
  <//>`;
}

export const Corrections = ({ defect }) =>
  html`<div class="actions">
    ${
      defect.state === "open"
        ? html`<${Close} defect=${defect} /><${Assess} defect=${defect} /><${Reclassify} defect=${defect} />
          <${Move} defect=${defect} /><${Merge} defect=${defect} />`
        : html`<button onClick=${attempt(() => decide("The defect is open again.", defect, "reopen"))}>Reopen</button>`
    }
  </div>`;

export const Split = ({ defect, report }) =>
  html`<button onClick=${attempt(() => decide("The report is now a defect of its own.", defect, "split", { report_ids: [report.id] }))}>
    Split off
  </button>`;

export const DismissSighting = ({ defect, report }) =>
  html`<button onClick=${attempt(() => decide("The report no longer counts for this defect.", defect, "dismiss", { report_id: report.id }))}>
    Dismiss
  </button>`;
