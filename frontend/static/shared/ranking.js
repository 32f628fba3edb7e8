// Clusters and defects, as rows of a list and in full.
import { Icon } from "./icons.js";
import { link } from "./route.js";
import { damageIn, TermBar, TermTable } from "./terms.js";
import { html } from "./view.js";
import { Back, Badge, Dot, Heading, Paged } from "./widgets.js";
import { count, day, label, number, percent, position } from "./words.js";

export const urgency = (rank) => (rank <= 3 ? "first" : rank <= 10 ? "soon" : "later");
export const Rank = ({ rank }) =>
  html`<span class="rank ${urgency(rank)}"><span class="unseen">Rank </span>${rank}</span>`;

export const ClusterRow = ({ cluster, highest }) =>
  html`<a class="row" href=${link("clusters", cluster.id)}>
    <${Rank} rank=${cluster.rank} />
    <span class="grow">
      <strong>${cluster.whole_defect_count > cluster.defect_count && `${number(cluster.defect_count)} of `}${count(cluster.whole_defect_count ?? cluster.defect_count, "defect")}</strong> <small class="inline">${cluster.name}</small>
      <small>${damageIn(cluster.terms)}</small>
      <${TermBar} terms=${cluster.terms} of=${highest} />
    </span>
    <span class="score">${number(cluster.priority)}<small>priority</small></span>
  </a>`;

const Thumb = ({ url }) =>
  html`<span class="thumb">${url ? html`<img src=${url} loading="lazy" alt="" />` : html`<${Icon} name="pin" />`}</span>`;

export const DefectRow = ({ defect, note }) =>
  html`<a class="row" href=${link("defects", defect.id)}>
    ${"photo_url" in defect && html`<${Thumb} url=${defect.photo_url} />`}
    <span class="grow">
      <strong><${Dot} name=${defect.damage_class} />${label(defect.damage_class)}</strong>
      ${defect.state && defect.state !== "open" && html` <${Badge} name=${defect.state} />`}
      ${defect.severity && html` <${Badge} name=${defect.severity} />`}
      ${defect.address && html`<small>${defect.address}</small>`}
      <small>
        ${note ?? (defect.verified ? `${percent(defect.confidence)} confident`
          : "Unverified")} · reported ${day(defect.first_reported_at)}
      </small>
    </span>
    ${defect.score != null && html`<span class="score">${number(defect.score)}<small>score</small></span>`}
  </a>`;

export const ClusterDetail = ({ cluster, defects, children }) =>
  html`<div class="detail">
      <${Back} href=${link("clusters")}>Ranked clusters<//>
      <header>
        <${Rank} rank=${cluster.rank} />
        <div><${Heading}>${cluster.name ?? `Cluster ${cluster.id}`}<//><small>
          ${count(cluster.defect_count, "defect")} around ${position(cluster)}</small></div>
      </header>
      ${children}
      <h2>Why it ranks here</h2>
      <${TermBar} terms=${cluster.terms} of=${cluster.priority} />
      <${TermTable} terms=${cluster.terms} total=${cluster.priority} name="Priority" />
      <h2>Defects, worst first</h2>
    </div>
    <${Paged} items=${defects} item=${(defect) => html`<${DefectRow} defect=${defect} />`} />`;
