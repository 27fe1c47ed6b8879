// The numbers that payload.py wrote, and the questions that the views ask of them.
// A "point" is an index into a path's alphas. NaN is a non-zero coefficient left out of the page.

function bytesOf(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
}

const floats = (base64) => new Float64Array(bytesOf(base64).buffer);

function fromGaps(gaps) {
  let index = 0;
  return Int32Array.from(gaps, (gap) => (index += gap));
}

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
function split(features, others, nFeatures) {
  const isOther = new Uint8Array(nFeatures);
  for (let i = 0; i < others.length; i++) isOther[others[i]] = 1;
  const [inside, outside] = [[], []];
  for (let i = 0; i < features.length; i++) {
    (isOther[features[i]] ? inside : outside).push(features[i]);
  }
  return { inside, outside };
}

class Path {
  #listed = [];

  /** `raw` holds a path's own numbers, and those of one of its outputs. */
  constructor(raw, curve, sds) {
    const { held, spells } = raw;
    Object.assign(this, raw, { sds, isRidge: Number(raw.ratio) === 0 });
    const series = [
      "alphas",
      "intercepts",
      "objectives",
      "devianceRatios",
      "residuals",
      "thresholds",
    ];
    for (const name of series) this[name] = floats(raw[name]);
    this.freedom = raw.freedom && floats(raw.freedom);
    this.envelope = raw.envelope.map(floats);
    this.held = { ...held, features: fromGaps(held.features), coefs: floats(held.coefs) };
    this.spells = { ...spells, features: fromGaps(spells.features) };
    this.curve = curve && { ...curve, scores: floats(curve.scores), errors: curve.errors && floats(curve.errors) };
    this.last = this.alphas.length - 1;
    this.nEntering = new Set(this.spells.features).size;
  }

  /** Where to open. Without a loss curve to go by, on a model with most of the path's fit. */
  get suggested() {
    if (this.curve) return this.curve.oneStandardError ?? this.curve.minimum;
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
    return this.coef(feature, point) * this.sds[feature];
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
        (feature, i) => (sizes[i] = Math.abs(coefs[starts[point] + i] * this.sds[feature])),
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
    all.set(split(this.activeSet(point), listed, this.sds.length).outside, listed.length);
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

class Study {
  #searchable;

  /** The study as it is seen from one of its outputs. */
  constructor(raw, output = 0) {
    Object.assign(this, raw);
    const sds = new Float64Array(raw.nFeatures);
    const values = floats(raw.sds.values);
    fromGaps(raw.sds.features).forEach((feature, i) => (sds[feature] = values[i]));
    this.words = { ...raw.words, ...raw.outputs[output] };
    this.paths = raw.paths.map(
      (path, i) => new Path({ ...path, ...path.outputs[output] }, raw.curves[i], sds),
    );
    this.unpenalised = new Set(fromGaps(raw.unpenalised));
    this.excluded = new Set(fromGaps(raw.excluded));
    const place = (pair) => pair && { path: this.paths[pair[0]], point: pair[1] };
    this.minimum = place(raw.minimum);
    this.oneStandardError = place(raw.oneStandardError);
  }

  name(feature) {
    return this.names?.[feature] ?? `x${feature}`;
  }

  /** The CSS class that gives a named feature its colour, at every ratio. */
  colour(feature) {
    return this.named.includes(feature) ? `colour-${this.named.indexOf(feature)}` : "";
  }

  /** Features whose name contains the query: an exact match first, then in order of entry. */
  search(query, path) {
    const plain = (text) => text.normalize().toLowerCase();
    this.#searchable ??= Array.from({ length: this.nFeatures }, (_, j) => plain(this.name(j)));
    const wanted = plain(query);
    const matches = [];
    this.#searchable.forEach((name, feature) => {
      if (!name.includes(wanted)) return;
      const entry = path.spellsOf(feature)[0]?.start ?? path.last + 1;
      matches.push({ feature, rank: name === wanted ? -1 : entry });
    });
    return matches.sort((a, b) => a.rank - b.rank).map(({ feature }) => feature);
  }

  /** The features that a model has `added` to another, `dropped` and `kept`, largest first. */
  difference(model, other) {
    const [now, before] = [model, other].map(({ path, point }) => path.ranked(point));
    const { inside: kept, outside: added } = split(now, before, this.nFeatures);
    return { added, kept, dropped: split(before, now, this.nFeatures).outside };
  }
}

export async function readStudy(base64) {
  const stream = new Blob([bytesOf(base64)])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"));
  return new Study(await new Response(stream).json());
}
