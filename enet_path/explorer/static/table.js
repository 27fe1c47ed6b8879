// The table of the current model, or of the features that a search found.

import { byId, html } from "./dom.js";
import { counted, rounded, whole } from "./format.js";

// A drag rebuilds the table in every frame, so it starts with few rows however large the model.
const FIRST_ROWS = 40;
const MORE_ROWS = 200;

/** Why a feature has no number at this point. */
function absence({ study, path, point }, feature) {
  if (study.excluded.has(feature)) return "excluded";
  if (path.isActive(feature, point)) return "non-zero, left out";
  const spells = path.spellsOf(feature);
  if (spells.length === 0) return "never enters";
  const next = spells.find(({ start }) => start > point);
  if (next) return `enters by α = ${rounded(path.alphas[next.start])}`;
  return `has left by α = ${rounded(path.alphas[spells.at(-1).stop])}`;
}

function tags({ study, path, point, pinned }, feature) {
  const words = study.unpenalised.has(feature) ? ["unpenalised"] : [];
  const active = path.isActive(feature, point);
  if (pinned && pinned.path.isActive(feature, pinned.point) !== active) {
    words.push(active ? "added" : "dropped");
  }
  return words.map((word) => html("span", { class: `tag ${word}` }, word));
}

function numberCell(value, attributes = {}) {
  return html("td", { title: value, ...attributes }, rounded(value));
}

function featureRow(state, feature) {
  const { study, path, point } = state;
  const name = html(
    "th",
    { scope: "row" },
    html("bdi", {}, study.name(feature)),
    ...tags(state, feature),
  );
  const row = html("tr", { class: study.colour(feature), "data-feature": feature }, name);
  const [coef, effect] = [path.coef(feature, point), path.effect(feature, point)];
  if (coef) {
    const share = Math.abs(effect / path.effect(path.listed(point)[0], point)) || 0;
    row.append(
      numberCell(coef),
      numberCell(effect, { class: "effect", style: `--share: ${100 * share}%` }),
    );
  } else {
    row.append(html("td", { class: "status", colspan: 2 }, absence(state, feature)));
  }
  return row;
}

function interceptRow({ path, point }) {
  const name = html("th", { scope: "row" }, "(intercept)");
  return html("tr", {}, name, numberCell(path.intercepts[point]), html("td", {}));
}

function tally({ path, point, matches }, shown) {
  if (matches) {
    if (matches.length === 0) return "No feature has that name.";
    const found = `${counted(matches.length, "feature")} found`;
    return shown < matches.length ? `${found}; the first ${whole(shown)} shown.` : `${found}.`;
  }
  const size = path.nActive[point];
  if (size === 0) return "No feature is in this model.";
  return shown < size
    ? `The largest ${whole(shown)} of ${whole(size)}.`
    : `${counted(size, "feature")}.`;
}

export class Table {
  #limit = FIRST_ROWS;
  #guest = null;
  #scrolledFrom = null;

  constructor(state) {
    this.state = state;
  }

  reset() {
    this.#limit = FIRST_ROWS;
    this.#draw();
  }

  extend() {
    this.#limit += Math.max(MORE_ROWS, this.#limit);
    this.#draw();
  }

  #draw() {
    const { state } = this;
    const { study, path, point, matches, changes } = state;
    const features = matches ?? path.listed(point);
    const dropped = matches ? [] : (changes?.dropped ?? []);
    const [shown, gone] = [features, dropped].map((list) => [...list.slice(0, this.#limit)]);
    byId("intercept").replaceChildren(study.hasIntercept && !matches ? interceptRow(state) : "");
    byId("rows").replaceChildren(
      ...[...shown, ...gone].map((feature) => featureRow(state, feature)),
    );
    byId("count").textContent = tally(state, shown.length);
    byId("more").hidden = Math.max(features.length, dropped.length) <= this.#limit;
    this.markFocus();
  }

  /** Mark the focused feature's row. A hovered curve that has none borrows one at the end. */
  markFocus() {
    const { focus, hover } = this.state;
    const [rows, scroller] = [byId("rows"), byId("scroller")];
    rows.querySelector(".focused")?.classList.remove("focused");
    this.#guest?.remove();
    // Once the pointer leaves a curve, the table goes back to where the user had it.
    if (this.#scrolledFrom !== null) scroller.scrollTop = this.#scrolledFrom;
    this.#scrolledFrom = null;
    if (focus === null) return;
    let row = rows.querySelector(`[data-feature="${focus}"]`);
    if (!row) rows.append((row = this.#guest = featureRow(this.state, focus)));
    row.classList.add("focused");
    if (hover?.point === undefined) return;
    this.#scrolledFrom = scroller.scrollTop;
    // Not scrollIntoView, which would also scroll the page and the notebook around it.
    const latest = row.offsetTop - scroller.querySelector("thead").offsetHeight;
    const earliest = row.offsetTop + row.offsetHeight - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, earliest), latest);
  }
}
