// A choice as text, such as "l1_ratio=0.5&alpha=2.5&output=7". It stands after the # of the
// address, and in the data-choice attribute of a page that is to open on it.

import { byId, saveFile } from "./dom.js";
import { requestAlpha } from "./requests.js";

// Taken before anything is drawn.
const BLANK_PAGE = document.documentElement.cloneNode(true);

/** The key and the value that name a view. */
const fieldOf = ({ kind, output }) => (output === null ? ["view", kind] : ["output", output]);

function choiceOf({ study, view, path, point, pinned }) {
  const choice = new URLSearchParams({ l1_ratio: path.ratio, alpha: path.alphas[point] });
  if (view !== study.views[0]) choice.set(...fieldOf(view));
  if (pinned) {
    choice.set("pinned_l1_ratio", pinned.path.ratio);
    choice.set("pinned_alpha", pinned.path.alphas[pinned.point]);
  }
  return choice.toString();
}

function openChoice(state, text) {
  const choice = new URLSearchParams(text);
  const { views } = state.study;
  const namesView = choice.has("output") || choice.has("view");
  if (!namesView && !choice.has("l1_ratio")) return;
  const view = views.find((view) => choice.has(...fieldOf(view)));
  state.show(view ?? views[0]);
  if (choice.has("l1_ratio")) openModel(state, choice);
  if (namesView && !view) {
    state.tell({ text: "The address asks for an output or a view that this page does not have." });
  }
}

function openModel(state, choice) {
  const pathAt = (key) =>
    state.view.paths.find(({ ratio }) => Number(ratio) === parseFloat(choice.get(key)));

  const [path, pinnedPath] = [pathAt("l1_ratio"), pathAt("pinned_l1_ratio")];
  const pinnedPoint = pinnedPath?.alphas.indexOf(parseFloat(choice.get("pinned_alpha")));
  state.pin(pinnedPoint >= 0 ? { path: pinnedPath, point: pinnedPoint } : null);
  if (!path) state.tell({ text: "The address asks for a ratio r that this page does not have." });
  else if (choice.has("alpha")) requestAlpha(state, choice.get("alpha"), path);
  else state.goTo({ path, point: path.suggested });
}

function keepAddress(state) {
  let written = choiceOf(state);
  function write() {
    if (choiceOf(state) === written) return;
    written = choiceOf(state);
    history.replaceState(null, "", `#${written}`);
  }
  // When a gesture ends, and not at each step: browsers refuse an address that changes too often.
  for (const end of ["pointerup", "click", "keyup", "change"]) addEventListener(end, write);
  addEventListener("hashchange", () => {
    openChoice(state, location.hash.slice(1));
    written = choiceOf(state);
  });
}

function saveCopy(state) {
  const { path, point } = state;
  BLANK_PAGE.querySelector("main").dataset.choice = choiceOf(state);
  const name = `explorer_r=${path.ratio}_alpha=${Number(path.alphas[point].toPrecision(4))}.html`;
  saveFile(name, "text/html", `<!doctype html>\n${BLANK_PAGE.outerHTML}`);
}

export function connectSharing(state) {
  openChoice(state, document.querySelector("main").dataset.choice);
  openChoice(state, location.hash.slice(1));
  // A notebook's frame has no address of its own.
  if (window === top) keepAddress(state);
  byId("save").addEventListener("click", () => saveCopy(state));
}
