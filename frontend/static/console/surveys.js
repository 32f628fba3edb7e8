// Dashcam and drone videos, each with its track.
import { call, path, useLoad } from "../shared/api.js";
import { Ask, Field, Form, Options } from "../shared/forms.js";
import { html, useEffect, useState } from "../shared/view.js";
import { Alert, Badge, Card } from "../shared/widgets.js";
import { moment } from "../shared/words.js";
import { act, attempt, version } from "./live.js";
import { NumberInput, readNumber } from "./numbers.js";
import { holdingPage } from "./uploading.js";

const MOUNT = {
  camera_height_m: ["Height in metres", 1.3],
  camera_fov_deg: ["Field of view in degrees", 100],
  camera_pitch_deg: ["Tilt in degrees, negative downwards", -5],
};
const POLL_MS = 3000;
const UNDER_WAY = ["waiting", "uploading", "running"];

const StartField = () =>
  html`<${Field} text="Time of the first frame (optional)"
    hint="If the video's own clock is wrong. Write it in the city's time, as 2026-03-02 08:15:00" name="video_start" />`;

async function sendSurvey(data, form) {
  const video = data.get("video");
  data.delete("video");
  if (!data.get("video_start").trim()) data.delete("video_start");
  if (!data.get("track").name) data.delete("track");
  for (const name of Object.keys(MOUNT)) data.set(name, readNumber(data, name) ?? MOUNT[name][1]);
  data.set("video_name", video.name);
  const { id } = await call("POST", "intake/surveys", data);
  await holdingPage(act("The video is sent.", "PUT", path`intake/surveys/${id}/video`, video));
  form.reset();
}

function Survey({ survey }) {
  const where = path`intake/surveys/${survey.id}`;
  const resume = (data) =>
    act("The survey goes on.", "POST", `${where}/resume`, { video_start: data.get("video_start").trim() || null });
  return html`<li class="stack survey">
    <div class="spread"><span><strong>${survey.name}</strong><small>
      ${moment(survey.created_at)}</small></span><${Badge} name=${survey.state} /></div>
    ${survey.state === "running" &&
      html`<progress aria-label="Frames done" max=${survey.frames_total} value=${survey.frames_done}></progress>`}
    ${survey.message && html`<p>${survey.message}</p>`}
    <div class="actions small">
      ${survey.state === "failed" &&
        html`<${Ask} text="Resume…" title="Resume the survey" submit="Resume" onSubmit=${resume}><${StartField} /><//>`}
      ${
        [...UNDER_WAY, "failed"].includes(survey.state) &&
        html`<button onClick=${attempt(() => act("The survey is cancelled.", "DELETE", where))}>Cancel</button>`
      }
    </div>
  </li>`;
}

export function Surveys() {
  const [tick, setTick] = useState(0); // An upload's progress is no event, so the cursor does not show it.
  const { data, error } = useLoad("intake/surveys", `${version.use()}/${tick}`);
  useEffect(() => {
    const timer = setTimeout(() => setTick(tick + 1), POLL_MS);
    return () => clearTimeout(timer);
  }, [tick]);
  return html`<${Card} title="Video surveys"
    about="A dashcam or drone video with its track becomes a report every few metres.">
    <${Form} submit="Send the survey" onSubmit=${sendSurvey}>
      <${Field} text="Video" type="file" name="video" required />
      <${Field} text="Track" hint="GPX, NMEA or a drone's SRT file. A video with its own GPS needs none." type="file" name="track" />
      <${Field} as="select" text="The video shows" name="asset"><${Options} names=${["road", "bridge"]} /><//>
      <${StartField} />
      <details><summary>How the vehicle's camera is mounted</summary><div class="halves">
        ${Object.entries(MOUNT).map(([name, [text, value]]) =>
          html`<${Field} as=${NumberInput} text=${text} name=${name} value=${value} />`)}</div></details>
    <//>
    <${Alert} error=${error} />
    <ul class="stack">${data?.map((survey) => html`<${Survey} key=${survey.id} survey=${survey} />`)}</ul>
  <//>`;
}
