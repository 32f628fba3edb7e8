// Who did what.
import { query } from "../shared/api.js";
import { link } from "../shared/route.js";
import { html, useState } from "../shared/view.js";
import { Card, Table } from "../shared/widgets.js";
import { label, moment } from "../shared/words.js";
import { Waiting } from "./listing.js";
import { attempt, may, undo, useLive } from "./live.js";

const PAGE = 25;
const VIEW_OF = { d: "defects", w: "orders" };
const NOUNS = { defects: "Defect", orders: "Work order" };

const Undo = ({ entry }) =>
  entry.undone
    ? html` <span class="badge plain">Undone</span>`
    : entry.decision_id &&
      may("operate") &&
      html` <button class="quiet undo" aria-label="Undo: ${label(entry.action)} ${entry.detail}"
        onClick=${attempt(() => undo(entry.decision_id))}>Undo</button>`;

const deed = (entry) => html`<strong>${label(entry.action)}</strong> ${entry.detail}<${Undo} entry=${entry} />`;

function subject({ subject_id: id }) {
  const view = VIEW_OF[/^([a-z])-[0-9a-f]+$/.exec(id)?.[1]];
  return view ? html`<a href=${link(view, id)}>${NOUNS[view]} ${id}</a>` : id;
}

export const Timeline = ({ entries }) =>
  html`<ol class="timeline">${entries.map((entry) => html`<li>${deed(entry)}<small>
    ${moment(entry.at)}${entry.actor && ` · ${entry.actor}`}</small></li>`)}</ol>`;

export function History() {
  const [cursors, setCursors] = useState([]);
  const { data, earlier, error } = useLive(`history?${query({ limit: PAGE, before: cursors.at(-1) })}`);
  const entries = data ?? earlier;
  return html`<${Card} title="History" about="What people did, the newest first. Entries are only ever added.">
    ${
      entries
        ? html`<${Table} name="History" rows=${entries}
          columns=${{ When: (entry) => moment(entry.at), Who: (entry) => entry.actor, What: deed, About: subject }} />
        <div class="actions">
          <button disabled=${!cursors.length} onClick=${() => setCursors(cursors.slice(0, -1))}>Newer</button>
          <button disabled=${entries.length < PAGE} onClick=${() => setCursors([...cursors, entries.at(-1).sequence])}>
            Older</button>
        </div>`
        : html`<${Waiting} error=${error} />`
    }
  <//>`;
}
