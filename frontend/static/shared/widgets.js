// The small parts that every page is made of.
import { Icon } from "./icons.js";
import { say } from "./say.js";
import { html, useLayoutEffect, useRef, useState } from "./view.js";
import { CLASS_COLOURS, label, number } from "./words.js";

const TONES = {
  good: ["accepted", "repaired", "completed", "done", "totals_reconcile", "active"],
  info: ["open", "duplicate", "pending", "running"],
  warn: ["no_road", "needs_location", "reused_photo", "unverified", "paused", "high", "not_found", "not_done", "totals_do_not_reconcile_yet"],
  bad: ["unreadable", "failed", "emergency", "expired", "late"],
};
const toneOf = (name) => Object.keys(TONES).find((tone) => TONES[tone].includes(name)) ?? "plain";

export const Badge = ({ name }) => html`<span class="badge ${toneOf(name)}">${label(name)}</span>`;

export const Alert = ({ error }) => error && html`<p class="alert bad" role="alert">${error.message}</p>`;

export const Dot = ({ name }) => html`<span class="dot" style=${{ "--colour": CLASS_COLOURS[name] }}></span>`;

export const Brand = ({ name = "roadtriage" }) =>
  html`<span class="brand"><${Icon} name="road" /><span>${name}</span></span>`;

export const Empty = ({ icon = "check", title, children }) =>
  html`<div class="empty"><${Icon} name=${icon} /><strong>${title}</strong><p>${children}</p></div>`;

export const Back = ({ href, children }) => html`<a class="back" href=${href}><${Icon} name="back" />${children}</a>`;

/** `items` maps a name to its value; one with no value is left out. */
export const Facts = ({ items, look = "facts" }) =>
  html`<dl class=${look}>
    ${Object.entries(items).map(([name, value]) => (value || value === 0) &&
      html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}
  </dl>`;

/** Links of which one is current: `{href, text, count, current}`. */
export const Tabs = ({ name, tabs, look = "tabs" }) =>
  html`<nav class=${look} aria-label=${name}>
    ${tabs.map(
      (tab) => html`<a href=${tab.href} aria-current=${tab.current ? "page" : null}>
      ${tab.text}${tab.count > 0 && html` <span class="count">${number(tab.count)}</span>`}
    </a>`,
    )}
  </nav>`;

/** Takes the focus when its view replaces the one that had it, so that a keyboard goes on from here. */
export function Heading({ level = 1, children }) {
  const heading = useRef();
  useLayoutEffect(() => {
    if (document.activeElement === document.body) heading.current.focus({ preventScroll: true });
  }, []);
  return html`<${`h${level}`} ref=${heading} tabindex="-1">${children}<//>`;
}

/** A long list, drawn a part at a time. */
export function Paged({ items, item, size = 50, look = "rows" }) {
  const [shown, setShown] = useState(size);
  return html`<ul class=${look}>
    ${items.slice(0, shown).map((each) => html`<li key=${each.key ?? each.id}>${item(each)}</li>`)}</ul>
    ${
      items.length > shown &&
      html`<button class="more" onClick=${() => setShown(shown + size)}>
      Show more (${number(items.length - shown)} left)
    </button>`
    }`;
}

/** `columns` maps a heading to a function of a row. Headings in `numbers` are set to the right. */
export function Table({ name, columns, rows, numbers = [] }) {
  const look = (heading) => (numbers.includes(heading) ? "number" : "");
  return html`<div class="scroller" role="group" aria-label=${name} tabindex="0"><table>
    <thead><tr>${Object.keys(columns).map((heading) => html`<th class=${look(heading)}>${heading}</th>`)}</tr></thead>
    <tbody>
      ${rows.map(
        (row) => html`<tr key=${row.id ?? row.name}>
        ${Object.entries(columns).map(([heading, cell]) => html`<td class=${look(heading)}>${cell(row)}</td>`)}
      </tr>`,
      )}
    </tbody>
  </table></div>`;
}

export const Card = ({ title, about, children }) =>
  html`<section class="card"><div>
    <h2>${title}</h2>${about && html`<small>${about}</small>`}</div>${children}</section>`;

export function Dialog({ title, onClose, wide, children }) {
  const dialog = useRef();
  useLayoutEffect(() => {
    const [element, opener] = [dialog.current, document.activeElement];
    element.showModal();
    return () => {
      element.close();
      opener.focus();
    };
  }, []);
  return html`<dialog ref=${dialog} class=${wide ? "wide" : ""} aria-label=${title} oncancel=${onClose}>
    <h2>${title}</h2>
    ${children}
    <button class="quiet shut" aria-label=${say("close")} onClick=${onClose}><${Icon} name="close" /></button>
  </dialog>`;
}

export const PrintButton = () => html`<button onClick=${() => print()}><${Icon} name="print" />Print</button>`;
