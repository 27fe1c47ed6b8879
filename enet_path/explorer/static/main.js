// Read the study, and say which part of the page follows which part of the state.

import { Chart } from "./chart.js";
import {
  connectButtons,
  connectChoices,
  connectFields,
  connectKeys,
  connectTable,
  connectViews,
} from "./controls.js";
import { byId } from "./dom.js";
import { connectChart } from "./gestures.js";
import { drawOverlay } from "./overlay.js";
import { drawCaution, drawHeading, drawNote, drawReadout } from "./readout.js";
import { drawOmission, drawReproduction } from "./reproduce.js";
import { connectSharing } from "./sharing.js";
import { State } from "./state.js";
import { readStudy } from "./study.js";
import { Table } from "./table.js";

function start(study) {
  const state = new State(study);
  const chart = new Chart();
  const table = new Table(state);
  const model = ["path", "point"];

  const page = document.querySelector("main");
  page.hidden = false;
  const hasLongName = (view) => view.named.some((feature) => view.name(feature).length > 13);
  const hasMoreColumns = study.words.ratio !== "" || study.views.length > 1;
  page.classList.toggle("wide-table", hasMoreColumns || study.views.some(hasLongName));
  page.classList.toggle("framed", window !== top);
  drawHeading(study);
  drawOmission(study);
  connectSharing(state);
  connectViews(state);
  connectChoices(state);
  connectFields(state);
  connectButtons(state);
  connectKeys(state);
  connectChart(state, chart);
  connectTable(state, table);

  state.watch(["note"], () => drawNote(state));
  state.watch(["path"], () => drawCaution(state));
  state.watch(model, () => drawReproduction(state));
  state.watch([...model, "pinned"], () => drawReadout(state));
  state.watch([...model, "pinned", "matches"], () => table.reset());
  state.watch(["hover"], () => table.markFocus());
  // The chart comes last, because it takes the room that the others leave.
  state.watch(["path"], () => chart.draw(state.path));
  state.watch([...model, "pinned", "matches", "hover"], () => drawOverlay(chart, state));
  new ResizeObserver(() => {
    chart.draw(state.path);
    drawOverlay(chart, state);
  }).observe(byId("chart"));
  new ResizeObserver(([{ contentRect }]) => table.fit(contentRect.width)).observe(byId("scroller"));
}

start(await readStudy(byId("study").textContent));
