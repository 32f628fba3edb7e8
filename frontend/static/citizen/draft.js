// @ts-check
// What has been typed outlasts a reload, which a phone may do while its camera is open. It ends with the tab.
import { randomKey } from "./sending.js";

const NAME = "report";

/** With one `draft_key`, a second try corrects the first. @type {Record<string, string>} */
export const draft = { draft_key: randomKey() };

/** A browser that refuses storage only loses the draft. @param {(storage: Storage) => unknown} use */
function withStorage(use) {
  try {
    use(sessionStorage);
  } catch {}
}

withStorage((storage) => Object.assign(draft, JSON.parse(storage.getItem(NAME) ?? "{}")));

/** @param {Record<string, string>} fields */
export const keep = (fields) =>
  withStorage((storage) => storage.setItem(NAME, JSON.stringify(Object.assign(draft, fields))));

export function forget() {
  withStorage((storage) => storage.removeItem(NAME));
  addEventListener("pageshow", () => location.reload()); // Going back must start a new report.
}
