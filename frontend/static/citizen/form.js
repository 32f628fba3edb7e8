// The resident's form.
import { chosenPosition, PositionPicker, usePosition } from "../map/picker.js";
import { query, useLoad } from "../shared/api.js";
import { config } from "../shared/config.js";
import { parseCoordinates } from "../shared/coordinates.js";
import { Field, FieldError, Form, Tick } from "../shared/forms.js";
import { Icon } from "../shared/icons.js";
import { say } from "../shared/say.js";
import { html, useLayoutEffect, useState } from "../shared/view.js";
import { Card, Empty } from "../shared/widgets.js";
import { day, distance } from "../shared/words.js";
import { draft, forget, keep } from "./draft.js";
import { show } from "./frame.js";
import { sendReport } from "./sending.js";

const MOST_LISTED = 5;
const KINDS = ["pothole", "longitudinal_crack", "alligator_crack", "concrete_crack"];

function PhotoStep({ photo, onPhoto }) {
  const [preview, setPreview] = useState(null);
  function choose(event) {
    const [file] = event.target.files;
    URL.revokeObjectURL(preview);
    setPreview(file && URL.createObjectURL(file));
    onPhoto(file);
  }
  function remove(event) {
    const input = event.target.form.elements.photo;
    input.value = "";
    choose({ target: input });
  }
  return html`<${Card} title=${say("form.photo")} about=${say("form.photo.about")}>
    <label class="dropzone">
      ${preview ? html`<img src=${preview} alt="" onError=${() => setPreview(null)} />`
        : html`<${Icon} name="camera" />`}
      <strong>${say(photo ? "form.photo.change" : "form.photo.choose")}</strong>
      <small>${photo?.name ?? say("form.photo.optional")}</small>
      <input class="unseen" type="file" name="photo" accept="image/*,.heic" onChange=${choose} />
    </label>
    <${FieldError} name="photo" />
    ${photo && html`<button type="button" onClick=${remove}>${say("form.photo.remove")}</button>`}
  <//>`;
}

function Nearby({ known }) {
  if (!known.length) return html`<small>${say("form.nearby.none")}</small>`;
  const listed = known.slice(0, MOST_LISTED);
  const about = (defect) => say("form.nearby.item", {
    kind: say(`kind.${defect.damage_class}`),
    distance: distance(defect.distance_m),
    day: day(defect.first_reported_at),
  });
  return html`<fieldset class="alert info">
    <legend class="unseen">${say("form.nearby")}</legend>
    <p><strong>${say("form.nearby")}.</strong> ${say("form.nearby.about")}</p>
    ${listed.map((defect) => html`<${Tick} key=${defect.id} type="radio" name="same_as" value=${defect.id}
      defaultChecked=${draft.same_as === defect.id} hint=${[about(defect), defect.address].filter(Boolean).join(" · ")}>
      ${say("form.nearby.same")}<//>`)}
    <${Tick} type="radio" name="same_as" value=""
      defaultChecked=${!listed.some(({ id }) => id === draft.same_as)}>${say("form.nearby.other")}<//>
  </fieldset>`;
}

function PlaceStep({ position, photo }) {
  const [news, setNews] = useState("");
  const { place } = position;
  const known = useLoad(place && `intake/nearby?${query({ lat: String(place.lat), lon: String(place.lon) })}`).data;
  function locate() {
    const found = ({ coords }) => {
      position.set({ lat: coords.latitude, lon: coords.longitude, accuracy_m: coords.accuracy }, true);
      setNews(say("form.locate.found", { distance: distance(coords.accuracy) }));
    };
    setNews(say("form.locate.looking"));
    const failed = () => setNews(say("form.locate.failed"));
    navigator.geolocation.getCurrentPosition(found, failed, { enableHighAccuracy: true, timeout: 20_000 });
  }
  return html`<${Card} title=${say("form.place")} about=${say("form.place.about")}>
    <button type="button" onClick=${locate}><${Icon} name="locate" />${say("form.locate")}</button>
    <small role="status">${news}</small>
    <${PositionPicker} position=${position} known=${known} />
    ${photo && !position.text && html`<${Tick} name="from_photo" hint=${say("form.from_photo.hint")}>
      ${say("form.from_photo")}<//>`}
    <div role="status">${known && html`<${Nearby} known=${known} />`}</div>
  <//>`;
}

const Typed = ({ name, ...attributes }) =>
  html`<${Field} text=${say(`form.${name}`)} name=${name} defaultValue=${draft[name]} ...${attributes} />`;

const DetailStep = () =>
  html`<${Card} title=${say("form.more")}>
    <fieldset class="tiles">
      <legend>${say("form.kind")}</legend>
      ${KINDS.map((kind) => html`<${Tick} type="radio" name="damage_class" value=${kind}
        defaultChecked=${kind === (draft.damage_class ?? KINDS[0])}>${say(`kind.${kind}`)}<//>`)}
    </fieldset>
    <${Typed} as="textarea" name="description" rows="3" dir="auto" />
    <details open=${Boolean(draft.name || draft.email || draft.phone) || undefined}>
      <summary>${say("form.contact")}</summary>
      <div class="stack">
        <${Typed} name="name" autocomplete="name" />
        <${Typed} name="email" hint=${config.sends_mail && say("form.email.hint")} inputmode="email" autocomplete="email" />
        <${Typed} name="phone" type="tel" autocomplete="tel" />
      </div>
    </details>
    <small>${say("form.private")}</small>
  <//>`;

// A phone's keyboard offers Enter in every field, long before the report is finished.
const ignoreEnter = (event) => event.key === "Enter" && event.target.matches("input") && event.preventDefault();
const keepTyped = ({ target }) => target.name && !["photo", "from_photo"].includes(target.name) && keep({ [target.name]: target.value });

function ReportForm() {
  const [photo, setPhoto] = useState();
  const position = usePosition(parseCoordinates(draft.coordinates ?? ""));
  useLayoutEffect(() => keep({ coordinates: position.text }), [position.text]);
  function send(data) {
    const place = data.has("from_photo") ? {} : { ...position.place, ...chosenPosition(data) };
    const asset = data.get("damage_class") === "concrete_crack" ? "bridge" : "road";
    for (const name of ["coordinates", "from_photo", ...(data.get("same_as") ? [] : ["same_as"])]) data.delete(name);
    for (const [name, value] of Object.entries({ ...place, asset, draft_key: draft.draft_key })) data.set(name, value);
    return sendReport(data, forget);
  }
  return html`<p class="lead">${say("form.lead")}</p>
    <div onkeydown=${ignoreEnter} oninput=${keepTyped}><${Form} submit=${say("form.send")} onSubmit=${send}>
      <${PhotoStep} photo=${photo} onPhoto=${setPhoto} />
      <${PlaceStep} position=${position} photo=${photo} />
      <${DetailStep} />
    <//></div>`;
}

const ReportPage = () =>
  html`<h1>${say("form.title")}</h1>
    ${config.form_is_open
      ? html`<${ReportForm} />`
      : html`<${Empty} icon="close" title=${say("form.closed")}>${say("form.closed.about")}<//>`}`;

show(ReportPage, say("city.unnamed"));
