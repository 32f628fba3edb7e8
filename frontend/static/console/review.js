// The review queue: one item at a time, and a key for each answer.
import { useLoad } from "../shared/api.js";
import { Icon } from "../shared/icons.js";
import { OverlayControls, useOverlay } from "../shared/photo.js";
import { link } from "../shared/route.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../shared/view.js";
import { Empty, Heading, Tabs } from "../shared/widgets.js";
import { number } from "../shared/words.js";
import { LabelPhoto } from "./box-editor.js";
import { Comparison } from "./comparison.js";
import { DistrictFilter, districtQueryNow } from "./filters.js";
import { Waiting } from "./listing.js";
import { attempt, may, undo, useLive, version } from "./live.js";
import { locate, Locate, RescueAs } from "./reports.js";
import { CASE_OF } from "./review-cases.js";

export const flaggedCount = (size) => Object.values(size.flagged).reduce((sum, count) => sum + count, 0);

/** A key presses the button that names it in `aria-keyshortcuts`. */
function pressButton(event) {
  const typing = event.target.matches("textarea, select, input:not([type=checkbox])");
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog"))
    return;
  const button = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`);
  if (!button) return;
  event.preventDefault();
  button.click();
}

/** An item is loaded again only after the operator's own step, so that it never changes under their fingers. */
function useQueue(kind) {
  const [{ index, round }, setPlace] = useState({ index: 0, round: 0 });
  const { data, earlier, error, fresh } = useLoad(`review/${kind}?limit=1&offset=${index}&${districtQueryNow()}`, round);
  const goTo = (to) => setPlace({ index: to, round: round + 1 });
  const changes = version.use();
  useEffect(() => void (fresh && !data?.items.length && goTo(0)), [changes]);
  useEffect(() => void (fresh && index > 0 && data?.items.length === 0 && goTo(Math.max(data.total - 1, 0))), [data]);
  return { page: data ?? earlier, error, fresh, index, goTo };
}

const keyed = (text, key) => html`${text}<kbd aria-hidden="true">${key}</kbd>`;

function Queue({ kind }) {
  const { page, error, fresh, index, goTo } = useQueue(kind);
  const overlay = useOverlay();
  const deciding = useRef(false);
  const [last, setLast] = useState(null);
  const takeBack = () => undo(last.id).then(() => (setLast(null), goTo(last.index)));
  const undoButton = last && html`<button aria-keyshortcuts="U" onClick=${attempt(takeBack)}>${keyed("Undo the last answer", "U")}</button>`;
  if (!page || error) return html`<${Waiting} error=${error} />`;
  if (!page.items.length)
    return html`<div class="card"><${Empty} title="Nothing to review">
      New items appear here as reports arrive.<//><div class="actions">${undoButton}</div></div>`;

  const { question, about, sides, points, answers, locates } = CASE_OF[kind](page.items[0]);
  async function answer(deed) {
    if (!fresh || deciding.current) return;
    deciding.current = true;
    let queued = false;
    try {
      const done = await deed();
      queued = done.queued;
      setLast(done.versions && { id: done.id, index });
    } finally {
      deciding.current = false;
      goTo(queued ? index + 1 : index); // After a refusal too, since someone else may have decided the item.
    }
  }
  return html`<section class="card" aria-busy=${!fresh}>
    <div class="spread">
      <div aria-live="polite"><h2 class="headline">${question}</h2><small>${about}</small></div>
      <div class="pager">
        <button aria-label="Previous item" aria-keyshortcuts="ArrowLeft" disabled=${!index}
          onClick=${() => goTo(index - 1)}><${Icon} name="back" /></button>
        <span aria-live="polite">${number(index + 1)} of ${number(page.total)}</span>
        <button aria-label="Next item" aria-keyshortcuts="ArrowRight" disabled=${index + 1 >= page.total}
          onClick=${() => goTo(index + 1)}><${Icon} name="next" /></button>
      </div>
    </div>
    <div class="spread">
      ${
        may("operate") &&
        html`<div class="actions">
        ${
          locates &&
          html`<${Locate} report=${sides[0].report} text=${keyed("Place…", "P")} look="primary" shortcut="P"
          onSubmit=${(data) => answer(async () => locate(sides[0].report, data))} />`
        }
        ${answers.map(({ key, text, deed, asksClass }, at) => {
          const look = at || locates ? "" : "primary";
          return asksClass
            ? html`<${RescueAs} key=${key} report=${sides[0].report} text=${keyed(`${text}…`, key)} look=${look}
              shortcut=${key} onSubmit=${answer} />`
            : html`<button key=${key} class=${look} aria-keyshortcuts=${key}
              onClick=${attempt(() => answer(deed))}>${keyed(text, key)}</button>`;
        })}
        ${
          kind === "flagged" &&
          sides[0].report.photo_url &&
          html`<${LabelPhoto} key=${sides[0].report.id} report=${sides[0].report} text=${keyed("Label…", "L")}
            shortcut="L" onClose=${() => goTo(index)} />`
        }
        ${undoButton}
      </div>`
      }
      ${sides.some(({ report }) => report.photo_url) && html`<${OverlayControls} overlay=${overlay} />`}
    </div>
    ${may("operate") && html`<ul class="effects">${answers.map(({ key, effect }) => html`<li><kbd>${key}</kbd> ${effect}</li>`)}</ul>`}
    <${Comparison} key=${sides.map(({ report }) => report.id).join()}
      sides=${sides} points=${points} overlay=${overlay} />
  </section>`;
}

export function ReviewView({ route }) {
  const kind = route[1] === "duplicates" ? "duplicates" : "flagged";
  const size = useLive("review").data;
  useLayoutEffect(() => {
    addEventListener("keydown", pressButton);
    return () => removeEventListener("keydown", pressButton);
  }, []);
  return html`<main class="sheet">
    <header>
      <${Heading}>Review<//>
      <${DistrictFilter} />
      <${Tabs} look="pills" name="Queues" tabs=${[
        {
          href: link("review"),
          text: "Flagged reports",
          count: size && flaggedCount(size),
          current: kind === "flagged",
        },
        {
          href: link("review", "duplicates"),
          text: "Possible duplicates",
          count: size?.duplicates,
          current: kind === "duplicates",
        },
      ]} />
    </header>
    <${Queue} key=${kind + districtQueryNow()} kind=${kind} />
  </main>`;
}
