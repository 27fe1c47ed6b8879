// Pointer, keys and buttons. Each only changes the state.

import { byId, html, say } from "./dom.js";
import { counted, methodName } from "./format.js";
import { copy, download } from "./reproduce.js";
import { nearest } from "./study.js";

const onClick = (id, action) => byId(id).addEventListener("click", action);

function featureUnder({ target }) {
  const owner = target.closest("[data-feature]");
  return owner && Number(owner.dataset.feature);
}

export function connectChart(state, chart) {
  const surface = byId("chart");
  const locate = ({ clientX, clientY }) => {
    const { left, top } = surface.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const pick = (event) => state.goTo({ point: nearest(chart.x.points, locate(event)[0]) });

  surface.addEventListener("pointerdown", (event) => {
    if (event.button !== 0 || featureUnder(event) !== null) return;
    surface.setPointerCapture(event.pointerId);
    // A finger may be starting to scroll the page, so it picks only once it moves or lifts.
    if (event.pointerType !== "touch") pick(event);
  });
  surface.addEventListener("pointerup", (event) => {
    if (surface.hasPointerCapture(event.pointerId)) pick(event);
  });
  surface.addEventListener("pointermove", (event) => {
    if (surface.hasPointerCapture(event.pointerId)) return pick(event);
    const feature = featureUnder(event);
    state.hoverOver(
      feature === null ? chart.curveNear(...locate(event)) : { feature, point: state.point },
    );
  });
  surface.addEventListener("pointerleave", () => state.hoverOver(null));
}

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
  onClick("more", () => table.extend());
}

export function connectKeys(state) {
  const { paths } = state.study;
  const step = (count) => state.goTo({ point: state.point + count });
  const turn = (count) => state.switchTo(paths[paths.indexOf(state.path) + count] ?? state.path);
  const anywhere = {
    ArrowLeft: ({ shiftKey }) => step(shiftKey ? -10 : -1),
    ArrowRight: ({ shiftKey }) => step(shiftKey ? 10 : 1),
  };
  // Elsewhere these keys scroll.
  const onChart = {
    ...anywhere,
    Home: () => step(-Infinity),
    End: () => step(Infinity),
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

function goToSize(state) {
  if (!byId("size").reportValidity()) return;
  const { path } = state;
  const size = byId("size").valueAsNumber;
  const point = path.pointOfSize(size);
  if (point < 0) return say(`Every model at this r has more than ${counted(size, "feature")}.`);
  state.goTo({ point });
  const found = path.nActive[point];
  if (found !== size)
    say(`No solved point has ${counted(size, "feature")}. This one has ${found}.`);
}

export function connectButtons(state) {
  const { study } = state;
  const { paths } = study;
  // Each of these buttons is lit while the cursor is where it leads.
  const lights = new Map();

  for (const path of paths) {
    const button = html("button", { title: methodName(path.ratio) }, String(path.ratio));
    button.addEventListener("click", () => state.switchTo(path));
    lights.set(button, () => state.path === path);
    byId("ratios").append(button);
  }
  const jumps = {
    "overall-1se": () => study.oneStandardError,
    "overall-min": () => study.minimum,
    "local-1se": () => ({ path: state.path, point: state.path.curve.oneStandardError }),
    "local-min": () => ({ path: state.path, point: state.path.curve.minimum }),
  };
  for (const [id, place] of study.minimum ? Object.entries(jumps) : []) {
    onClick(id, () => state.goTo(place()));
    lights.set(byId(id), () => state.isAt(place()));
  }
  byId("ratio-picker").hidden = paths.length === 1;
  byId("overall").hidden = paths.length === 1 || !study.minimum;
  byId("local").hidden = !study.minimum;
  state.watch(["path", "point"], () =>
    lights.forEach((isLit, button) => (button.ariaPressed = isLit())),
  );

  onClick("go", () => goToSize(state));
  byId("size").addEventListener("keydown", ({ key }) => key === "Enter" && goToSize(state));
  onClick("pin", () => state.togglePin());
  state.watch(
    ["pinned"],
    () => (byId("pin").textContent = state.pinned ? "Unpin" : "Pin this model"),
  );
  onClick("copy-python", () => copy(byId("python")));
  onClick("copy-command", () => copy(byId("command")));
  onClick("download", () => download(state));
}
