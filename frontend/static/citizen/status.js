// What became of a report, for whoever holds its private link.
import { config } from "../shared/config.js";
import { Ask, Copyable, Field } from "../shared/forms.js";
import { Icon } from "../shared/icons.js";
import { say } from "../shared/say.js";
import { html, useEffect, useState } from "../shared/view.js";
import { Alert, Card, Dot, Facts } from "../shared/widgets.js";
import { moment, position } from "../shared/words.js";
import { show } from "./frame.js";
import { post, randomKey, sendReport } from "./sending.js";

// The place among the steps of each stage that leads to a repair.
const STEP_OF = { received: 0, needs_location: 0, in_review: 0, open: 1, scheduled: 2, repaired: 3 };
const [SOON_MS, LATER_MS] = [1500, 30_000];
const token = location.hash.slice(1);

function useProgress() {
  const [state, setState] = useState({});
  useEffect(() => {
    const ask = () =>
      post("intake/citizen-reports/status", { token }).then(
        (report) => setState({ report }),
        (error) => setState({ report: state.report, error }),
      );
    const waitMs = state.report?.stage === "received" ? SOON_MS : LATER_MS;
    const timer = setTimeout(ask, state.report || state.error ? waitMs : 0);
    return () => clearTimeout(timer);
  }, [state]);
  return state;
}

const Steps = ({ reached }) =>
  html`<ol class="steps">
    ${[0, 1, 2, 3].map((step) =>
      html`<li class=${step <= reached ? "reached" : ""} aria-current=${step === reached ? "step" : null}>
        <span>${step <= reached && html`<${Icon} name="check" />`}</span>${say(`status.step.${step}`)}
      </li>`)}
  </ol>`;

function StillBroken({ defect: { lat, lon, damage_class } }) {
  const [draft_key] = useState(randomKey);
  function send(data) {
    const asset = damage_class === "concrete_crack" ? "bridge" : "road";
    for (const [name, value] of Object.entries({ lat, lon, damage_class, asset, draft_key, still_broken: token }))
      data.set(name, value);
    return sendReport(data);
  }
  return html`<${Ask} text=${say("status.broken")} title=${say("status.broken.title")}
    submit=${say("status.broken.send")} onSubmit=${send}>
    <p>${say("status.broken.about")}</p>
    <${Field} text=${say("status.broken.photo")} type="file" name="photo" accept="image/*,.heic" />
    <${Field} as="textarea" text=${say("form.description")} name="description" rows="2" dir="auto" />
  <//>`;
}

const Erase = () =>
  html`<${Ask} look="danger" text=${say("status.erase")} title=${say("status.erase.title")} submit=${say("status.erase.send")}
    onSubmit=${() => post("intake/citizen-reports/erase", { token }).then(() => location.reload())}>
    <p>${say("status.erase.about")}</p>
  <//>`;

function Report({ report }) {
  const repaired = report.defects.find(({ stage }) => stage === "repaired");
  return html`<section class="card">
      <div role="status"><h2 class="headline">${say(`stage.${report.stage}`)}</h2>
        <p class="lead">${say(report.reason ? `reason.${report.reason}` : `stage.${report.stage}.message`)}</p></div>
      ${report.stage in STEP_OF && html`<${Steps} reached=${STEP_OF[report.stage]} />`}
      <${Facts} items=${{
        [say("status.received")]: moment(report.received_at),
        [say("status.place")]: report.defects[0]?.address ?? (report.lat !== null && position(report)),
      }} />
      ${repaired && config.form_is_open && html`<${StillBroken} defect=${repaired} />`}
    </section>
    <${Card} title=${say("status.keep")} about=${say("status.keep.about")}>
      <${Copyable} text=${say("status.link")} value=${location.href} />
    <//>
    ${report.defects.length > 1 && html`<${Card} title=${say("status.damage")}>
      <ul class="stack">${report.defects.map((defect) =>
        html`<li><strong><${Dot} name=${defect.damage_class} />${say(`kind.${defect.damage_class}`)}</strong>
          <small>${say(`stage.${defect.stage}.message`)}</small></li>`)}</ul>
    <//>`}
    ${report.history.length > 0 && html`<${Card} title=${say("status.history")}>
      <ol class="timeline">${report.history.map((update) =>
        html`<li>${say(`stage.${update.stage}`)}<small>${moment(update.at)}</small></li>`).reverse()}</ol>
    <//>`}
    ${report.erased ? html`<p class="lead">${say("status.erased")}</p>` : html`<${Erase} />`}`;
}

function StatusPage() {
  const { report, error } = useProgress();
  return html`<h1>${say("status.title")}</h1>
    <${Alert} error=${error} />
    ${report && html`<${Report} report=${report} />`}
    <a class="button" href="/report">${say("status.another")}</a>`;
}

addEventListener("hashchange", () => location.reload());
show(StatusPage, say("city.unnamed"));
