// One ratio's path as one view shows it, and the questions that are asked of it.
// A "point" is an index into its alphas. NaN is a non-zero value left out of the page. In the view
// of groups a "feature" is a group, and a "coef" is whatever number the view gives a feature.

import { floats, fromGaps } from "./decode.js";

/** The first position in [low, high) of a sorted array that holds at least `value`. */
function bisect(sorted, value, low = 0, high = sorted.length) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The index of the first of the values that are nearest to `target`. */
export function nearest(values, target) {
  const distance = (i) => Math.abs(values[i] - target);
  return values.reduce((best, _, i) => (distance(i) < distance(best) ? i : best), 0);
}

/** Part features, in their order, into those `inside` a set of others and those `outside`. */
export function split(features, others, nFeatures) {
  const isOther = new Uint8Array(nFeatures);
  for (let i = 0; i < others.length; i++) isOther[others[i]] = 1;
  const [inside, outside] = [[], []];
  for (let i = 0; i < features.length; i++) {
    (isOther[features[i]] ? inside : outside).push(features[i]);
  }
  return { inside, outside };
}

/** Decode the numbers of a path that are the same in every view. */
export function commonSeries(raw, curve, index) {
  const common = { ...raw, index, isRidge: Number(raw.ratio) === 0 };
  const series = ["alphas", "objectives", "devianceRatios", "residuals", "thresholds", "freedom"];
  for (const name of series) common[name] = raw[name] && floats(raw[name]);
  common.last = common.alphas.length - 1;
  common.curve = curve && {
    ...curve,
    scores: floats(curve.scores),
    errors: curve.errors && floats(curve.errors),
  };
  return common;
}

export class Path {
  #listed = [];
  #spells;

  /** `own` holds the view's numbers, and `scales` turns its values into effects. */
  constructor(view, common, own, scales) {
    const { held, spells, intercepts, envelope, ...plain } = own;
    Object.assign(this, common, plain, { view, scales });
    this.intercepts = intercepts && floats(intercepts);
    this.envelope = envelope.map(floats);
    this.held = { ...held, features: fromGaps(held.features), coefs: floats(held.coefs) };
    this.#spells = spells && { ...spells, features: fromGaps(spells.features) };
  }

  /** The same path in another view. */
  in(view) {
    return view.paths[this.index];
  }

  /** The same path in the view that has every feature of the model. */
  get overall() {
    return this.in(this.view.study.featureView);
  }

  /** The path that says what is in the model. Frequencies are of other models, so they do not. */
  get fitted() {
    return this.view.kind === "frequencies" ? this.overall : this;
  }

  get spells() {
    return this.#spells ?? this.overall.spells;
  }

  get nEntering() {
    return new Set(this.spells.features).size;
  }

  /** Where to open. With no loss curve or bound to go by, on a model with most of the path's fit. */
  get suggested() {
    if (this.curve) return this.curve.oneStandardError ?? this.curve.minimum;
    const { selection } = this.view.study;
    if (selection?.reach) return selection.reach - 1;
    const fits = this.devianceRatios;
    return nearest(fits, 0.2 * fits[0] + 0.8 * fits[this.last]);
  }

  /** The share of the penalised model in the one that is shown: 1 unless that is relaxed. */
  gamma(point) {
    return this.curve?.gammas?.[point] ?? 1;
  }

  /** The runs of points, [start, stop), over which a feature is in the model. */
  spellsOf(feature) {
    const { features, starts, stops } = this.spells;
    const runs = [];
    for (let i = bisect(features, feature); features[i] === feature; i++) {
      runs.push({ start: starts[i], stop: stops[i] });
    }
    return runs;
  }

  isActive(feature, point) {
    return this.spellsOf(feature).some(({ start, stop }) => start <= point && point < stop);
  }

  /** Every feature in the model, in column order, whether or not its value is held. */
  activeSet(point) {
    const { features, starts, stops } = this.spells;
    // A loop, because this runs in every frame of a drag and `filter` is slow on typed arrays.
    const active = new Int32Array(this.nActive[point]);
    for (let i = 0, count = 0; i < features.length; i++) {
      if (starts[i] <= point && point < stops[i]) active[count++] = features[i];
    }
    return active;
  }

  coef(feature, point) {
    const { starts, features, coefs } = this.held;
    const i = bisect(features, feature, starts[point], starts[point + 1]);
    if (i < starts[point + 1] && features[i] === feature) return coefs[i];
    return this.isActive(feature, point) ? NaN : 0;
  }

  /** The change per standard deviation of the feature. */
  effect(feature, point) {
    return this.coef(feature, point) * this.scales[feature];
  }

  trajectory(feature) {
    return this.alphas.map((_, point) => this.effect(feature, point));
  }

  /** The model's features, largest effect first, for as far as none is left out. */
  listed(point) {
    if (!this.#listed[point]) {
      const { starts, features, coefs } = this.held;
      const own = features.subarray(starts[point], starts[point + 1]);
      const sizes = new Float64Array(own.length);
      own.forEach(
        (feature, i) => (sizes[i] = Math.abs(coefs[starts[point] + i] * this.scales[feature])),
      );
      const order = own.map((_, i) => i).sort((a, b) => sizes[b] - sizes[a]);
      this.#listed[point] = order.subarray(0, this.nListed[point]).map((i) => own[i]);
    }
    return this.#listed[point];
  }

  /** The whole model: the listed features, and then any others in column order. */
  ranked(point) {
    const listed = this.listed(point);
    if (this.isWhole(point)) return listed;
    const all = new Int32Array(this.nActive[point]);
    all.set(listed);
    all.set(split(this.activeSet(point), listed, this.scales.length).outside, listed.length);
    return all;
  }

  isWhole(point) {
    return this.nListed[point] === this.nActive[point];
  }

  /** The point nearest to `alpha` on the chart's log scale. */
  pointOfAlpha(alpha) {
    return alpha === 0 ? this.last : nearest(this.alphas.map(Math.log), Math.log(alpha));
  }

  /**
   * The end of the first stretch with `size` features, as `select(n_features=size)` has it.
   * Failing that, the same for the most below `size`; -1 if every point has more.
   */
  pointOfSize(size) {
    const found = Math.max(...this.nActive.filter((count) => count <= size));
    let point = this.nActive.indexOf(found);
    while (this.nActive[point + 1] === found) point++;
    return point;
  }
}
