// The table's columns in each view. A column has a heading, a feature's value and perhaps the
// intercept's. One with a `longest` value is drawn with bars.

import { effectRatio, frequency, whole } from "./format.js";

/** The column of the number that a path's curves show. */
function heights(path, point) {
  const { kind, study } = path.view;
  const value = (feature) => path.effect(feature, point);
  if (kind === "frequencies") {
    return { heading: "Frequency", value, format: (share) => frequency(share, study.nSubsamples) };
  }
  return { heading: kind === "coefficients" ? "Per SD" : "Norm per\u00a0SD", value };
}

/** The output with a feature's largest coefficient, and its sign. NaN if the page cannot tell. */
function largestOutput(path, point, feature) {
  const { outputViews } = path.view.study;
  const norm = path.coef(feature, point);
  if (norm === 0) return undefined;
  const shares = outputViews.map((view) => path.in(view).coef(feature, point) / norm);
  const squares = shares.map((share) => share ** 2 || 0);
  const most = Math.max(...squares);
  // What was left out is no larger than the part of the norm that the rest leave unexplained.
  const unexplained = 1 - squares.reduce((sum, square) => sum + square);
  if (shares.includes(NaN) && unexplained > most) return NaN;
  const output = squares.indexOf(most);
  return `${outputViews[output].output}\u00a0${shares[output] > 0 ? "↑" : "↓"}`;
}

/** The columns that stand `before` and `after` that of the curves. */
function otherColumns(study, path, point) {
  const coef = (feature) => path.coef(feature, point);
  switch (path.view.kind) {
    case "frequencies":
      return { after: [heights(path.overall, point)] };
    case "groups": {
      const value = (group) => study.groups.sizes[group];
      return { before: [{ heading: "Features", value, format: whole }] };
    }
    case "norms": {
      const value = (feature) => largestOutput(path, point, feature);
      return { after: [{ heading: `Largest in ${study.words.output}`, value, isText: true }] };
    }
  }
  const ratio = {
    heading: `${study.words.ratio} per unit`,
    value: (feature) => Math.exp(coef(feature)),
    format: effectRatio,
  };
  return {
    before: [{ heading: "Per unit", value: coef, intercept: path.intercepts[point] }],
    after: study.words.ratio ? [ratio] : [],
  };
}

export function columnsOf({ study, view, path, point, pinned }) {
  const { before = [], after = [] } = otherColumns(study, path, point);
  const main = heights(path, point);
  main.longest = path.nActive[point] && main.value(path.listed(point)[0]);
  if (pinned) {
    const other = heights(pinned.path, pinned.point);
    const heading = `Pinned, ${other.heading[0].toLowerCase()}${other.heading.slice(1)}`;
    return [...before, main, { ...other, heading, style: "pinned-value" }];
  }
  const { frequencyView } = study;
  const addsFrequency = frequencyView && view !== frequencyView && !view.isOfGroups;
  const last = addsFrequency ? [heights(path.in(frequencyView), point)] : [];
  return [...before, main, ...after, ...last];
}
