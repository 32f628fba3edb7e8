// Forms that show the server's refusal and lose nothing that was typed.
import { say } from "./say.js";
import { createContext, html, useContext, useLayoutEffect, useState } from "./view.js";
import { Alert, Dialog } from "./widgets.js";
import { label } from "./words.js";

export const fault = (field, message) => Object.assign(new Error(message), { field });

const Refusal = createContext({ placed: new Set() });

/** Where the form's refusal shows if it is about the field `name`. */
export function FieldError({ name }) {
  const { error, placed } = useContext(Refusal);
  useLayoutEffect(() => (name && placed.add(name), () => placed.delete(name)), [name]);
  return html`<${Alert} error=${name && error?.field === name && error} />`;
}

/** `onSubmit(data, form)` gets the FormData. If it throws, the field at fault gets the message and the focus. */
export function Form({ onSubmit, submit, also, look = "stack", children }) {
  const [{ busy, error }, setState] = useState({});
  const [placed] = useState(() => new Set());
  async function send(event) {
    event.preventDefault();
    event.stopPropagation(); // A dialog's form may lie within another.
    const form = event.target;
    if (busy) return;
    setState({ busy: true });
    form.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
    try {
      await onSubmit(new FormData(form), form);
      setState({});
    } catch (refusal) {
      setState({ error: refusal });
      const field = form.querySelector(`[name="${CSS.escape(refusal.field)}"]`);
      field?.closest("details")?.setAttribute("open", "");
      field?.setAttribute("aria-invalid", "true");
      field?.focus();
      field?.scrollIntoView({ block: "center" });
    }
  }
  return html`<form class=${look} onSubmit=${send}>
    <${Refusal.Provider} value=${{ error, placed }}>${children}<//>
    <${Alert} error=${!placed.has(error?.field) && error} />
    <div class="actions"><button class="primary" aria-disabled=${Boolean(busy)}>
      ${busy ? say("wait") : submit}</button>${also}</div>
  </form>`;
}

export const Field = ({ text, hint, as = "input", children, ...attributes }) =>
  html`<label class="field"><span>${text}</span>
    ${hint && html`<small>${hint}</small>`}<${as} ...${attributes}>${children}<//></label>
    <${FieldError} name=${attributes.name} />`;

export const Options = ({ names, chosen }) =>
  names.map((name) => html`<option value=${name} selected=${name === chosen}>${label(name)}</option>`);

export const Tick = ({ type = "checkbox", hint, children, ...attributes }) =>
  html`<label class="tick"><input type=${type} ...${attributes} />
    <span>${children}${hint && html`<small>${hint}</small>`}</span></label>`;

/** Radio buttons or checkboxes. `hints` maps each value to what it means. */
export const Choice = ({ legend, type = "radio", name, hints, chosen }) =>
  html`<fieldset>
    <legend>${legend}</legend>
    ${Object.entries(hints).map(
      ([value, hint]) =>
        html`<${Tick} type=${type} name=${name} value=${value} hint=${hint}
          defaultChecked=${chosen.includes(value)}>${label(value)}<//>`,
    )}
    <${FieldError} name=${name} />
  </fieldset>`;

/**
 * A button that opens a form in a dialog, which closes once `onSubmit(data, seen)` has succeeded. It gets `seen` as
 * that was when the dialog opened, since the view behind it goes on changing; after a 409, as it is then.
 */
export function Ask({ text, look, shortcut, title, submit, seen, onSubmit, children }) {
  const [open, setOpen] = useState(null);
  const close = () => setOpen(null);
  async function send(data) {
    await onSubmit(data, open.told ? seen : open.seen).catch((refusal) => {
      if (refusal.status === 409) setOpen({ told: true });
      throw refusal;
    });
    close();
  }
  return html`<button type="button" class=${look}
    aria-keyshortcuts=${shortcut} onClick=${() => setOpen({ seen })}>${text}</button>
    ${
      open &&
      html`<${Dialog} title=${title} onClose=${close}>
      <${Form} submit=${submit} onSubmit=${send}
        also=${html`<button type="button" onClick=${close}>${say("back")}</button>`}>${children}<//>
    <//>`
    }`;
}

/** Text to take away, such as a link or a key. */
export function Copyable({ text, value }) {
  const [copied, setCopied] = useState(false);
  return html`<div class="copyable">
    <${Field} text=${text} readonly value=${value} onFocus=${(event) => event.target.select()} />
    ${
      navigator.clipboard &&
      html`<button type="button" aria-live="polite"
      onClick=${() => navigator.clipboard.writeText(value).then(() => setCopied(true))}>
        ${say(copied ? "copied" : "copy")}</button>`
    }
  </div>`;
}
