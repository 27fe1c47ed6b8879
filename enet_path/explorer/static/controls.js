// Keys, fields and buttons. Each only changes the state.

import { byId, copyOnClick, featureUnder, html } from "./dom.js";
import { download } from "./reproduce.js";
import { requestAlpha, requestSize } from "./requests.js";

const onClick = (id, action) => byId(id).addEventListener("click", action);

export function connectTable(state, table) {
  byId("rows").addEventListener("pointermove", (event) => {
    const feature = featureUnder(event);
    state.hoverOver(feature === null ? null : { feature });
  });
  byId("rows").addEventListener("pointerleave", () => state.hoverOver(null));
  byId("search").addEventListener("input", ({ target }) => {
    state.search(target.value);
    byId("scroller").scrollTop = 0;
  });
  onClick("rows", ({ target: { dataset } }) => {
    if (dataset.more) table.extend(dataset.more);
    if (dataset.point) state.goTo({ point: Number(dataset.point) });
  });
}

export function connectKeys(state) {
  const turn = (count) => state.switchTo(state.view.paths[state.path.index + count] ?? state.path);
  const anywhere = {
    ArrowLeft: ({ shiftKey }) => state.step(shiftKey ? -10 : -1),
    ArrowRight: ({ shiftKey }) => state.step(shiftKey ? 10 : 1),
  };
  // Elsewhere these keys scroll.
  const onChart = {
    ...anywhere,
    Home: () => state.step(-Infinity),
    End: () => state.step(Infinity),
    ArrowUp: () => turn(-1),
    ArrowDown: () => turn(1),
  };
  document.addEventListener("keydown", (event) => {
    const action = (event.target === byId("chart") ? onChart : anywhere)[event.key];
    if (!action || event.target.matches("input") || event.altKey || event.ctrlKey || event.metaKey)
      return;
    event.preventDefault();
    action(event);
  });
}

export function connectFields(state) {
  for (const [id, request] of [
    ["typed-alpha", requestAlpha],
    ["size", requestSize],
  ]) {
    const go = () => request(state, byId(id).value);
    onClick(`go-${id}`, go);
    byId(id).addEventListener("keydown", ({ key }) => key === "Enter" && go());
  }
}

export function connectViews(state) {
  const { views } = state.study;
  const picker = byId("view");
  picker.append(...views.map(({ words }) => html("option", {}, words.label)));
  picker.addEventListener("change", () => state.show(views[picker.selectedIndex]));
  byId("view-picker").hidden = views.length === 1;
  state.watch(["path"], () => (picker.selectedIndex = views.indexOf(state.view)));
}

export function connectChoices(state) {
  const { study } = state;
  const { paths } = state.view;
  // Each of these buttons is lit while the cursor is where it leads.
  const lights = new Map();

  for (const path of paths) {
    const button = html("button", { title: path.meaning }, path.label);
    button.addEventListener("click", () => state.switchTo(path.in(state.view)));
    lights.set(button, () => state.path.index === path.index);
    byId("ratios").append(button);
  }
  const jumps = {
    "overall-1se": () => state.view.oneStandardError,
    "overall-min": () => state.view.minimum,
    "local-1se": () => ({ path: state.path, point: state.path.suggested }),
    "local-min": () => ({ path: state.path, point: state.path.curve.minimum }),
  };
  for (const [id, place] of study.minimum ? Object.entries(jumps) : []) {
    onClick(id, () => state.goTo(place()));
    lights.set(byId(id), () => place() && state.isAt(place()));
  }
  byId("ratio-picker").hidden = paths.length === 1;
  byId("overall").hidden = paths.length === 1 || !study.minimum;
  byId("local").hidden = !study.minimum;
  byId("overall-1se").hidden = byId("local-1se").hidden = !study.oneStandardError;
  if (study.minimum) {
    byId("overall-min").textContent = byId("local-min").textContent = paths[0].curve.best;
  }
  state.watch(["path", "point"], () =>
    lights.forEach((isLit, button) => (button.ariaPressed = isLit())),
  );
}

export function connectButtons(state) {
  onClick("stronger", () => state.step(-1));
  onClick("weaker", () => state.step(1));
  onClick("pin", () => state.pin(state.pinned ? null : state.model));
  onClick("back", () => state.goTo(state.pinned));
  state.watch(["pinned"], () => (byId("pin").textContent = state.pinned ? "Unpin" : "Pin model"));
  state.watch(["path", "point", "pinned"], () => {
    byId("back").disabled = !state.pinned || state.isAt(state.pinned);
  });
  copyOnClick(byId("copy-python"), byId("python"));
  copyOnClick(byId("copy-command"), byId("command"));
  onClick("download", () => download(state));
}
