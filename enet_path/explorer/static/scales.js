// Geometry: from numbers to pixels, ticks, outlines, and room for labels.

const LOG_RANGE = 4; // losses that span this factor get a log scale

/** About `count` round numbers in [low, high], and at least two. */
function roundNumbers(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= 0.8 * rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  if (length < 2) return roundNumbers(low, high, count + 1);
  return Array.from({ length }, (_, i) => (first + i) * step);
}

/** A vertical scale that spans every finite value of every series. */
export function linearScale(series, top, bottom) {
  const finite = series.flatMap((values) => Array.from(values).filter(Number.isFinite));
  let low = finite.reduce((a, b) => Math.min(a, b), finite[0] ?? 0);
  let high = finite.reduce((a, b) => Math.max(a, b), finite[0] ?? 0);
  const flat = high - low <= 1e-9 * Math.abs(high);
  const margin = flat ? Math.abs(high) / 10 || 1 : 0.06 * (high - low);
  low -= margin;
  high += margin;
  return {
    top,
    bottom,
    at: (value) => bottom + ((value - low) / (high - low)) * (top - bottom),
    covers: (value) => low <= value && value <= high,
    ticks: roundNumbers(low, high, Math.max(Math.min((bottom - top) / 28, 5), (bottom - top) / 55)),
  };
}

/** Round numbers in [low, high] for a log axis with room for about `count`. */
function logTicks(low, high, count) {
  if (high - low <= 1e-9 * high) return [high];
  const decades = Math.log10(high / low);
  if (decades < 1) return roundNumbers(low, high, Math.min(count, 5));
  const factors = 3 * decades <= count ? [1, 2, 5] : 2 * decades <= count ? [1, 3] : [1];
  const stride = Math.ceil(decades / count);
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); power++) {
    if (power % stride === 0) ticks.push(...factors.map((factor) => Number(`${factor}e${power}`)));
  }
  return ticks.filter((tick) => low <= tick && tick <= high);
}

/**
 * The vertical scale of the held-out scores and their ribbon. It is logarithmic where a linear one
 * would squash the least loss and its standard error against the floor.
 */
export function scoreScale({ scores, minimum }, ribbon, top, bottom) {
  const finite = scores.filter(Number.isFinite);
  const [best, worst] = [scores[minimum], Math.max(...finite)];
  if (!(best > 0 && worst > LOG_RANGE * best)) return linearScale([scores, ...ribbon], top, bottom);
  const low = Math.max(ribbon[0][minimum], best / 2);
  const spanned = [[low], scores, ribbon[1]].map((values) => values.map(Math.log));
  const logs = linearScale(spanned, top, bottom);
  return {
    top,
    bottom,
    at: (value) => Math.min(logs.at(Math.log(Math.max(value, low / 2))), bottom),
    ticks: logTicks(low, worst, (bottom - top) / 22),
  };
}

/** The log scale of alpha, strong to weak. Zero has no place on it, so it stands past a break. */
export function alphaScale(alphas, left, right) {
  const positive = alphas.filter((alpha) => alpha > 0);
  const [high, low] = [positive[0], positive.at(-1)];
  const broken = positive.length > 0 && positive.length < alphas.length;
  const end = broken ? right - 48 : right;
  const at = (alpha) => {
    if (alpha === 0) return broken ? right : (left + right) / 2;
    if (high === low) return (left + end) / 2;
    return left + ((end - left) * Math.log(high / alpha)) / Math.log(high / low);
  };
  const ticks = positive.length ? logTicks(low, high, (end - left) / 55) : [];
  if (alphas.at(-1) === 0) ticks.push(0);
  return { left, right, at, ticks, points: alphas.map(at), breakAt: broken ? right - 24 : null };
}

const corner = (x, y) => `${x.toFixed(1)} ${y.toFixed(1)}`;

/** An SVG outline through the values for which `shown` holds. A lone value becomes a dot. */
export function outline(x, y, values, shown = () => true) {
  let [d, joined] = ["", false];
  values.forEach((value, point) => {
    const visible = Number.isFinite(value) && shown(point);
    const place = visible && corner(x.points[point], y.at(value));
    if (visible) d += joined ? `L${place}` : `M${place}h0`;
    joined = visible;
  });
  return d;
}

/** The outline of the region between two series. */
export function band(x, y, lows, highs) {
  const points = [...lows.keys()].filter((point) => Number.isFinite(lows[point] + highs[point]));
  const edge = (values) => points.map((point) => corner(x.points[point], y.at(values[point])));
  return points.length ? `M${[...edge(lows), ...edge(highs).reverse()].join("L")}Z` : "";
}

/** Move sorted positions as little as possible to be `gap` apart within [low, high]. */
export function spread(positions, gap, low, high) {
  // With the gaps taken out this is isotonic regression: pool neighbours that are out of order.
  const pools = [];
  positions.forEach((position, i) => {
    const pool = { sum: position - i * gap, size: 1 };
    while (pools.length && pools.at(-1).sum / pools.at(-1).size > pool.sum / pool.size) {
      const { sum, size } = pools.pop();
      pool.sum += sum;
      pool.size += size;
    }
    pools.push(pool);
  });
  const highest = high - (positions.length - 1) * gap;
  return pools
    .flatMap(({ sum, size }) => Array(size).fill(Math.max(low, Math.min(sum / size, highest))))
    .map((position, i) => position + i * gap);
}
