// For admins: accounts, API keys and webhooks.
import { path } from "../shared/api.js";
import { config } from "../shared/config.js";
import { Ask, Choice, Copyable, Field, Tick } from "../shared/forms.js";
import { html, useState } from "../shared/view.js";
import { Badge, Card, Dialog, Heading, Table } from "../shared/widgets.js";
import { cityTime, day, daysAfter, moment, today } from "../shared/words.js";
import { Waiting } from "./listing.js";
import { act, attempt, useLive } from "./live.js";

const SCOPES = {
  submit: "Send reports.",
  read: "See defects, photos and the history.",
  operate: "Also review, import, plan and close.",
  admin: "Also manage accounts, keys, webhooks and retention.",
  originals: "See photos without the blur. Each look is in the history.",
  crew: "See and record the stops of their own crew, on a phone.",
};

const Scopes = ({ chosen }) =>
  html`<${Choice} legend="May" type="checkbox" name="scopes" hints=${SCOPES} chosen=${chosen} />`;
const withScopes = (data) => ({
  ...Object.fromEntries([...data].filter(([, value]) => value)),
  scopes: data.getAll("scopes"),
});
const HOLDER = { Name: (row) => row.name, May: (row) => row.scopes.join(", "), Made: (row) => day(row.created_at) };

export const NewPassword = (attributes) =>
  html`<${Field} hint="At least 12 characters" type="password"
    minlength="12" autocomplete="new-password" ...${attributes} />`;

const Remove = ({ verb, what, where, children }) =>
  html`<${Ask} look="danger" text="${verb}…" title="${verb} ${what}" submit=${verb}
    onSubmit=${() => act("Done.", "DELETE", where)}><p>${children}</p><//>`;

function Register({ title, about, where, columns, actions, children }) {
  const { data, error } = useLive(where);
  const buttons = (row) => html`<div class="actions small">${actions(row)}</div>`;
  return html`<${Card} title=${title} about=${about}>
    ${!data && html`<${Waiting} error=${error} />`}
    ${data?.length > 0 &&
      html`<${Table} name=${title} rows=${data} columns=${{ ...columns, Actions: buttons }} numbers=${["Actions"]} />`}
    <div>${children}</div>
  <//>`;
}

function Accounts() {
  const actions = ({ name, scopes }) =>
    html`<${Ask} text="Change…" title="Change ${name}" submit="Change and sign out"
        onSubmit=${(data) => act("The account is changed.", "PATCH", path`accounts/${name}`, withScopes(data))}>
        <${NewPassword} text="New password (optional)" name="password" /><${Scopes} chosen=${scopes} />
      <//>
      <${Remove} verb="Remove" what=${name} where=${path`accounts/${name}`}>
        The account is signed out. The history keeps its name.<//>`;
  return html`<${Register} title="Accounts" about="People sign in by name, and the history names them."
    where="accounts" columns=${HOLDER} actions=${actions}>
    <${Ask} text="Add an account…" title="Add an account" submit="Add account"
      onSubmit=${(data) => act("The account is added.", "POST", "accounts", withScopes(data))}>
      <${Field} text="Name" name="name" autocomplete="off" required />
      <${NewPassword} text="Password" name="password" required />
      <${Scopes} chosen=${["operate"]} />
    <//>
  <//>`;
}

function Keys({ reveal }) {
  async function make(data) {
    const expires_at = data.get("expires_at") ? cityTime(`${data.get("expires_at")}T00:00`) : null;
    reveal({ text: "API key", value: (await act("The key is made.", "POST", "keys", { ...withScopes(data), expires_at })).token });
  }
  const columns = {
    ...HOLDER,
    Expires: ({ expires_at: at }) => (at && new Date(at) < new Date() ? html`<${Badge} name="expired" />` : (day(at) ?? "Never")),
    "Last used": (key) => moment(key.last_used_at) ?? "Never",
  };
  const actions = (key) => html`<${Remove} verb="Revoke" what="the key of ${key.name}" where=${path`keys/${key.id}`}>
    Whatever uses it is refused from now on, and sessions that were opened with it end.
  <//>`;
  return html`<${Register} title="API keys"
    about="For REST, gRPC and Open311." where="keys" columns=${columns} actions=${actions}>
    <${Ask} text="Make a key…" title="Make an API key" submit="Make key" onSubmit=${make}>
      <${Field} text="Name" hint="Who or what will use it" name="name" autocomplete="off" required />
      <${Field} text="Expires on (optional)" type="date" name="expires_at" min=${daysAfter(today(), 1)} />
      <${Scopes} chosen=${["submit"]} />
    <//>
  <//>`;
}

function Webhooks({ reveal }) {
  async function add(data) {
    const { secret } = await act("The webhook is added.", "POST", "webhooks", {
      url: data.get("url"),
      types: data.getAll("types"),
    });
    reveal({ text: "Signing secret", value: secret });
  }
  const change = (hook, text, body) =>
    html`<button onClick=${attempt(() => act("The webhook is changed.", "PATCH", path`webhooks/${hook.id}`, body))}>
      ${text}</button>`;
  const actions = (hook) => html`${hook.failures > 0 && !hook.paused && change(hook, "Try now", {})}
    ${change(hook, hook.paused ? "Resume" : "Pause", { paused: !hook.paused })}
    <${Remove} verb="Remove" what="the webhook" where=${path`webhooks/${hook.id}`}>
      ${hook.url} gets no more events.<//>`;
  const columns = {
    URL: (hook) => hook.url,
    State: (hook) =>
      html`<${Badge} name=${hook.paused ? "paused" : hook.failures ? "failed" : "active"} />
        <small>${hook.last_error}</small>`,
    "Last delivery": (hook) => moment(hook.last_delivered_at) ?? "None yet",
  };
  return html`<${Register} title="Webhooks" about="Signed events for other systems, retried until they arrive."
    where="webhooks" columns=${columns} actions=${actions}>
    <${Ask} text="Add a webhook…" title="Add a webhook" submit="Add webhook" onSubmit=${add}>
      <${Field} text="URL" name="url" type="url" required />
      <fieldset class="halves">
        <legend>Events</legend>
        ${config.event_types.map((type) =>
          html`<${Tick} name="types" value=${type} defaultChecked>${type.split(".").at(-1)}<//>`)}
      </fieldset>
    <//>
  <//>`;
}

export function AccessView() {
  const [secret, setSecret] = useState(null);
  return html`<main class="sheet">
    <header><${Heading}>Access<//></header>
    <${Accounts} /><${Keys} reveal=${setSecret} /><${Webhooks} reveal=${setSecret} />
    ${
      secret &&
      html`<${Dialog} title="Copy it now" onClose=${() => setSecret(null)}>
      <p>It is shown this once.</p><${Copyable} ...${secret} />
    <//>`
    }
  </main>`;
}
