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

class Path {
  #listed = [];

  constructor(raw, curve, sds) {
    const { ratio, converged, nActive, nListed, drawn, held, spells } = raw;
    Object.assign(this, { ratio, converged, nActive, nListed, drawn, sds });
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
    this.curve = curve && { ...curve, losses: floats(curve.losses), errors: floats(curve.errors) };
    this.last = this.alphas.length - 1;
    this.nEntering = new Set(this.spells.features).size;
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

  isWhole(point) {
    return this.nListed[point] === this.nActive[point];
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

  constructor(raw) {
    Object.assign(this, raw);
    const sds = new Float64Array(raw.nFeatures);
    const values = floats(raw.sds.values);
    fromGaps(raw.sds.features).forEach((feature, i) => (sds[feature] = values[i]));
    this.paths = raw.paths.map((path, i) => new Path(path, raw.curves[i], sds));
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

  /** The features that one model has and another lacks, in column order. */
  onlyIn(model, other) {
    const shared = new Uint8Array(this.nFeatures);
    for (const feature of other.path.activeSet(other.point)) shared[feature] = 1;
    return model.path.activeSet(model.point).filter((feature) => !shared[feature]);
  }
}

export async function readStudy(base64) {
  const stream = new Blob([bytesOf(base64)])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"));
  return new Study(await new Response(stream).json());
}
