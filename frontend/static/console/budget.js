// Which clusters a budget pays for.
import { Field, Form } from "../shared/forms.js";
import { Rank } from "../shared/ranking.js";
import { link } from "../shared/route.js";
import { html } from "../shared/view.js";
import { Alert, Card, Facts, Table } from "../shared/widgets.js";
import { number } from "../shared/words.js";
import { useLive } from "./live.js";
import { NumberInput, readNumber } from "./numbers.js";
import { store } from "../shared/store.js";

const MOST_LISTED = 500;
const budget = store(null);

const Plan = ({ plan }) =>
  html`<${Facts} look="figures" items=${{
    "Clusters that fit": `${number(plan.clusters.length)} of ${number(plan.cluster_count)}`,
    Spent: number(plan.spent),
    Left: number(plan.amount - plan.spent),
    "Cost of everything": number(plan.cost_of_all),
  }} />
    <${Table} name="Clusters that fit" rows=${plan.clusters.slice(0, MOST_LISTED)}
      numbers=${["Defects", "Priority", "Cost"]} columns=${{
      Rank: (cluster) => html`<${Rank} rank=${cluster.rank} />`,
      Cluster: (cluster) => html`<a href=${link("clusters", cluster.id)}>${cluster.id}</a>`,
      Defects: (cluster) => number(cluster.defect_count),
      Priority: (cluster) => number(cluster.priority),
      Cost: (cluster) => number(cluster.cost),
    }} />
    ${plan.clusters.length > MOST_LISTED && html`<small>The first ${MOST_LISTED} are listed.</small>`}`;

export function Budget() {
  const amount = budget.use();
  const { data, error } = useLive(amount !== null && `budget?amount=${amount}`);
  return html`<${Card} title="What the money pays for"
    about="Goes down the ranking, and takes each cluster that the rest of the budget still covers.">
    <${Form} look="in-line" submit="Show what fits" onSubmit=${(form) => budget.set(readNumber(form, "amount", { money: true }))}
      also=${html`<a href=${link("policy")}>Set unit costs</a>`}>
      <${Field} as=${NumberInput} text="Budget" name="amount" value=${amount} required />
    <//>
    <${Alert} error=${error} />
    ${data && !error && html`<${Plan} plan=${data} />`}
  <//>`;
}
