// @ts-check
// What the crew has recorded stays on the phone until the server has taken it.
import { call, path } from "../shared/api.js";

/**
 * @typedef {object} Pending
 * @property {string} key The stop's path. A stop has one record at a time.
 * @property {string} owner The account that recorded it, since phones are passed around.
 * @property {string} about Says which stop it is, even once that has left the day.
 * @property {Record<string, string | File>} fields
 * @property {string} [refusal] Why the server will never take it.
 */
const TABLE = "outbox";
const PASSING = [401, 408, 429];

/** @template Result @param {IDBRequest<Result>} request @returns {Promise<Result>} */
const finished = (request) =>
  new Promise((resolve, reject) => {
    const done = () => resolve(request.result);
    if (request.transaction) request.transaction.oncomplete = done;
    else request.onsuccess = done;
    request.onerror = () => reject(request.error);
  });

const opening = indexedDB.open("crew");
opening.onupgradeneeded = () => opening.result.createObjectStore(TABLE, { keyPath: "key" });
const database = finished(opening);
const table = async () => (await database).transaction(TABLE, "readwrite").objectStore(TABLE);

/** @param {WorkOrder} order @param {Stop} stop */
export const stopPath = (order, stop) => path`work-orders/${order.id}/stops/${stop.defect_id}`;

/** @param {string} owner @returns {Promise<Pending[]>} */
export const pending = async (owner) => (await finished((await table()).getAll())).filter((it) => it.owner === owner);

/** @param {Pending} record */
export const put = async (record) => finished((await table()).put(record));

/** @param {string} key */
export const remove = async (key) => finished((await table()).delete(key));

/**
 * Sends what waits, and throws at the first record that should be tried again.
 * @param {string} owner @param {(order: WorkOrder) => void} onSent
 */
export async function flush(owner, onSent) {
  for (const record of (await pending(owner)).filter(({ refusal }) => !refusal)) {
    const data = new FormData();
    for (const [name, value] of Object.entries(record.fields)) data.set(name, value);
    try {
      onSent(await call("PUT", `${record.key}/outcome`, data));
      await remove(record.key);
    } catch (error) {
      const { status = 500, message } = /** @type {Refusal} */ (error);
      if (status >= 500 || PASSING.includes(status)) throw error;
      await put({ ...record, refusal: message });
    }
  }
}
