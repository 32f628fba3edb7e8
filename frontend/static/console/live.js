// Keeps what is shown current: every view loads again when the server's cursor moves or the operator acts.
import { call, useLoad } from "../shared/api.js";
import { store } from "../shared/store.js";

const POLL_MS = 2000;
const TOAST_MS = 10_000;

export const session = store(null);
export const version = store(0);
export const server = store({ waiting: 0 });
export const toast = store(null);

export const may = (scope) => session.get().scopes.includes(scope);
export const toSignIn = () => location.replace(`/sign-in${location.hash}`);
export const refresh = () => version.set(version.get() + 1);
export const useLive = (where) => useLoad(where, version.use());

export async function watch() {
  if (!document.hidden) {
    const before = server.get();
    const now = await call("GET", "cursor").catch((error) => (error.status === 401 && toSignIn(), { error }));
    if (JSON.stringify(now) !== JSON.stringify(before)) {
      server.set(now);
      if (before.cursor !== undefined || before.error) refresh();
    }
  }
  setTimeout(watch, POLL_MS);
}

export function tell(text, failed = false, decisionId = null) {
  const shown = { text, failed, decisionId };
  toast.set(shown);
  setTimeout(() => toast.get() === shown && toast.set(null), TOAST_MS);
}

/** Makes a change, and says `done` once it is made. */
export async function act(done, method, where, body) {
  const answer = await call(method, where, body).finally(refresh);
  tell(answer.queued ? "Saved. It will show once the server has caught up." : done);
  return answer;
}

const ownVersions = new Map();

/** Of a defect or a report as the operator knows it: their own last decision counts before the view has caught up. */
export const knownVersion = ({ id, version }) => Math.max(version, ownVersions.get(id) ?? 0);

/** The same as `act` for a decision, which the message then offers to undo. */
export async function decision(done, method, where, body) {
  const answer = await act(done, method, where, body);
  for (const [id, version] of Object.entries(answer.versions ?? {})) ownVersions.set(id, version);
  if (answer.id) tell(done, false, answer.id);
  return answer;
}

export const undo = (decisionId) => act("The decision is undone.", "POST", `decisions/${decisionId}/undo`);

/** For a button outside a form, which has nowhere else to show a refusal. */
export const attempt = (deed) => () => deed().catch((error) => tell(error.message, true));
