// The table of the current model, of its difference from the pinned one, or of a search's finds.

import { byId, html } from "./dom.js";
import { counted, effectRatio, rounded, whole } from "./format.js";

// A drag rebuilds the table in every frame, so it starts with few rows however large the model.
const FIRST_ROWS = 40;
const MORE_ROWS = 200;

/** The columns of numbers: each has a heading, a feature's value and perhaps the intercept's. */
function columnsOf({ study, path, point, pinned }) {
  const coef = (feature) => path.coef(feature, point);
  const effect = (feature) => path.effect(feature, point);
  const perUnit = { heading: "Per unit", value: coef, intercept: path.intercepts[point] };
  const longest = path.nActive[point] && effect(path.listed(point)[0]);
  const perSd = { heading: "Per SD", value: effect, longest };
  if (pinned) {
    const value = (feature) => pinned.path.effect(feature, pinned.point);
    return [perUnit, perSd, { heading: "Pinned, per\u00a0SD", value, style: "pinned-value" }];
  }
  if (!study.words.ratio) return [perUnit, perSd];
  const ratio = {
    heading: `${study.words.ratio} per unit`,
    value: (feature) => Math.exp(coef(feature)),
    format: effectRatio,
  };
  return [perUnit, perSd, ratio];
}

/** The table's parts: each has its features in order, their full number, and perhaps a heading. */
function sectionsOf({ study, path, point, model, pinned, matches }) {
  if (matches) return [{ id: "found", features: matches, size: matches.length }];
  if (!pinned) return [{ id: "active", features: path.listed(point), size: path.nActive[point] }];
  const { added, dropped, kept } = study.difference(model, pinned);
  return [
    { id: "added", heading: "Added", features: added, size: added.length },
    { id: "dropped", heading: "Dropped", features: dropped, size: dropped.length },
    { id: "kept", heading: "In both", features: kept, size: kept.length },
  ];
}

function numberCell(value, { longest, style = "", format = rounded } = {}) {
  if (value === undefined) return html("td", {});
  if (Number.isNaN(value)) return html("td", { class: "status" }, "left out");
  const cell = html("td", { class: style, title: value }, format(value));
  if (longest) {
    cell.classList.add("effect");
    cell.style.setProperty("--share", `${100 * Math.abs(value / longest)}%`);
  }
  return cell;
}

function featureRow({ study }, columns, feature) {
  const tags = (study.tags[feature] ?? []).map((tag) => html("span", { class: "tag" }, tag));
  return html(
    "tr",
    { class: study.colour(feature), "data-feature": feature },
    html("th", { scope: "row" }, html("bdi", {}, study.name(feature)), ...tags),
    ...columns.map((column) => numberCell(column.value(feature), column)),
  );
}

/** Every entry and exit of a feature along the path, as words and buttons that go there. */
function story({ study, path }, feature) {
  if (study.excluded.has(feature)) return ["excluded"];
  const spells = path.spellsOf(feature);
  if (spells.length === 0) return ["never enters"];
  const event = (verb, point) =>
    html("button", { "data-point": point }, `${verb} by α = ${rounded(path.alphas[point])}`);
  const events = spells.flatMap(({ start, stop }, i) => [
    start === 0 ? "in from the start" : event(i === 0 ? "enters" : "returns", start),
    stop > path.last ? "stays to the end" : event("leaves", stop),
  ]);
  return events.flatMap((part) => [", ", part]).slice(1);
}

function wideRow(style, columns, ...content) {
  return html("tr", { class: style }, html("td", { colspan: columns.length + 1 }, ...content));
}

function interceptRow(columns) {
  const name = html("th", { scope: "row" }, "(intercept)");
  return html("tr", {}, name, ...columns.map(({ intercept }) => numberCell(intercept)));
}

function tally({ path, point, matches, pinned }, sections) {
  if (matches?.length === 0) return "No feature has that name.";
  if (matches) return `${counted(matches.length, "feature")} found.`;
  const size = path.nActive[point];
  if (size === 0) return "No feature is in this model.";
  if (pinned) {
    const [added, dropped] = sections.map((section) => whole(section.size));
    return `${counted(size, "feature")}: ${added} added, ${dropped} dropped.`;
  }
  const reach = sections[0].features.length;
  const rest = reach < size ? `; the page holds the largest ${whole(reach)}` : "";
  return `${counted(size, "feature")}${rest}.`;
}

export class Table {
  /** How many rows each section shows, by its id, where the user has asked for more. */
  #limits = {};
  #guest = null;
  #scrolledFrom = null;

  constructor(state) {
    this.state = state;
    byId("quantity").textContent = state.study.words.quantity;
  }

  reset() {
    this.#limits = {};
    this.#draw();
  }

  /** Show more of one section. */
  extend(id) {
    const limit = this.#limits[id] ?? FIRST_ROWS;
    this.#limits[id] = limit + Math.max(MORE_ROWS, limit);
    this.#draw();
  }

  #draw() {
    const { state } = this;
    const [columns, sections] = [columnsOf(state), sectionsOf(state)];
    byId("headings").replaceChildren(
      ...[{ heading: "Feature" }, ...columns].map(({ heading }) =>
        html("th", { scope: "col" }, heading),
      ),
    );
    const hasIntercept = state.study.hasIntercept && !state.matches;
    byId("intercept").replaceChildren(hasIntercept ? interceptRow(columns) : "");
    byId("rows").replaceChildren(...sections.flatMap((section) => this.#rows(section, columns)));
    byId("count").textContent = tally(state, sections);
    this.markFocus();
  }

  #rows({ id, heading, features, size }, columns) {
    const { state } = this;
    const shown = features.slice(0, this.#limits[id] ?? FIRST_ROWS);
    const rows = heading ? [wideRow(`section ${id}`, columns, `${heading}: ${whole(size)}`)] : [];
    for (const feature of shown) {
      const row = featureRow(state, columns, feature);
      row.dataset.section = id;
      rows.push(row);
      if (state.matches) rows.push(wideRow("story", columns, ...story(state, feature)));
    }
    if (shown.length < features.length) {
      const button = html("button", { "data-more": id }, "Show more");
      rows.push(wideRow("more", columns, `${whole(shown.length)} of ${whole(size)} `, button));
    }
    return rows;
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
    if (!row) {
      row = this.#guest = featureRow(this.state, columnsOf(this.state), focus);
      rows.append(row);
    }
    row.classList.add("focused");
    if (hover?.point === undefined) return;
    this.#scrolledFrom = scroller.scrollTop;
    // Not scrollIntoView, which would also scroll the page and the notebook around it.
    const latest = row.offsetTop - scroller.querySelector("thead").offsetHeight;
    const earliest = row.offsetTop + row.offsetHeight - scroller.clientHeight;
    scroller.scrollTop = Math.min(Math.max(scroller.scrollTop, earliest), latest);
  }
}
