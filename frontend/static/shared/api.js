// Calls to the REST API. A failure is an Error whose message can be shown as it is.
import { say } from "./say.js";
import { useEffect, useRef, useState } from "./view.js";

export const API = "/api/v1";

/** A template tag that escapes each id in a path. */
export const path = (parts, ...ids) => String.raw({ raw: parts }, ...ids.map(encodeURIComponent));

/** Leaves out empty values, and repeats a name for each value in an array. */
export const query = (values) =>
  new URLSearchParams(
    Object.entries(values).flatMap(([name, value]) =>
      [value]
        .flat()
        .filter(Boolean)
        .map((one) => [name, one]),
    ),
  ).toString();

export async function request(method, where, body) {
  const asIs = body === undefined || body instanceof FormData || body instanceof Blob;
  const content = asIs ? { body } : { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } };
  const response = await fetch(`${API}/${where}`, { method, ...content }).catch(() => {
    throw new Error(say("error.offline"));
  });
  if (response.ok) return response;
  const { detail, field } = await response.json().catch(() => ({}));
  const message = detail?.replace(`${field}: `, "") ?? `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(message), { status: response.status, field });
}

/** Gives the answer's JSON, or `{queued: true}` for a change that is kept but not yet carried out. */
export async function call(method, where, body) {
  const response = await request(method, where, body);
  if (response.status === 202) return { queued: true };
  return response.status === 204 ? {} : response.json();
}

/**
 * Gets `where`, unless it is empty, and again whenever `stamp` changes. What was loaded stays in view meanwhile,
 * with `fresh` false. A slow answer is waited for, so that requests never pile up.
 * @returns {Loaded<any> & {fresh?: boolean}}
 */
export function useLoad(where, stamp) {
  const [loaded, setLoaded] = useState({});
  const asking = useRef();
  useEffect(() => {
    if (!where || asking.current?.where === where || (loaded.where === where && loaded.stamp === stamp)) return;
    const asked = (asking.current = { where, stamp });
    const finish = (result) => {
      if (asking.current !== asked) return;
      asking.current = null;
      setLoaded({ ...asked, ...result });
    };
    const kept = loaded.where === where ? loaded.data : undefined;
    call("GET", where).then(
      (data) => finish({ data }),
      (error) => finish({ error, data: error.status === 404 ? undefined : kept }),
    );
  }, [where, stamp, loaded]);
  return loaded.where === where ? { ...loaded, fresh: loaded.stamp === stamp } : { earlier: loaded.data };
}

/** Saves an answer as a file. A plain link would hide the reason for a refusal. */
export async function download(name, method, where, body) {
  const href = URL.createObjectURL(await (await request(method, where, body)).blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
