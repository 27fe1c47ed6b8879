// Taking the choice away: lines of code and a CSV file. JavaScript writes a number with the
// fewest digits that read back exactly, so nothing here is rounded.

import { byId, saveFile } from "./dom.js";
import { counted, whole } from "./format.js";

/** Say what the page left out, if anything. */
export function drawOmission(study) {
  const { paths } = study.featureView;
  const cuts = paths.flatMap((path) => path.nListed.filter((_, at) => !study.isWhole(path, at)));
  if (cuts.length === 0) return;
  const each = study.words.output && ` of each ${study.words.output}`;
  byId("omitted").textContent =
    `To keep the page small, all but the largest ${whole(cuts[0])} coefficients${each} are left ` +
    `out of ${counted(cuts.length, "model")}, which cannot be downloaded. The copied line gives ` +
    'any model in full; max_megabytes=float("inf") or --max-megabytes inf keeps them all.';
}

/**
 * The Python and, for a saved fit, the command, which choose a model. `call` follows the result
 * and `flags` its file. A saved fit needs its data if the choice `solves` a new point.
 */
function linesFor({ kind, source }, { call, flags, solves }) {
  if (!source) return [(kind === "stability" ? "stable" : kind) + call];
  const fit = `enet_path.load(${source.python})${solves ? ".with_data(X, y)" : ""}`;
  const python = `import enet_path; model = ${fit}${call}`;
  if (!flags) return [python];
  return [python, `enet-path coef ${source.shell} ${flags}${solves ? " --data FILE" : ""}`];
}

/** The same, for a method of one ratio's path. */
function linesOnPath(study, { ratio }, { method, flag, solves }) {
  const parts = { path: "", sweep: `[${ratio}]`, cv: `[${ratio}].path`, stability: ".path" };
  const flags = flag && `${flag} --l1-ratio ${ratio}`;
  return linesFor(study, { call: `${parts[study.kind]}.${method}`, flags, solves });
}

/** A rule gives a relaxed model without the data. Any other must be refitted, in Python. */
function linesForRelaxed(study, path, point) {
  for (const [rule, choice] of Object.entries({ "1se": "oneStandardError", min: "minimum" })) {
    const [call, flags] = [`.select("${rule}")`, `--select ${rule}`];
    if (path.view[choice]?.path === path && path.view[choice].point === point) {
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
  byId("download").disabled = !study.isWhole(path, point);
}

/** A CSV cell. An apostrophe stops a spreadsheet from running text as a formula. */
function cell(value) {
  if (typeof value !== "string") return value ?? "";
  const inert = /^(\s*[=+\-@]|[\t\r\n])/.test(value) ? `'${value}` : value;
  return `"${inert.replaceAll('"', '""')}"`;
}

/** One output's rows of the table that `Model.to_frame` gives. */
function outputRows(study, path, point, output) {
  const { intercept, byOutput, byFeature } = study.csv;
  const row = (name, coef, effect, feature) => [
    name,
    coef,
    effect,
    ...(study.words.ratio ? [Math.exp(coef)] : []),
    ...byOutput.map((cells) => cells[output]),
    ...byFeature.map((cells) => cells[feature]),
  ];
  const rows = Array.from(path.activeSet(point), (feature) =>
    row(study.name(feature), path.coef(feature, point), path.effect(feature, point), feature),
  );
  return intercept ? [row(intercept, path.intercepts[point]), ...rows] : rows;
}

/** Save the whole model, whichever view is shown. */
export function download({ study, path, point }) {
  const rows = study.outputViews.flatMap((view, i) => outputRows(study, path.in(view), point, i));
  const lines = [study.csv.headings.join(), ...rows.map((row) => row.map(cell).join())];
  const name = `coefficients_r=${path.ratio}_alpha=${path.alphas[point]}.csv`;
  saveFile(name, "text/csv", `${lines.join("\n")}\n`);
}
