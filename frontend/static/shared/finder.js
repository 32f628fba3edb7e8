// @ts-check
// A search box that suggests as one types, for the pointer and for the arrow keys.
import { query, useLoad } from "./api.js";
import { html, useEffect, useState } from "./view.js";

const PAUSE_MS = 200;
let made = 0;

/**
 * @template {{label: string}} Found
 * @param {{where: string, none: string, detail: (found: Found) => Children, onChoose: (found: Found) => void,
 *   text?: string, hint?: string}} props `where` is asked with `q`. Other properties go to the input.
 */
export function Finder({ where, none, detail, onChoose, text, hint, ...attributes }) {
  const [id] = useState(() => `found-${made++}`);
  const [{ typed, open, active, entered }, setState] = useState({ typed: "", open: false, active: 0, entered: false });
  /** @param {object} changes */
  const change = (changes) => setState((state) => ({ ...state, ...changes }));
  const [asked, setAsked] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setAsked(typed.trim()), PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  /** @type {Loaded<Found[]>} */
  const { data, earlier, error } = useLoad(open && asked && `${where}?${query({ q: asked })}`);
  const found = open && typed.trim() ? (data ?? earlier ?? []) : [];
  const current = Boolean(data) && asked === typed.trim();

  /** @param {Found} chosen */
  function choose(chosen) {
    change({ typed: chosen.label, open: false, entered: false });
    onChoose(chosen);
  }
  // Enter waits for the answer to all that was typed.
  useEffect(() => void (entered && current && found[active] && choose(found[active])));

  /** @param {KeyboardEvent} event */
  function press(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) change({ open: true, active: Math.max(0, Math.min(active + step, found.length - 1)) });
    else if (event.key === "Enter") change({ open: true, entered: true });
    else if (event.key === "Escape" && open) change({ open: false });
    else return;
    event.preventDefault();
  }
  /** @param {Found} each @param {number} index */
  const option = (each, index) => html`<li role="option" id="${id}-${index}" aria-selected=${index === active}
    onmousedown=${(/** @type {Event} */ event) => event.preventDefault()} onClick=${() => choose(each)}>
    ${each.label}<small>${detail(each)}</small></li>`;
  return html`<div class="finder">
    <label class="field">${text && html`<span>${text}</span>`}${hint && html`<small>${hint}</small>`}
      <input type="search" role="combobox" autocomplete="off" maxlength="300" aria-controls=${id} ...${attributes}
        aria-expanded=${found.length > 0} aria-activedescendant=${found.length ? `${id}-${active}` : null}
        value=${typed} onkeydown=${press} onblur=${() => change({ open: false, entered: false })}
        onInput=${(/** @type {Changed} */ event) =>
          change({ typed: event.currentTarget.value, open: true, active: 0, entered: false })} /></label>
    <ul id=${id} class="found" role="listbox" aria-label=${text ?? "Results"} hidden=${!found.length}>
      ${found.map(option)}</ul>
    <p class="found" role="status">${open && (error?.message ?? (current && !found.length && none))}</p>
  </div>`;
}
