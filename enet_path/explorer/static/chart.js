// The still picture of one path: axes, curves, names and the loss. A drag never redraws it.

import { byId, shorten, svg, textWidth } from "./dom.js";
import { counted, rounded, tickLabel, whole } from "./format.js";
import { alphaScale, band, linearScale, outline, scoreScale, spread } from "./scales.js";
import { nearest } from "./path.js";

const MARGIN = { top: 40, bottom: 40, left: 72, between: 18 };
const MIN_SIZE = 240;
const LEADER = 20;
const LINE_HEIGHT = 15;
const REACH = 8; // how near, in pixels, the pointer must be to a curve

export const stroke = (style, d) => svg("path", { class: style, d });
export const caption = (style, x, y, text) => svg("text", { class: style, x, y }, text);

export function box(style, left, right, { top, bottom }) {
  return svg("rect", { class: style, x: left, y: top, width: right - left, height: bottom - top });
}

export class Chart {
  draw(path) {
    this.path = path;
    this.view = path.view;
    this.curves = new Map(path.drawn.map((feature) => [feature, path.trajectory(feature)]));
    this.named = this.view.named.filter((feature) => this.curves.has(feature));
    byId("legend").textContent = this.#legend();
    const { width, height } = byId("chart").getBoundingClientRect();
    // A collapsed notebook cell has no size at all.
    this.#layOut(Math.max(width, MIN_SIZE), Math.max(height, MIN_SIZE));
    byId("drawing").replaceChildren(
      ...this.#verticalAxis(this.y, this.view.words.axis),
      ...(path.curve ? this.#lossPanel() : []),
      ...(this.#selection ? this.#stableZone() : []),
      ...this.#pathPanel(),
      ...this.#labels(),
      ...this.#alphaAxis(),
      ...this.#sizeAxis(),
      this.#pickable(),
    );
  }

  #layOut(width, height) {
    const { path, view } = this;
    // On a phone the curves need the whole width, and the table below names the colours.
    const longest = Math.max(0, ...view.named.map((feature) => textWidth(view.name(feature))));
    this.labelWidth = width < 375 ? 0 : Math.min(longest, 0.2 * width);
    const right = width - (this.labelWidth ? this.labelWidth + LEADER + 6 : 16);
    this.x = alphaScale(path.alphas, MARGIN.left, right);
    this.bottom = height - MARGIN.bottom;
    const split = path.curve ? MARGIN.top + 0.68 * (this.bottom - MARGIN.top) : this.bottom;
    const scaled = path.drawn.filter((feature) => !path.offScale.includes(feature));
    const series = scaled.map((feature) => this.curves.get(feature));
    const spanned = view.kind === "frequencies" ? [0, 1] : [0];
    this.y = linearScale([spanned, ...series, ...path.envelope], MARGIN.top, split);
    this.panels = [this.y];
    if (path.curve) {
      const { scores, errors } = path.curve;
      this.ribbon = [-1, 1].map((side) => scores.map((mean, point) => mean + side * (errors?.[point] ?? 0)));
      this.lossY = scoreScale(path.curve, this.ribbon, split + MARGIN.between, this.bottom);
      this.panels.push(this.lossY);
    }
  }

  /** The outline of a vertical line through every panel. */
  upright(point) {
    return this.panels
      .map(({ top, bottom }) => `M${this.x.points[point]} ${top}V${bottom}`)
      .join("");
  }

  /** A feature's curve, which is not drawn along zero. */
  curveOf(feature, style) {
    const values = this.curves.get(feature) ?? this.path.trajectory(feature);
    const shown = (point) =>
      this.y.covers(values[point]) && (values[point - 1] || values[point] || values[point + 1]);
    const dash = this.view.unpenalised.has(feature) ? "dashed" : "";
    return stroke(
      `${style} ${dash} ${this.view.colour(feature)}`,
      outline(this.x, this.y, values, shown),
    );
  }

  /** The drawn feature whose curve passes nearest to a pixel, as { feature, point }, or null. */
  curveNear(left, top) {
    const { x, y } = this;
    if (left < x.left || left > x.right || top < y.top || top > y.bottom) return null;
    const point = nearest(x.points, left);
    const other = Math.max(0, Math.min(point + Math.sign(left - x.points[point]), this.path.last));
    const weight =
      other === point ? 0 : (left - x.points[point]) / (x.points[other] - x.points[point]);
    let [found, least] = [null, REACH];
    for (const [feature, values] of this.curves) {
      const value = values[point] + weight * (values[other] - values[point]);
      const distance = Math.abs(y.at(value) - top);
      if (value !== 0 && distance < least) [found, least] = [{ feature, point }, distance];
    }
    return found;
  }

  #pathPanel() {
    const { x, y, path, named } = this;
    const lone = path.last === 0 ? "lone" : "";
    const others = path.drawn.filter((feature) => !named.includes(feature));
    const crosses = [...path.converged.keys()]
      .filter((point) => !path.converged[point])
      .map((point) => `M${x.points[point] - 3} ${y.top + 9}l6 6m0 -6l-6 6`);
    const centre = [(x.left + x.right) / 2, (y.top + y.at(0)) / 2];
    return [
      stroke(`band ${lone}`, band(x, y, ...path.envelope)),
      ...others.map((feature) => this.curveOf(feature, `others ${lone}`)),
      stroke("axis", `M${x.left} ${y.at(0)}H${x.right}`),
      ...named.toReversed().map((feature) => this.curveOf(feature, "curve")),
      stroke("cross", crosses.join("")),
      path.nEntering ? "" : caption("tip halo middle", ...centre, "No feature enters on this path"),
    ];
  }

