// @ts-check
// Where a message's link leads: confirming the address, or stopping the mail.
import { query } from "../shared/api.js";
import { Form } from "../shared/forms.js";
import { say } from "../shared/say.js";
import { html, useEffect, useState } from "../shared/view.js";
import { Alert } from "../shared/widgets.js";
import { show } from "./frame.js";
import { post } from "./sending.js";

const token = location.hash.slice(1);

function MailPage() {
  const [{ state, error }, setMailing] = useState(/** @type {{state?: string, error?: Refusal}} */ ({}));
  useEffect(() => void post("mail/state", { token }).then(setMailing, (refusal) => setMailing({ error: refusal })), []);
  const [text, change] =
    state === "confirmed"
      ? [say("mail.stop"), () => post(`mail/stop?${query({ token })}`)]
      : [say("mail.confirm"), () => post("mail/confirm", { token })];
  return html`<h1>${say("mail.title")}</h1>
    <${Alert} error=${error} />
    ${
      state &&
      html`<${Form} look="card" submit=${text} onSubmit=${() => change().then(setMailing)}>
      <p role="status">${say(`mail.${state}`)}</p><//>`
    }`;
}

addEventListener("hashchange", () => location.reload());
show(MailPage, say("city.unnamed"));
