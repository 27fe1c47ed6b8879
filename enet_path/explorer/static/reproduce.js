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

/**
 * The Python and, for a saved fit, the command, which choose a model. `call` follows the result
 * and `flags` its file. A saved fit needs its data if the choice `solves` a new point.
 */
function linesFor({ kind, source }, { call, flags, solves }) {
  if (!source) return [kind + call];
  const fit = `enet_path.load(${source.python})${solves ? ".with_data(X, y)" : ""}`;
  const python = `import enet_path; model = ${fit}${call}`;
  if (!flags) return [python];
  return [python, `enet-path coef ${source.shell} ${flags}${solves ? " --data FILE" : ""}`];
}

/** The same, for a method of one ratio's path. */
function linesOnPath(study, { ratio }, { method, flag, solves }) {
  const part = { path: "", sweep: `[${ratio}]`, cv: `[${ratio}].path` }[study.kind];
  const flags = flag && `${flag} --l1-ratio ${ratio}`;
  return linesFor(study, { call: `${part}.${method}`, flags, solves });
}

/** A rule gives a relaxed model without the data. Any other must be refitted, in Python. */
function linesForRelaxed(study, path, point) {
  for (const [rule, choice] of Object.entries({ "1se": "oneStandardError", min: "minimum" })) {
    const [call, flags] = [`.select("${rule}")`, `--select ${rule}`];
    if (study[choice]?.path === path && study[choice].point === point) {
      return linesFor(study, { call, flags });
    }
    if (path.curve[choice] === point) {
      const { ratio } = path;
      return linesFor(study, { call: `[${ratio}]${call}`, flags: `${flags} --l1-ratio ${ratio}` });
    }
  }
  const method = `at(${path.alphas[point]}).relax(${path.gamma(point)})`;
  return linesOnPath(study, path, { method, solves: true });
}

export function linesForAlpha(study, path, alpha) {
  const solves = !path.alphas.includes(alpha);
  return linesOnPath(study, path, { method: `at(${alpha})`, flag: `--alpha ${alpha}`, solves });
}

export function linesForSize(study, path, size) {
  const [method, flag] = [`select(n_features=${size})`, `--n-features ${size}`];
  return linesOnPath(study, path, { method, flag, solves: true });
}

export function drawReproduction({ study, path, point }) {
  const [python, command] =
    path.gamma(point) < 1
      ? linesForRelaxed(study, path, point)
      : linesForAlpha(study, path, path.alphas[point]);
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
