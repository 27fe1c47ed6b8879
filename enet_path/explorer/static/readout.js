// The words and numbers around the chart: the heading, the readout and the comparison.

import { byId, html } from "./dom.js";
import { counted, methodName, rounded, share, whole } from "./format.js";

const NAMES_COMPARED = 8;

export function drawHeading({ family, target, nSamples, nFeatures, paths }) {
  const kind = methodName(paths[0].ratio).replace(" ", "-");
  const method = paths.length > 1 ? "elastic-net paths" : `${kind} path`;
  const title =
    method[0].toUpperCase() + method.slice(1) + (target === null ? "" : ` for ${target}`);
  document.title = byId("title").textContent = title;
  const facts = [counted(nSamples, "sample"), counted(nFeatures, "feature"), `${family} family`];
  if (paths[0].curve) facts.push(`${paths[0].curve.nFolds}-fold cross-validation`);
  byId("summary").textContent = facts.join(" · ");
}

function reading(id, label, value, aside = "") {
  const number = html("dd", {}, html("span", { id }, value), " ", html("small", {}, aside));
  return html("div", { title: `${label}: ${value} ${aside}` }, html("dt", {}, label), number);
}

function lossReading({ curve, objectives }, point) {
  if (!curve) return reading("objective", "Penalised loss", rounded(objectives[point]));
  const error = `± ${rounded(curve.errors[point], 2)}`;
  return reading("loss", `Held-out ${curve.metric}`, rounded(curve.losses[point]), error);
}

function residualReading({ converged, residuals, thresholds }, point) {
  const verdict = converged[point] ? `≤ ${rounded(thresholds[point], 2)}` : "not converged";
  const cell = reading("residual", "Optimality residual", rounded(residuals[point], 2), verdict);
  cell.classList.toggle("unconverged", !converged[point]);
  return cell;
}

export function drawReadout({ study, path, point }) {
  const [alpha, size] = [rounded(path.alphas[point]), path.nActive[point]];
  const freedom = path.freedom && path.ratio < 1 ? `df ${rounded(path.freedom[point], 3)}` : "";
  const fit = study.family === "gaussian" ? "R²" : "Deviance explained";
  byId("readout").replaceChildren(
    reading("alpha", "Penalty α", alpha),
    reading("ratio", "Ratio r", String(path.ratio), path.ratio % 1 ? "" : methodName(path.ratio)),
    reading("n-active", "Non-zero features", whole(size), freedom),
    reading("fit", fit, share(path.devianceRatios[point])),
    lossReading(path, point),
    residualReading(path, point),
  );
  Object.assign(byId("chart"), {
    ariaValueMax: path.last + 1,
    ariaValueNow: point + 1,
    ariaValueText: `α = ${alpha}, r = ${path.ratio}, ${counted(size, "feature")}`,
  });
}

function changeLine(study, style, verb, features) {
  const names = Array.from(features.slice(0, NAMES_COMPARED), (feature) => study.name(feature));
  if (features.length > names.length) names.push("…");
  const count = html("b", { class: style }, `${verb} ${whole(features.length)}`);
  return html("p", { id: style, title: names.join(", ") }, count, " ", names.join(", "));
}

export function drawComparison({ study, pinned, changes }) {
  if (!pinned) return byId("comparison").replaceChildren();
  const { path, point } = pinned;
  const size = counted(path.nActive[point], "feature");
  byId("comparison").replaceChildren(
    html("p", {}, `Pinned: α = ${rounded(path.alphas[point])}, r = ${path.ratio}, ${size}`),
    changeLine(study, "added", "Adds", changes.added),
    changeLine(study, "dropped", "Drops", changes.dropped),
  );
}
