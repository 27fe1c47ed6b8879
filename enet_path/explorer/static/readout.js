// The words and numbers around the chart: the heading, the note and the readout.

import { byId, copyOnClick, html } from "./dom.js";
import { counted, grouped, rounded, share, whole } from "./format.js";

export function drawHeading({ words }) {
  document.title = byId("title").textContent = words.title;
  byId("summary").textContent = words.facts.join(" · ");
  byId("modelled").textContent = words.modelled;
}

export function drawNote({ note }) {
  const offers = (note?.lines ?? []).map((line) => {
    const [code, button] = [html("code", {}, line), html("button", {}, "Copy")];
    copyOnClick(button, code);
    return html("div", { class: "line" }, code, button);
  });
  const text = note && note.text + (offers.length ? " To solve for it:" : "");
  byId("note").replaceChildren(...(note ? [html("p", {}, text), ...offers] : []));
}

/** The readout's cells for one model, as { id, label, value, aside, isFault }. */
function readings({ words, groupView }, { path, point }) {
  const { curve, freedom, converged } = path;
  const isRelaxed = path.gamma(point) < 1;
  const certificate = isRelaxed ? "of the refit" : `≤ ${rounded(path.thresholds[point], 2)}`;
  const df = freedom && Number(path.ratio) < 1 ? `df ${rounded(freedom[point], 3)}` : "";
  const groups = groupView && counted(path.in(groupView).nActive[point], "group");
  const remarks = [groups && `in ${groups}`, curve?.gammas && `γ ${path.gamma(point)}`];
  const loss = curve
    ? {
        id: "loss",
        label: `Held-out ${curve.metric}`,
        value: grouped(curve.scores[point]),
        aside: curve.errors ? `± ${grouped(curve.errors[point], 2)}` : "",
      }
    : { id: "objective", label: "Penalised training loss", value: grouped(path.objectives[point]) };
  return [
    { id: "alpha", label: "Penalty α", value: rounded(path.alphas[point]) },
    { id: "ratio", label: "Ratio r", value: path.label, aside: path.meaning },
    {
      id: "n-active",
      label: "Non-zero features",
      value: whole(path.overall.nActive[point]),
      aside: remarks.filter(Boolean).join(", ") || df,
    },
    {
      id: "fit",
      label: words.fit,
      value: share(path.devianceRatios[point]),
      aside: isRelaxed ? "unrelaxed" : "",
    },
    loss,
    {
      id: "residual",
      label: "Optimality residual",
      value: rounded(path.residuals[point], 2),
      aside: converged[point] ? certificate : "not converged",
      isFault: !converged[point],
    },
  ];
}

function valueLine({ id, value, aside = "", isFault }, prefix = "") {
  return html(
    "dd",
    { class: `${prefix}value ${isFault ? "unconverged" : ""}`, title: `${value} ${aside}` },
    html("span", { id: prefix + id }, value),
    " ",
    html("small", {}, aside),
  );
}

export function drawReadout({ study, model, pinned }) {
  const other = pinned && readings(study, pinned);
  if (other) other[0].aside = "pinned";
  byId("readout").replaceChildren(
    ...readings(study, model).map((reading, i) =>
      html(
        "div",
        {},
        html("dt", {}, reading.label),
        valueLine(reading),
        other ? valueLine(other[i], "pinned-") : "",
      ),
    ),
  );
  const { path, point } = model;
  const size = counted(path.overall.nActive[point], "feature");
  Object.assign(byId("chart"), {
    ariaValueMax: path.last + 1,
    ariaValueNow: point + 1,
    ariaValueText: `α = ${rounded(path.alphas[point])}, r = ${path.label}, ${size}`,
  });
}

/** What a reader must know before trusting this path's choice. */
export function drawCaution({ path }) {
  byId("caution").textContent = path.curve?.caution;
}
