// @ts-check
// Calls from the residents' pages, whose refusals are in the page's language.
import { call } from "../shared/api.js";
import { fault } from "../shared/forms.js";
import { say } from "../shared/say.js";

const MAX_PHOTO_MB = 25;
/** @type {Record<number, string>} */
const BY_STATUS = { 403: "form.closed", 404: "error.link", 409: "error.pending", 429: "error.too_many" };
/** @type {Record<string, string>} */
const BY_FIELD = { photo: "error.photo", email: "error.email", token: "error.link", coordinates: "error.place" };

/** @param {Refusal} refusal */
function translated(refusal) {
  const { status, field = "" } = refusal;
  if (!status) return refusal;
  const name = ["lat", "lon"].includes(field) ? "coordinates" : field;
  return fault(name, say(status >= 500 ? "error.busy" : (BY_STATUS[status] ?? BY_FIELD[name] ?? "error.value")));
}

/** @param {string} where @param {unknown} [body] */
export const post = (where, body) => call("POST", where, body).catch((refusal) => Promise.reject(translated(refusal)));

export const randomKey = () => crypto.getRandomValues(new BigUint64Array(3)).join("-");

/** Opens the report's own page once it is taken. @param {FormData} data @param {() => void} [onSent] */
export async function sendReport(data, onSent) {
  const photo = /** @type {File} */ (data.get("photo"));
  if (photo.size > MAX_PHOTO_MB * 1e6) throw fault("photo", say("error.photo.large", { megabytes: MAX_PHOTO_MB }));
  if (!photo.name) data.delete("photo");
  const { token } = await post("intake/citizen-reports", data);
  onSent?.();
  location.assign(`/report/status#${token}`);
}
