// What the user has chosen. Controls change it here, and views redraw when it tells them to.

import { nearest } from "./study.js";

export class State {
  path;
  point;
  /** A model to compare with, as { path, point }, and what the current one adds and drops. */
  pinned = null;
  changes = null;
  /** The features that the search found, or null without a search. */
  matches = null;
  /** What the pointer is over: { feature }, and the `point` too if that is in the chart. */
  hover = null;

  #query = "";
  #fit;
  #watchers = [];

  constructor(study) {
    this.study = study;
    const path = study.paths[0];
    // Without a loss curve to go by, open on a model that has most of the path's fit.
    const fits = path.devianceRatios;
    const point = nearest(fits, 0.2 * fits[0] + 0.8 * fits[path.last]);
    this.goTo(study.oneStandardError ?? { path, point });
  }

  /** Call `redraw` now, and whenever one of the named fields changes. */
  watch(fields, redraw) {
    this.#watchers.push({ fields, redraw });
    redraw();
  }

  #set(update) {
    const changed = Object.keys(update).filter((field) => update[field] !== this[field]);
    Object.assign(this, update);
    if (changed.some((field) => ["path", "point", "pinned"].includes(field))) {
      this.changes = this.pinned && {
        added: this.study.onlyIn(this, this.pinned),
        dropped: this.study.onlyIn(this.pinned, this),
      };
    }
    for (const { fields, redraw } of this.#watchers) {
      if (fields.some((field) => changed.includes(field))) redraw();
    }
  }

  #find(path) {
    return this.#query ? this.study.search(this.#query, path) : null;
  }

  #move(path, point) {
    const matches = path === this.path ? this.matches : this.#find(path);
    this.#set({ path, point, matches, hover: null });
  }

  /** The feature to pick out in the chart and the table, if any. */
  get focus() {
    return this.hover?.feature ?? this.matches?.[0] ?? null;
  }

  isAt({ path, point }) {
    return path === this.path && point === this.point;
  }

  goTo({ path = this.path, point }) {
    point = Math.max(0, Math.min(point, path.last));
    this.#fit = { path, point };
    this.#move(path, point);
  }

  /** Change r and keep the fit last chosen, so that a tour of the ratios does not drift. */
  switchTo(path) {
    const { path: origin, point } = this.#fit;
    const same = nearest(path.devianceRatios, origin.devianceRatios[point]);
    this.#move(path, path === origin ? point : same);
  }

  togglePin() {
    this.#set({ pinned: this.pinned ? null : { path: this.path, point: this.point } });
  }

  search(query) {
    this.#query = query.trim();
    this.#set({ matches: this.#find(this.path), hover: null });
  }

  hoverOver(hover) {
    if (hover?.feature !== this.hover?.feature || hover?.point !== this.hover?.point) {
      this.#set({ hover });
    }
  }
}
