// @ts-check
// What is kept, for how long, and a resident's request about their own data.
import { call, download } from "../shared/api.js";
import { Ask, Field, Form, Tick } from "../shared/forms.js";
import { html, useState } from "../shared/view.js";
import { Card, Dialog, Heading } from "../shared/widgets.js";
import { count, day } from "../shared/words.js";
import { Timeline } from "./history.js";
import { Holds } from "./holds.js";
import { Waiting } from "./listing.js";
import { act, attempt, may, useLive } from "./live.js";
import { NumberInput, readNumber } from "./numbers.js";

/** Each period's words, and what is suggested until the city has chosen. @type {Record<string, [string, number]>} */
const PERIODS = {
  originals_days: ["Original photos", 365],
  previews_days: ["Blurred photos", 1095],
  contacts_days: ["Contact details", 90],
  survey_frames_days: ["Survey frames without damage", 30],
};

function Retention() {
  const { data, error } = useLive("retention");
  const [trial, setTrial] = useState(/** @type {{periods: object, removal: Record<string, number>} | null} */ (null));
  if (!data) return html`<${Waiting} error=${error} />`;
  /** @param {FormData} form */
  async function tryOut(form) {
    const periods = Object.fromEntries(Object.keys(PERIODS).map((name) => [name, readNumber(form, name)]));
    setTrial({ periods, removal: await call("POST", "retention/preview", periods) });
  }
  const close = () => setTrial(null);
  const save = () => act("The retention policy is saved.", "PUT", "retention", trial?.periods).then(close);
  return html`<${Card} title="Retention" about="In days after a report's defects are closed. An empty field keeps it for ever.">
    ${!data.policy && html`<p class="alert warn">No policy is set, so nothing is removed. These periods are only suggestions.</p>`}
    <fieldset disabled=${!may("admin")}><${Form} look="in-line" submit="Review and save…" onSubmit=${tryOut}>
      ${Object.entries(PERIODS).map(
        ([name, [text, suggested]]) =>
          html`<${Field} as=${NumberInput} text=${text} name=${name} value=${data.policy ? data.policy[name] : suggested} />`,
      )}
    <//></fieldset>
    <${Timeline} entries=${data.history} />
    ${
      trial &&
      html`<${Dialog} title="Save the retention policy" onClose=${close}><${Form} submit="Save policy" onSubmit=${save}>
      <p>Today it would remove, for good, ${count(trial.removal.originals, "original photo")},${" "}
        ${count(trial.removal.previews + trial.removal.crew_photos, "blurred photo")} and the contact details of${" "}
        ${count(trial.removal.contacts, "report")}. Legal holds protect ${count(trial.removal.held, "report")}.</p>
    <//><//>`
    }
  <//>`;
}

/** @typedef {Record<string, string | null>} Trace A report or a comment. */

function Person() {
  const [found, setFound] = useState(
    /** @type {{person: object, traces: Trace[], except_ids: unknown[]} | null} */ (null),
  );
  /** @param {FormData} data */
  async function find(data) {
    const person = Object.fromEntries([...data].filter(([, value]) => value));
    const { reports, comments } = await call("POST", "intake/people/search", person);
    setFound({ person, traces: [...reports, ...comments], except_ids: [] });
  }
  const chosen = { ...found?.person, except_ids: found?.except_ids };
  const erase = () => act("It is erased.", "POST", "intake/people/erase", chosen).then(() => setFound(null));
  /** @param {Trace} trace */
  const item = ({ id, received_at, at, name, email, phone, description, text }) => {
    const others = found?.except_ids.filter((it) => it !== id) ?? [];
    const ticked = others.length === found?.except_ids.length;
    return html`<${Tick} key=${id} checked=${ticked} hint=${description ?? text}
      onChange=${() => found && setFound({ ...found, except_ids: ticked ? [...others, id] : others })}>
      ${[`${at ? "Comment" : "Report"} of ${day(at ?? received_at)}`, name, email, phone].filter(Boolean).join(" · ")}<//>`;
  };
  return html`<${Card} title="A resident's request" about="Finds the reports and comments that have any of these.">
    <${Form} look="in-line" submit="Find" onSubmit=${find}>
      <${Field} text="Name" name="name" autocomplete="off" /><${Field} text="Email" name="email" autocomplete="off" />
      <${Field} text="Phone" name="phone" autocomplete="off" />
    <//>
    <p role="status">${found && (found.traces.length ? "Untick what belongs to somebody else of the same name." : "Nothing was found.")}</p>
    ${found?.traces.map(item)}
    ${
      found &&
      found.traces.length > found.except_ids.length &&
      html`<div class="actions">
      <button onClick=${attempt(() => download("personal-data.zip", "POST", "intake/people/export", chosen))}>Export</button>
      <${Ask} look="danger" text="Erase…" title="Erase this person's data" submit="Erase for good" onSubmit=${erase}>
        <p>This erases the contact details, words and photos of ${count(found.traces.length - found.except_ids.length, "item")}.
          The defects stay. It cannot be undone, not even from a backup.</p><//>
    </div>`
    }
  <//>`;
}

export const PrivacyView = () =>
  html`<main class="sheet"><header><${Heading}>Privacy<//></header><${Person} /><${Retention} /><${Holds} /></main>`;
