// The table of the current model, of its difference from the pinned one, or of a search's finds.

import { columnsOf } from "./columns.js";
import { byId, html, textWidth } from "./dom.js";
import { counted, rounded, whole } from "./format.js";

// A drag rebuilds the table in every frame, so it starts with few rows however large the model.
const FIRST_ROWS = 40;
const MORE_ROWS = 200;
// In pixels: a number's column, the dot before a name, and the longest name that must not wrap.
const NUMBER_WIDTH = 80;
const DOT_WIDTH = 34;
const NAME_WIDTH = 110;

/** The table's parts: each has its features in order, their full number, and perhaps a heading. */
function sectionsOf({ view, path, point, model, pinned, matches }) {
  if (matches) return [{ id: "found", features: matches, size: matches.length }];
  if (!pinned) return [{ id: "active", features: path.listed(point), size: path.nActive[point] }];
  const { added, dropped, kept } = view.difference(model, pinned);
  return [
    { id: "added", heading: "Added", features: added, size: added.length },
    { id: "dropped", heading: "Dropped", features: dropped, size: dropped.length },
    { id: "kept", heading: "In both", features: kept, size: kept.length },
  ];
}

function valueCell(value, { longest, style = "", format = rounded, isText } = {}) {
  if (value === undefined) return html("td", {});
  if (Number.isNaN(value)) return html("td", { class: "status" }, "left out");
  if (isText) return html("td", { class: "text" }, html("bdi", {}, value));
  const cell = html("td", { class: style, title: value }, format(value));
  if (longest) {
    cell.classList.add("effect");
    cell.style.setProperty("--share", `${100 * Math.abs(value / longest)}%`);
  }
  return cell;
}

function featureRow({ view }, columns, feature) {
  const tags = view.tags(feature).map((tag) => html("span", { class: "tag" }, tag));
  return html(
    "tr",
    { class: view.colour(feature), "data-feature": feature },
    html("th", { scope: "row" }, html("bdi", {}, view.name(feature)), ...tags),
    ...columns.map((column) => valueCell(column.value(feature), column)),
  );
}

/** Every entry and exit of a feature along the path, as words and buttons that go there. */
function story({ view, path }, feature) {
  if (view.excluded.has(feature)) return ["excluded"];
  const spells = path.fitted.spellsOf(feature);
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
  return html("tr", {}, name, ...columns.map(({ intercept }) => valueCell(intercept)));
}

function tally({ study, view, path, point, matches, pinned }, sections) {
  if (matches?.length === 0) return `No ${view.noun} has that name.`;
  if (matches) return `${counted(matches.length, view.noun)} found.`;
  const owner = view.output === null ? "" : ` for this ${study.words.output}`;
  if (pinned) {
    const [added, dropped] = sections.map((section) => whole(section.size));
    const size = counted(path.fitted.nActive[point], view.noun);
    return `${size}${owner}: ${added} added, ${dropped} dropped.`;
  }
  const size = path.nActive[point];
  const isOfHalves = view.kind === "frequencies";
  if (size === 0 && isOfHalves) return "No half selects a feature.";
  if (size === 0) return `No ${view.noun} is in this model${owner}.`;
  const reach = sections[0].features.length;
  const rest = reach < size ? `; the page holds the largest ${whole(reach)}` : "";
  return `${counted(size, view.noun)}${isOfHalves ? " selected in some half" : owner}${rest}.`;
}

export class Table {
  /** How many rows each section shows, by its id, where the user has asked for more. */
  #limits = {};
  #guest = null;
  #scrolledFrom = null;
  #width = Infinity;
  #nameWidth;

  constructor(state) {
    this.state = state;
    const names = state.study.views.flatMap((view) => view.named.map((j) => view.name(j)));
    this.#nameWidth = Math.min(Math.max(NAME_WIDTH / 2, ...names.map(textWidth)), NAME_WIDTH);
  }

  reset() {
    this.#limits = {};
    this.#draw();
  }

  /** Put each name above its numbers if `width` leaves it no room beside them. */
  fit(width = this.#width) {
    this.#width = width;
    const count = byId("headings").children.length - 1;
    const needed = DOT_WIDTH + this.#nameWidth + count * NUMBER_WIDTH;
    const table = byId("rows").parentElement;
    table.classList.toggle("stacked", count > 2 && width < needed);
    table.style.setProperty("--numbers", count);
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
    const { words, noun, kind, isOfGroups } = state.view;
    byId("quantity").textContent = words.quantity;
    byId("search").placeholder = byId("search").ariaLabel = `Find a ${noun}`;
    byId("headings").replaceChildren(
      ...[{ heading: isOfGroups ? "Group" : "Feature" }, ...columns].map(({ heading }) =>
        html("th", { scope: "col" }, heading),
      ),
    );
    const hasIntercept = state.study.hasIntercept && kind === "coefficients" && !state.matches;
    byId("intercept").replaceChildren(hasIntercept ? interceptRow(columns) : "");
    byId("rows").replaceChildren(...sections.flatMap((section) => this.#rows(section, columns)));
    byId("count").textContent = tally(state, sections);
    this.fit();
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
