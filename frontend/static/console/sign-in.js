// Signing in: by a link that `roadtriage serve` printed, with a name and a password, or with a key.
import { show } from "../citizen/frame.js";
import { call } from "../shared/api.js";
import { config } from "../shared/config.js";
import { Field, Form } from "../shared/forms.js";
import { html, useState } from "../shared/view.js";
import { Alert } from "../shared/widgets.js";

// The console sends people here with the route that they wanted; any other fragment is a token.
const route = location.hash.startsWith("#/") ? location.hash : "";
const token = route ? "" : location.hash.slice(1);
const signIn = (credentials) => call("POST", "session", credentials).then(() => location.replace(route === "#/crew" ? "/crew" : `/${route}`));
const FAILURES = new Map([
  ["unreachable", "The city's sign-in cannot be reached. Try again shortly, or use a local account."],
  ["refused", "The city's sign-in did not confirm who you are. Try again."],
  ["no-group", "You are in no group that may use roadtriage. Ask your administrator to add you to one."],
]);
const failure = FAILURES.get(new URLSearchParams(location.search).get("failed"));

function SignInPage({ linkError }) {
  const [byKey, setByKey] = useState(false);
  const other = html`<button type="button" class="quiet" onClick=${() => setByKey(!byKey)}>
    Use ${byKey ? "a password" : "a key"} instead</button>`;
  return html`<h1>Sign in to the console</h1>
    <${Alert} error=${linkError ?? (failure && new Error(failure))} />
    ${config.city_sign_in && html`<a class="button primary" href="/sign-in/city">Sign in with your city account</a>`}
    <${Form} look="card" submit="Sign in" also=${other} onSubmit=${(data) => signIn(Object.fromEntries(data))}>
      ${
        byKey
          ? html`<${Field} key="token" text="API key" hint="The command “roadtriage key” prints one."
            name="token" type="password" required />`
          : html`<${Field} text="Name" name="name" autocomplete="username" autocapitalize="none" required />
            <${Field} text="Password" name="password" type="password" autocomplete="current-password" required />`
      }
    <//>
    <p class="lead">Seen a pothole? <a href="/report">Report it</a> without signing in.</p>`;
}

addEventListener("hashchange", () => location.reload());
if (token) {
  history.replaceState(null, "", location.pathname);
  signIn({ token }).catch((error) => show(() => html`<${SignInPage} linkError=${error} />`));
} else {
  show(SignInPage);
}
