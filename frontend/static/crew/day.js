// @ts-check
// The crew's day as the phone knows it: the server's last answer, and the records that have not reached it.
import { API, call, query } from "../shared/api.js";
import { store } from "../shared/store.js";
import * as outbox from "./outbox.js";

/** @typedef {{name: string, day: CrewDay, pending: outbox.Pending[], error?: Refusal}} State */
const NAME = "crew";
const stored = new Set();

/** @type {{get(): State, set(state: State): void, use(): State}} */
export const state = store({ name: "", day: null, pending: [], ...JSON.parse(localStorage.getItem(NAME) ?? "{}") });

/** @param {Partial<State>} changes */
function update(changes) {
  state.set({ ...state.get(), ...changes });
  localStorage.setItem(NAME, JSON.stringify({ name: state.get().name, day: state.get().day }));
}

const showPending = async () => update({ pending: await outbox.pending(state.get().name) });

/** Only a page that came by HTTPS may be stored. @param {CrewDay} day */
async function storeForDeadSpots({ orders }) {
  if (!isSecureContext) return;
  const cache = await caches.open(NAME);
  const files = [...document.querySelectorAll("link")].map((link) => link.href);
  const photos = orders.flatMap((order) =>
    order.stops
      .filter((stop) => stop.photo_key)
      .map((stop) => `${location.origin}${API}/${outbox.stopPath(order, stop)}/photo`),
  );
  const wanted = [`${location.origin}/crew`, ...files, ...photos];
  await Promise.allSettled(
    wanted.filter((url) => !stored.has(url)).map((url) => cache.add(url).then(() => stored.add(url))),
  );
  for (const request of await cache.keys()) if (!wanted.includes(request.url)) await cache.delete(request);
}

/** What has not been sent stays, for when its owner signs in again. */
export async function leave() {
  localStorage.removeItem(NAME);
  if (isSecureContext) await caches.delete(NAME);
  location.replace("/sign-in#/crew");
}

/** @param {WorkOrder} order */
function replaceOrder(order) {
  const { day } = state.get();
  if (day) update({ day: { ...day, orders: day.orders.map((it) => (it.id === order.id ? order : it)) } });
}

async function exchange() {
  await showPending();
  try {
    const session = await call("GET", "session");
    if (!session) return await leave();
    update({ name: session.name });
    await outbox.flush(session.name, replaceOrder);
    const day = await call("GET", `crew/today?${query({ crew: new URLSearchParams(location.search).get("crew") })}`);
    update({ day, error: undefined });
    void storeForDeadSpots(day);
  } catch (error) {
    update({ error: /** @type {Refusal} */ (error) });
  }
  await showPending();
}

/** One exchange at a time, so that a record is never overtaken by taking it back. @type {Promise<unknown>} */
let queue = Promise.resolve();
/** @param {() => Promise<unknown>} step */
function inTurn(step) {
  queue = queue.catch(() => {}).then(step);
  return queue;
}
export const synchronise = () => inTurn(exchange);

/** @param {string} key @param {string} about @param {Record<string, string | File>} fields */
export async function record(key, about, fields) {
  const once = { at: new Date().toISOString(), idempotency_key: crypto.getRandomValues(new Uint32Array(4)).join("-") };
  await outbox.put({ key, about, owner: state.get().name, fields: { ...fields, ...once } });
  await showPending();
  void synchronise();
}

/** @param {string} key */
export const takeBack = (key) =>
  inTurn(async () => {
    if ((await outbox.pending(state.get().name)).some((it) => it.key === key)) await outbox.remove(key);
    else replaceOrder(await call("DELETE", `${key}/outcome`));
    await showPending();
  });
