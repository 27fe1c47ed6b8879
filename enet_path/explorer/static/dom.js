// Building elements. Strings become text nodes, so a feature's name is never markup.

export const byId = (id) => document.getElementById(id);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export function html(tag, attributes, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** The feature whose name or row an event happened on, or null. */
export function featureUnder({ target }) {
  const owner = target.closest("[data-feature]");
  return owner && Number(owner.dataset.feature);
}

export function saveFile(name, type, text) {
  html("a", { href: URL.createObjectURL(new Blob([text], { type })), download: name }).click();
}

const CONFIRMATION_TIME = 1500;

/** Make a button copy an element's text, and say for a moment that it did. */
export function copyOnClick(button, element) {
  const label = button.textContent;
  button.ariaLive = "polite";
  button.addEventListener("click", () => {
    // navigator.clipboard is refused inside a notebook's frame; copying a selection is not.
    getSelection().selectAllChildren(element);
    button.style.minWidth = `${button.offsetWidth}px`;
    button.textContent = document.execCommand("copy") ? "Copied" : "Now press Ctrl+C";
    setTimeout(() => (button.textContent = label), CONFIRMATION_TIME);
  });
}

const ruler = document.createElement("canvas").getContext("2d");

/** The width in pixels of a label in the chart. */
export function textWidth(text) {
  ruler.font = `12px ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

/** Fit text to a width by cutting its middle: long names tend to differ at their ends. */
export function shorten(text, width) {
  if (textWidth(text) <= width) return text;
  const letters = [...text];
  for (let kept = Math.min(letters.length >> 1, 60); kept > 0; kept--) {
    const short = `${letters.slice(0, kept).join("")}…${letters.slice(-kept).join("")}`;
    if (textWidth(short) <= width) return short;
  }
  return "…";
}
