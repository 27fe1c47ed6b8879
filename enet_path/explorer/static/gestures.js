// What a mouse, a pen or a finger does on the chart.

import { byId, featureUnder } from "./dom.js";
import { nearest } from "./path.js";

const SLOP = 10; // how far, in pixels, a finger may slip in a tap

export function connectChart(state, chart) {
  const surface = byId("chart");
  /** The press that may pick: its pointer, where it began, and the model at that time. */
  let press = null;

  const locate = ({ clientX, clientY }) => {
    const { left, top } = surface.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const pick = (event) => state.goTo({ point: nearest(chart.x.points, locate(event)[0]) });

  /** The gesture was a scroll or a pinch after all, so undo whatever it picked. */
  function abandon() {
    if (press?.isDrag) state.goTo(press.model);
    press = null;
  }

  function follow(event) {
    if (!press.isDrag) {
      const across = Math.abs(event.clientX - press.clientX);
      const down = Math.abs(event.clientY - press.clientY);
      if (Math.hypot(across, down) < SLOP) return;
      if (down >= across) return abandon();
      press.isDrag = true;
    }
    pick(event);
  }

  // On the document, because a pinch's second finger may land outside the chart.
  document.addEventListener("pointerdown", ({ isPrimary }) => isPrimary || abandon());
  surface.addEventListener("pointerdown", (event) => {
    if (!event.isPrimary || event.button !== 0 || !event.target.matches(".pickable")) return;
    const { pointerId, clientX, clientY } = event;
    surface.setPointerCapture(pointerId);
    // A finger or a pen may be starting to scroll, so it picks only once it shows that it is not.
    const isDrag = event.pointerType === "mouse";
    press = { pointerId, clientX, clientY, isDrag, model: state.model };
    if (isDrag) pick(event);
  });
  surface.addEventListener("pointermove", (event) => {
    if (press?.pointerId === event.pointerId) return follow(event);
    if (event.pointerType === "touch") return;
    const feature = featureUnder(event);
    state.hoverOver(
      feature === null ? chart.curveNear(...locate(event)) : { feature, point: state.point },
    );
  });
  surface.addEventListener("pointerup", (event) => {
    if (press?.pointerId === event.pointerId) pick(event);
    press = null;
  });
  surface.addEventListener("pointercancel", abandon);
  surface.addEventListener("pointerleave", () => state.hoverOver(null));
}
