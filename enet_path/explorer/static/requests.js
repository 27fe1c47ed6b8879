// A model asked for by its α or its size. The page cannot solve, so it goes to the nearest solved
// point, and a note says so and gives the code that solves the one asked for.

import { counted, rounded, whole } from "./format.js";
import { linesForAlpha, linesForSize } from "./reproduce.js";

/** A typed number, or NaN. Some keypads have only a decimal comma, but 1,500 could be either. */
function typedNumber(text) {
  const typed = text.trim().replace("−", "-");
  if (typed === "" || /^[1-9]\d{0,2},\d{3}$/.test(typed)) return NaN;
  return Number(typed.replace(",", "."));
}

export function requestAlpha(state, text, path = state.path) {
  const alpha = typedNumber(text);
  if (!(alpha >= 0 && alpha < Infinity)) {
    return state.tell({ text: "Give α as a number of at least 0, such as 0.25 or 1500." });
  }
  const point = path.pointOfAlpha(alpha);
  const found = path.alphas[point];
  state.goTo({ path, point });
  // Someone who types the α that the page displays means that point.
  if (alpha === found || alpha === typedNumber(rounded(found))) return;
  state.tell({
    text: `No solved point has α = ${alpha}. This is the nearest, α = ${rounded(found)}.`,
    lines: linesForAlpha(state.study, path, alpha),
  });
}

export function requestSize(state, text) {
  const { study, path } = state;
  const size = typedNumber(text);
  if (!(Number.isInteger(size) && size >= 0 && size <= study.nFeatures)) {
    return state.tell({ text: `Give a whole number from 0 to ${whole(study.nFeatures)}.` });
  }
  const point = path.overall.pointOfSize(size);
  if (point >= 0) state.goTo({ point });
  const found = path.overall.nActive[state.point];
  if (found === size) return;
  if (path.isRidge) {
    return state.tell({ text: "Ridge keeps every feature. A smaller model needs r above 0." });
  }
  const caveat = study.groups ? " Features enter in groups, so perhaps no α has." : "";
  state.tell({
    text: `No solved point has ${counted(size, "feature")}.${caveat} This one has ${whole(found)}.`,
    lines: linesForSize(study, path, size),
  });
}
