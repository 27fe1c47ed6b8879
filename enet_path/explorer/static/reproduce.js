// Taking the choice away: lines of code and a CSV file. JavaScript writes a number with the
// fewest digits that read back exactly, so nothing here is rounded.

import { byId, saveFile } from "./dom.js";
import { counted, whole } from "./format.js";

/** Say what the page left out, if anything. */
export function drawOmission({ paths }) {
  const cuts = paths.flatMap((path) => path.nListed.filter((_, point) => !path.isWhole(point)));
  if (cuts.length === 0) return;
  byId("omitted").textContent =
    `To keep the page small, all but the largest ${whole(cuts[0])} coefficients are left out ` +
    `of ${counted(cuts.length, "model")}, which cannot be downloaded. The copied line gives any ` +
    'model in full; max_megabytes=float("inf") or --max-megabytes inf keeps them all.';
}

/** The Python that calls a method of one path. A saved fit needs its data to solve a new point. */
function pythonLine({ kind, source }, path, call, solves) {
  const part = { path: "", sweep: `[${path.ratio}]`, cv: `[${path.ratio}].path` }[kind];
  if (!source) return `${kind}${part}.${call}`;
  const fit = `enet_path.load(${source.python})${solves ? ".with_data(X, y)" : ""}`;
  return `import enet_path; model = ${fit}${part}.${call}`;
}

/** The Python and, for a saved fit, the command, which choose a model of one path. */
function linesFor(study, path, { call, flag, solves }) {
  const python = pythonLine(study, path, call, solves);
  if (!study.source) return [python];
  const flags = `${flag} --l1-ratio ${path.ratio}${solves ? " --data FILE" : ""}`;
  return [python, `enet-path coef ${study.source.shell} ${flags}`];
}

export function linesForAlpha(study, path, alpha) {
  const solves = !path.alphas.includes(alpha);
  return linesFor(study, path, { call: `at(${alpha})`, flag: `--alpha ${alpha}`, solves });
}

export function linesForSize(study, path, size) {
  const [call, flag] = [`select(n_features=${size})`, `--n-features ${size}`];
  return linesFor(study, path, { call, flag, solves: true });
}

export function drawReproduction({ study, path, point }) {
  const [python, command] = linesForAlpha(study, path, path.alphas[point]);
  byId("python").textContent = python;
  byId("command").textContent = command;
  byId("shell").hidden = !command;
  byId("download").disabled = !path.isWhole(point);
}

/** A CSV cell. An apostrophe stops a spreadsheet from running text as a formula. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const inert = /^(\s*[=+\-@]|[\t\r\n])/.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

/** Save the table that `Model.to_frame` gives. */
export function download({ study, path, point }) {
  const { headings, usual, special } = study.csv;
  const line = (name, coef, effect, fixed = usual) =>
    [name, coef, effect, ...(study.words.ratio ? [Math.exp(coef)] : []), ...fixed].map(cell).join();
  const lines = [headings.join(), line("(intercept)", path.intercepts[point], null)];
  for (const j of path.activeSet(point)) {
    lines.push(line(study.name(j), path.coef(j, point), path.effect(j, point), special[j]));
  }
  const name = `coefficients_r=${path.ratio}_alpha=${path.alphas[point]}.csv`;
  saveFile(name, "text/csv", `${lines.join("\n")}\n`);
}
