// Taking the choice away: lines of code and a CSV file. JavaScript writes a number with the
// fewest digits that read back exactly, so nothing here is rounded.

import { byId, html, say } from "./dom.js";
import { counted, whole } from "./format.js";

/** Say what the page left out, if anything. */
export function drawOmission({ paths }) {
  const cuts = paths.flatMap((path) => path.nListed.filter((_, point) => !path.isWhole(point)));
  if (cuts.length === 0) return;
  byId("omitted").textContent =
    `To keep the page small, all but the largest ${whole(cuts[0])} coefficients are left out ` +
    `of ${counted(cuts.length, "model")}, which cannot be downloaded. ` +
    "The copied line gives any model in full.";
}

// With its point, cv[1.0] reads as a ratio and not as a position.
const pythonFloat = (value) => String(value).replace(/^\d+$/, "$&.0");

export function drawReproduction({ study, path, point }) {
  const [alpha, ratio] = [path.alphas[point], path.ratio].map(pythonFloat);
  const owner = { path: "path", sweep: `sweep[${ratio}]`, cv: `cv[${ratio}].path` }[study.kind];
  byId("python").textContent = `${owner}.at(${alpha})`;
  byId("shell").hidden = study.source === null;
  byId("command").textContent =
    `enet-path coef ${study.source} --alpha ${alpha} --l1-ratio ${ratio}`;
  byId("download").disabled = !path.isWhole(point);
}

export function copy(element) {
  // navigator.clipboard is refused inside a notebook's frame; copying a selection is not.
  getSelection().selectAllChildren(element);
  say(
    document.execCommand("copy") ? "Copied." : "The line is selected: copy it with the keyboard.",
  );
}

/** A name as a CSV cell. An apostrophe stops a spreadsheet from running it as a formula. */
function textCell(name) {
  const inert = /^(\s*[=+\-@]|[\t\r\n])/.test(name) ? `'${name}` : name;
  return `"${inert.replaceAll('"', '""')}"`;
}

export function download({ study, path, point }) {
  const lines = ["feature,coefficient,per_sd", `(intercept),${path.intercepts[point]},`];
  for (const feature of path.activeSet(point)) {
    lines.push(
      [
        textCell(study.name(feature)),
        path.coef(feature, point),
        path.effect(feature, point),
      ].join(),
    );
  }
  const href = URL.createObjectURL(new Blob([lines.join("\n"), "\n"], { type: "text/csv" }));
  html("a", {
    href,
    download: `coefficients_r=${path.ratio}_alpha=${path.alphas[point]}.csv`,
  }).click();
}
