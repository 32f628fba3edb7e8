// The operator's console: the bar at the top, and the view that the address names.
import { call } from "../shared/api.js";
import { config } from "../shared/config.js";
import { Field, Form } from "../shared/forms.js";
import { link, useRoute } from "../shared/route.js";
import { html, render, useEffect, useErrorBoundary, useState } from "../shared/view.js";
import { Alert, Brand, Dialog, Tabs } from "../shared/widgets.js";
import { number } from "../shared/words.js";
import { AccessView, NewPassword } from "./access.js";
import { CityView, FirstSteps } from "./city.js";
import { ConditionView } from "./condition.js";
import { DropTarget, ImportView } from "./import.js";
import { act, attempt, may, server, session, toast, toSignIn, undo, useLive, watch } from "./live.js";
import { MapView } from "./map-view.js";
import { OrdersView } from "./orders.js";
import { OversightView } from "./oversight.js";
import { PolicyView } from "./policy.js";
import { PrivacyView } from "./privacy.js";
import { ReportsView } from "./reports.js";
import { flaggedCount, ReviewView } from "./review.js";
import { Search } from "./search.js";

// The first also shows every route that is not named here.
const SECTIONS = [
  { name: "clusters", text: "Map", View: MapView, scope: "read" },
  { name: "review", text: "Review", View: ReviewView, scope: "read" },
  { name: "orders", text: "Work orders", View: OrdersView, scope: "read" },
  { name: "condition", text: "Condition", View: ConditionView, scope: "read" },
  { name: "reports", text: "Reports", View: ReportsView, scope: "read" },
  { name: "import", text: "Import", View: ImportView, scope: "operate" },
  { name: "policy", text: "Policy", View: PolicyView, scope: "read" },
  { name: "oversight", text: "Oversight", View: OversightView, scope: "read" },
  { name: "city", text: "City", View: CityView, scope: "operate" },
  { name: "privacy", text: "Privacy", View: PrivacyView, scope: "operate" },
  { name: "access", text: "Access", View: AccessView, scope: "admin" },
];
const COUNT_REVIEW_AFTER_MS = 2500; // It is costly on a large archive, and the map comes first.

function Me() {
  const [open, setOpen] = useState(false);
  const { name, scopes } = session.get();
  const changePassword = (data) =>
    act("Your password is changed.", "PUT", "session/password", Object.fromEntries(data)).then(() => setOpen(false));
  return html`<button onClick=${() => setOpen(true)} aria-label="Signed in as ${name}">${name}</button>
    ${
      open &&
      html`<${Dialog} title="Signed in as ${name}" onClose=${() => setOpen(false)}>
      <p>You may: ${scopes.join(", ")}.</p>
      <div class="actions">
        <button onClick=${attempt(() => call("DELETE", "session").then(toSignIn))}>Sign out</button>
        <a class="button" href="/report" target="_blank">Open the citizen's form</a>
      </div>
      <p>Times are in ${config.timezone}.</p>
      <details>
        <summary>Change my password</summary>
        <${Form} submit="Change password" onSubmit=${changePassword}>
          <${Field} text="Current password" name="current" type="password" autocomplete="current-password" required />
          <${NewPassword} text="New password" name="new" required />
        <//>
      </details>
    <//>`
    }`;
}

function Pulse() {
  const { waiting, error } = server.use();
  const [look, text] = error ? ["off", "Offline"] : waiting ? ["busy", `${number(waiting)} queued`] : ["", "Live"];
  return html`<span class="pulse ${look}">${text}</span>`;
}

function Bar({ sections, current }) {
  const [counting, setCounting] = useState(false);
  useEffect(() => void setTimeout(() => setCounting(true), COUNT_REVIEW_AFTER_MS), []);
  const { waiting } = server.use();
  const { data, earlier } = useLive(counting && !waiting && "review");
  const size = data ?? earlier;
  const tab = ({ name, text }) => ({
    href: link(name),
    text,
    current: name === current,
    count: name === "review" && size && flaggedCount(size),
  });
  return html`<header class="bar full"><${Brand} />
    <${Tabs} look="sections" name="Sections" tabs=${sections.map(tab)} /><${Search} /><${Pulse} /><${Me} /></header>`;
}

function Toast() {
  const shown = toast.use();
  return html`<div class="toasts" role="status">
    ${shown && html`<p class=${shown.failed ? "bad" : ""}>${shown.text}
      ${shown.decisionId && html`<button onClick=${attempt(() => undo(shown.decisionId))}>Undo</button>`}</p>`}</div>`;
}

function Section({ View, route }) {
  const [error] = useErrorBoundary(reportError);
  return error
    ? html`<main class="sheet">
      <${Alert} error=${new Error("This view failed. Reload the page to try again.")} /></main>`
    : html`<${View} route=${route} />`;
}

function Console() {
  const route = useRoute();
  const sections = SECTIONS.filter(({ scope }) => may(scope));
  const { name, text, View } = sections.find((section) => section.name === route[0]) ?? SECTIONS[0];
  useEffect(() => void (document.title = `${text} · roadtriage`), [text]);
  return html`<${Bar} sections=${sections} current=${name} />
    ${may("admin") && html`<${FirstSteps} />`}
    <${Section} key=${name} View=${View} route=${route} />
    <${Toast} />
    ${may("operate") && html`<${DropTarget} />`}`;
}

const page = document.getElementById("page");
try {
  session.set(await call("GET", "session"));
  if (session.get() && may("crew") && !may("read")) {
    location.replace("/crew");
  } else if (session.get()) {
    watch();
    render(html`<${Console} />`, page);
  } else {
    toSignIn();
  }
} catch (error) {
  render(html`<main class="sheet"><${Alert} error=${error} /></main>`, page);
}
