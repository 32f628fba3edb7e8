import { config } from "../shared/config.js";
import { html, render } from "../shared/view.js";
import { Brand } from "../shared/widgets.js";

/** Draws a page of one narrow column under the city's name, or else under `name`. */
export const show = (Page, name) =>
  render(
    html`<header class="bar plain"><${Brand} name=${config.city ?? name} /></header>
      <main class="column"><${Page} /></main>`,
    document.getElementById("page"),
  );
