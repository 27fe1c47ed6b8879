// The numbers that payload.py wrote: a study, and the views in which it can be seen.

import { bytesOf, floats, fromGaps } from "./decode.js";
import { commonSeries, Path, split } from "./path.js";

const plain = (text) => text.normalize().toLowerCase();

/** One number for each feature or group along every path, as views.py describes. */
class View {
  #searchable;

  constructor(study, raw, excerpts) {
    Object.assign(this, raw, { study, isOfGroups: raw.kind === "groups" });
    this.noun = this.isOfGroups ? "group" : "feature";
    this.size = this.isOfGroups ? study.groups.names.length : study.nFeatures;
    this.colours = new Map(raw.colours);
    this.named = [...this.colours.keys()];
    this.unpenalised = new Set(fromGaps(raw.unpenalised));
    this.excluded = new Set(fromGaps(raw.excluded));
    const isPerUnit = raw.kind === "coefficients" || raw.kind === "norms";
    const scales = isPerUnit ? study.sds : new Float64Array(this.size).fill(1);
    this.paths = raw.paths.map(
      (own, i) => new Path(this, study.series[i], { ...own, ...excerpts[i] }, scales),
    );
    const place = (pair) => pair && { path: this.paths[pair[0]], point: pair[1] };
    this.minimum = place(study.minimum);
    this.oneStandardError = place(study.oneStandardError);
  }

  name(feature) {
    return this.isOfGroups ? this.study.groups.names[feature] : this.study.name(feature);
  }

  /** What to say beside a name. A level's name, such as "site=north", already gives its group. */
  tags(feature) {
    if (this.isOfGroups) return this.unpenalised.has(feature) ? ["unpenalised"] : [];
    const tags = this.study.tags[feature] ?? [];
    const group = this.study.groupOf(feature);
    const isKnown = group === undefined || `${this.name(feature)}=`.startsWith(`${group}=`);
    return isKnown ? tags : [`in ${group}`, ...tags];
  }

  /** The CSS class that gives a named feature its colour, at every ratio. */
  colour(feature) {
    return this.colours.has(feature) ? `colour-${this.colours.get(feature)}` : "";
  }

  /** Each one's name, and then on further lines those of its group or its members. */
  #searchableNames() {
    const { study } = this;
    const texts = Array.from({ length: this.size }, (_, i) => `${this.name(i)}\n`);
    study.groups?.ofFeature.forEach((group, feature) => {
      if (this.isOfGroups) texts[group] += `${study.name(feature)}\n`;
      else texts[feature] += study.groups.names[group];
    });
    return texts.map(plain);
  }

  /** Features whose name contains the query: an exact match first, then in order of entry. */
  search(query, path) {
    this.#searchable ??= this.#searchableNames();
    const wanted = plain(query);
    const matches = [];
    this.#searchable.forEach((text, feature) => {
      if (!text.includes(wanted)) return;
      const entry = path.fitted.spellsOf(feature)[0]?.start ?? path.last + 1;
      matches.push({ feature, rank: text.startsWith(`${wanted}\n`) ? -1 : entry });
    });
    return matches.sort((a, b) => a.rank - b.rank).map(({ feature }) => feature);
  }

  /** The features that a model has `added` to another, `dropped` and `kept`, largest first. */
  difference(model, other) {
    const [now, before] = [model, other].map(({ path, point }) => path.fitted.ranked(point));
    const { inside: kept, outside: added } = split(now, before, this.size);
    return { added, kept, dropped: split(before, now, this.size).outside };
  }
}

class Study {
  constructor({ sds, groups, paths, curves, views, excerpts, ...plainFields }) {
    Object.assign(this, plainFields);
    this.sds = new Float64Array(this.nFeatures);
    const values = floats(sds.values);
    fromGaps(sds.features).forEach((feature, i) => (this.sds[feature] = values[i]));
    this.groups = groups && { ...groups, ofFeature: fromGaps(groups.ofFeature) };
    this.series = paths.map((path, i) => commonSeries(path, curves[i], i));
    this.views = views.map((view, i) => new View(this, view, excerpts[i]));

    const ofKind = (kind) => this.views.filter((view) => view.kind === kind);
    this.outputViews = ofKind("coefficients");
    this.featureView = ofKind("norms")[0] ?? this.outputViews[0];
    [this.groupView] = ofKind("groups");
    [this.frequencyView] = ofKind("frequencies");
  }

  name(feature) {
    return this.names?.[feature] ?? `x${feature}`;
  }

  groupOf(feature) {
    return this.groups?.names[this.groups.ofFeature[feature]];
  }

  /** Whether the page holds every coefficient of a model. */
  isWhole(path, point) {
    return this.outputViews.every((view) => path.in(view).isWhole(point));
  }
}

export async function readStudy(base64) {
  const stream = new Blob([bytesOf(base64)])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"));
  return new Study(await new Response(stream).json());
}
