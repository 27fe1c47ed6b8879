// What moves over the chart: the cursor, the pin and the feature in focus.

import { box, caption, stroke } from "./chart.js";
import { byId, shorten, svg } from "./dom.js";
import { rounded } from "./format.js";

const height = (y, effect) => (y.covers(effect) ? y.at(effect) : NaN);

function dot(style, cx, cy) {
  return Number.isFinite(cy) ? svg("circle", { class: `dot ${style}`, cx, cy, r: 4 }) : "";
}

/** One feature's curve, named where it is hovered or else at the cursor. */
function spotlight(chart, { view, path, focus, hover, point }) {
  if (focus === null || path.spellsOf(focus).length === 0) return [];
  const { x, y } = chart;
  const at = hover?.point ?? point;
  const effect = path.effect(focus, at);
  const [left, top] = [x.points[at], y.at(y.covers(effect) ? effect : 0)];
  const flipped = left > (x.left + x.right) / 2;
  const name = shorten(view.name(focus), (x.right - x.left) / 2 - 20);
  const text = Number.isNaN(effect) ? name : `${name}  ${rounded(effect)}`;
  const level = top + (top - y.top < 24 ? 14 : -14);
  return [
    chart.curveOf(focus, "curve focus"),
    dot(view.colour(focus), left, height(y, effect)),
    caption(flipped ? "tip halo end" : "tip halo", left + (flipped ? -8 : 8), level, text),
  ];
}

export function drawOverlay(chart, state) {
  const { view, path, point, pinned } = state;
  const { x, y } = chart;
  const left = x.points[point];
  const lit = spotlight(chart, state);
  const active = chart.named.filter((feature) => path.isActive(feature, point));
  byId("overlay").replaceChildren(
    lit.length ? box("veil", x.left, x.right + 2, { top: y.top + 1, bottom: y.bottom }) : "",
    pinned?.path === path ? stroke("pinned", chart.upright(pinned.point)) : "",
    stroke("cursor", chart.upright(point)),
    stroke("handle", `M${left - 6} ${y.top}h12l-6 8z`),
    ...active.map((feature) =>
      dot(view.colour(feature), left, height(y, path.effect(feature, point))),
    ),
    path.curve ? dot("", left, chart.lossY.at(path.curve.scores[point])) : "",
    ...lit,
  );
}