  /** The rule of stability selection, if this is the chart on which it can be drawn. */
  get #selection() {
    return this.view.kind === "frequencies" ? this.view.study.selection : null;
  }

  #stableZone() {
    const { x, y } = this;
    const { reach, threshold } = this.#selection;
    return [
      reach ? box("zone", x.left, x.points[reach - 1], y) : "",
      stroke("threshold", `M${x.left} ${y.at(threshold)}H${x.right}`),
    ];
  }

  #lossPanel() {
    const { x, lossY, path } = this;
    const { metric, best, scores, errors, ceiling, minimum } = path.curve;
    const oneStandardError = path.curve.oneStandardError ?? minimum;
    const [from, to] = [x.points[oneStandardError], x.points[minimum]];
    // The two names point away from each other, unless that would push one off the panel.
    // They stand on the side that the curve's best part leaves free.
    const [top, inward] = best === "minimum" ? [lossY.top + 8, 1] : [lossY.bottom - 9, -1];
    const [tightLeft, tightRight] = [from - x.left < 34, x.right - to < 30];
    const crowded = to - from < 64 && (tightLeft || tightRight);
    return [
      ...this.#verticalAxis(lossY, [metric, "held out"]),
      ...this.panels.map((panel) => box("zone", from, to, panel)),
      stroke(path.last === 0 ? "band lone" : "band", band(x, lossY, ...this.ribbon)),
      errors ? stroke("guide", `M${x.left} ${lossY.at(ceiling)}H${x.right}`) : "",
      stroke("guide", this.upright(oneStandardError) + this.upright(minimum)),
      stroke("curve", outline(x, lossY, scores)),
      errors
        ? caption(tightLeft ? "halo" : "halo end", from + (tightLeft ? 5 : -5), top, "1 SE")
        : "",
      caption(
        tightRight ? "halo end" : "halo",
        to + (tightRight ? -5 : 5),
        top + 13 * inward * crowded,
        best.slice(0, 3),
      ),
    ];
  }

  #labels() {
    if (!this.labelWidth) return [];
    const { x, y, view } = this;
    const ends = this.named
      .filter((feature) => y.covers(this.curves.get(feature).at(-1)))
      .map((feature) => ({ feature, end: y.at(this.curves.get(feature).at(-1)) }))
      .sort((a, b) => a.end - b.end);
    const places = spread(
      ends.map(({ end }) => end),
      LINE_HEIGHT,
      y.top + 4,
      y.bottom - 4,
    );
    return ends.map(({ feature, end }, i) =>
      svg(
        "g",
        { class: view.colour(feature), "data-feature": feature },
        stroke(
          "leader",
          `M${x.points.at(-1) + 3} ${end}H${x.right + 4}L${x.right + LEADER - 3} ${places[i]}`,
        ),
        caption(
          "label",
          x.right + LEADER,
          places[i],
          shorten(view.name(feature), this.labelWidth),
        ),
      ),
    );
  }

  /** The panels and a little around them: where a press picks a model. */
  #pickable() {
    const { x, y, bottom } = this;
    const span = { top: y.top - REACH, bottom: bottom + REACH };
    return box("pickable", x.left - REACH, x.right + REACH, span);
  }

  /** An axis with the first of the titles that fits. One cut short could name the wrong class. */
  #verticalAxis(y, titles) {
    const { left, right } = this.x;
    const title = titles.find((text) => textWidth(text) <= y.bottom - y.top + 36) ?? "";
    const name = caption("axis-title", 0, 0, title);
    name.setAttribute("transform", `translate(8 ${(y.top + y.bottom) / 2}) rotate(-90)`);
    return [
      name,
      stroke("grid", y.ticks.map((tick) => `M${left} ${y.at(tick)}H${right}`).join("")),
      ...y.ticks.map((tick) => caption("end", left - 7, y.at(tick), tickLabel(tick))),
    ];
  }

  /** A horizontal axis at `level`. Its ticks, as [position, text], point up (-1) or down (1). */
  #horizontalAxis(level, side, ticks, title) {
    const { left, right } = this.x;
    const marks = ticks.map(([position]) => `M${position} ${level}v${4 * side}`);
    return [
      stroke("axis", `M${left} ${level}H${right}${marks.join("")}`),
      ...ticks.map(([position, text]) => caption("middle", position, level + 14 * side, text)),
      caption("axis-title", (left + right) / 2, level + 31 * side, title),
    ];
  }

  #alphaAxis() {
    const { x, bottom } = this;
    const label = (tick) => tickLabel(x.ticks.length > 2 ? tick : Number(tick.toPrecision(4)));
    const ticks = x.ticks.map((tick) => [x.at(tick), label(tick)]);
    return [
      ...this.#horizontalAxis(bottom, 1, ticks, this.view.study.words.alphaAxis),
      x.breakAt ? stroke("axis", `M${x.breakAt - 4} ${bottom + 4}l4 -8m4 0l-4 8`) : "",
    ];
  }

  #sizeAxis() {
    const { x, path } = this;
    const smooth = path.isRidge && path.freedom;
    const ticks = [];
    x.points.forEach((position, point) => {
      const text = smooth ? rounded(path.freedom[point], 2) : whole(path.fitted.nActive[point]);
      const [before, said] = ticks.at(-1) ?? [-Infinity];
      if (position - before >= 50 && text !== said) ticks.push([position, text]);
    });
    const title = smooth ? this.view.study.words.freedomAxis : this.view.words.sizeAxis;
    return this.#horizontalAxis(MARGIN.top, -1, ticks, title);
  }

  #legend() {
    const { path, view } = this;
    const grey = path.drawn.length - this.named.length;
    const { nEntering } = path;
    const banded = nEntering - path.drawn.length;
    const absent = view.size - nEntering;
    return [
      this.#selection?.verdict,
      grey && `Grey lines: ${counted(grey, "other")}.`,
      banded && `Grey band: ${whole(banded)} more.`,
      absent && `${whole(absent)} never enter${absent === 1 ? "s" : ""}.`,
      view.unpenalised.size && "Dashed: unpenalised.",
      path.offScale.length && `${whole(path.offScale.length)} off the scale: see the table.`,
      path.converged.includes(false) && "×: not converged.",
    ]
      .filter(Boolean)
      .join(" ");
  }
}
