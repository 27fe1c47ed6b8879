// What the user has chosen. Controls change it here, and the page redraws when it is told to.

import { nearest } from "./path.js";

export class State {
  /** The ratio's path, in the view that is shown. */
  path;
  point;
  /** A model to compare with, as { path, point }. */
  pinned = null;
  /** What the last request needs said, as { text, lines } of code. Any move ends it. */
  note = null;
  /** The features that the search found, or null without a search. */
  matches = null;
  /** What the pointer is over: { feature }, and the `point` too if that is in the chart. */
  hover = null;

  #query = "";
  #fit;
  #watchers = [];

  constructor(study) {
    this.study = study;
    const [{ paths, oneStandardError, minimum }] = study.views;
    this.goTo(oneStandardError ?? minimum ?? { path: paths[0], point: paths[0].suggested });
  }

  /** Call `redraw` now, and whenever one of the named fields changes. */
  watch(fields, redraw) {
    this.#watchers.push({ fields, redraw });
    redraw();
  }

  #set(update) {
    const changed = Object.keys(update).filter((field) => update[field] !== this[field]);
    Object.assign(this, update);
    for (const { fields, redraw } of this.#watchers) {
      if (fields.some((field) => changed.includes(field))) redraw();
    }
  }

  #find(path) {
    return this.#query ? path.view.search(this.#query, path) : null;
  }

  #move(path, point) {
    const matches = path === this.path ? this.matches : this.#find(path);
    this.#set({ path, point, matches, hover: null, note: null });
  }

  get view() {
    return this.path.view;
  }

  get model() {
    return { path: this.path, point: this.point };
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

  step(count) {
    this.goTo({ point: this.point + count });
  }

  /** Change r and keep the fit last chosen, so that a tour of the ratios does not drift. */
  switchTo(path) {
    const { path: origin, point } = this.#fit;
    const same = nearest(path.devianceRatios, origin.devianceRatios[point]);
    this.#move(path, path === origin ? point : same);
  }

  /** See the same model, and the same pinned one, in another view. */
  show(view) {
    const same = (model) => model && { path: model.path.in(view), point: model.point };
    const path = this.path.in(view);
    this.#fit = same(this.#fit);
    this.#set({ path, pinned: same(this.pinned), matches: this.#find(path), hover: null });
  }

  pin(model) {
    this.#set({ pinned: model });
  }

  tell(note) {
    this.#set({ note });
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
