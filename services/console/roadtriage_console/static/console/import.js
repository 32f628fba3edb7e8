// Photos, folders and 311 tables, dropped anywhere on the console or chosen here.
import { Field, Form, Options, Tick } from "../shared/forms.js";
import { Icon } from "../shared/icons.js";
import { go, link } from "../shared/route.js";
import { html, useEffect, useState } from "../shared/view.js";
import { Alert, Card, Facts, Heading, Paged } from "../shared/widgets.js";
import { count, number } from "../shared/words.js";
import { attempt } from "./live.js";
import { Surveys } from "./surveys.js";
import { droppedFiles, sendFiles, stage, totalBytes, upload } from "./uploading.js";

export function DropTarget() {
  const [over, setOver] = useState(false);
  useEffect(() => {
    const ours = (event) => event.dataTransfer.types.includes("Files") && event.target.type !== "file";
    addEventListener("dragover", (event) => ours(event) && (event.preventDefault(), setOver(true)));
    addEventListener("dragleave", (event) => event.relatedTarget || setOver(false));
    addEventListener("drop", (event) => {
      setOver(false);
      if (!ours(event)) return;
      event.preventDefault();
      attempt(() => droppedFiles(event.dataTransfer).then(stage))();
      go("import");
    });
  }, []);
  return over && html`<div class="drop-cover"><${Icon} name="upload" />Drop photos, a folder or a 311 CSV</div>`;
}

function Chooser({ text, ...attributes }) {
  function choose({ target }) {
    stage([...target.files].map((file) => ({ name: file.webkitRelativePath || file.name, file })));
    target.value = "";
  }
  return html`<label class="button">
    ${text}<input class="unseen" type="file" onChange=${choose} ...${attributes} /></label>`;
}

const Remarks = ({ title, remarks }) =>
  remarks.length > 0 &&
  html`<details>
    <summary>${title} (${number(remarks.length)})</summary>
    <${Paged} look="stack" items=${remarks} item=${({ source, reason }) =>
      html`<code>${source}</code><small>${reason}</small>`} />
  </details>`;

const Account = ({ account }) =>
  html`<${Facts} look="figures" items=${{
    New: number(account.accepted),
    "Known already": number(account.repeated),
    Unreadable: number(account.unreadable_count),
  }} />
    ${account.closed > 0 && html`<p class="alert warn">
      ${count(account.closed, "row")} of these are closed, and open no defect.</p>`}
    <${Remarks} title="Could not be read" remarks=${account.unreadable} />
    <${Remarks} title="Kept without a time or a position" remarks=${account.warnings} />
    <p>New reports appear <a href=${link("clusters")}>on the map</a> as they are examined.</p>`;

export function ImportView() {
  const { files, sent, busy, account, error } = upload.use();
  return html`<main class="sheet">
    <header><${Heading}>Import<//></header>
    <div class="columns">
      <${Card} title="Photos and tables"
        about="Photos need a position in their tags, or a CSV with the columns photo, lat and lon.">
        ${
          !busy &&
          html`<div class="dropzone">
          <${Icon} name="upload" /><strong>Drop photos, a folder or a 311 CSV</strong>
          <div class="actions"><${Chooser} text="Choose files" multiple />
            <${Chooser} text="Choose a folder" webkitdirectory /></div>
        </div>`
        }
        ${
          files.length > 0 &&
          !busy &&
          html`<${Form} submit="Import ${count(files.length, "file")}" onSubmit=${sendFiles}>
          <p><strong>${files[0].name}</strong>
            ${files.length > 1 && ` and ${number(files.length - 1)} more`}, ${number(totalBytes(files) / 1e6, 1)} MB</p>
          <${Field} as="select" text="The photos show" name="asset"><${Options} names=${["road", "bridge"]} /><//>
          <${Tick} name="include_closed" value="true">Treat closed rows as open<//>
        <//>`
        }
        ${
          busy &&
          html`<label class="field">Sent ${number(sent)} of ${count(files.length, "file")}
          <progress max=${files.length} ...${sent ? { value: sent } : {}}></progress></label>`
        }
        <${Alert} error=${error} />
        <div class="stack" role="status">${account && html`<${Account} account=${account} />`}</div>
      <//>
      <${Surveys} />
    </div>
  </main>`;
}
