// Numbers as they are read. Whatever is copied or downloaded bypasses this file.

const typeset = (text) => text.replace("e+", "e").replaceAll("-", "−");

/** A number to so many significant digits, with an exponent only if it is tiny or huge. */
export function rounded(value, digits = 4) {
  const size = Math.abs(value);
  if (size === 0) return "0";
  if (size === Infinity) return typeset(whole(value));
  if (size < 1e-3 || size >= 1e6) return typeset(value.toExponential(digits - 1));
  return typeset(size >= 10 ** digits - 0.5 ? value.toFixed(0) : value.toPrecision(digits));
}

/** The same, with the thousands marked. */
export function grouped(value, digits = 4) {
  const size = Math.abs(value);
  return size >= 1e4 && size < 1e6 ? typeset(whole(Math.round(value))) : rounded(value, digits);
}

/** An odds, rate or hazard ratio, with digits enough to tell it from 1. */
export function effectRatio(ratio) {
  const zeros = Math.floor(-Math.log10(Math.abs(ratio - 1)));
  return rounded(ratio, ratio === 1 ? 4 : Math.max(4, Math.min(zeros + 3, 8)));
}

/** A round number on an axis, without trailing zeros. */
export function tickLabel(value) {
  const tidy = Number(value.toPrecision(12));
  const size = Math.abs(tidy);
  if (size > 0 && (size < 1e-3 || size >= 1e6)) return typeset(tidy.toExponential());
  return typeset(size >= 1e4 && Number.isInteger(tidy) ? whole(tidy) : String(tidy));
}

/** A share of the deviance. One that rounds to zero has no sign. */
export const share = (value) => typeset(Number(value.toFixed(4)).toFixed(4));

/** A share of so many subsamples, with a third decimal only if some shares need one. */
export const frequency = (value, count) => value.toFixed(100 % count ? 3 : 2);

export const whole = new Intl.NumberFormat("en").format;

export const counted = (count, noun) => `${whole(count)} ${noun}${count === 1 ? "" : "s"}`;
