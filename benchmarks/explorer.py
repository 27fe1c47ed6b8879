"""The explorer on wide data: its size, the time to build and open it, and to redraw in a drag."""

import tempfile
import time
from pathlib import Path

import numpy as np

from benchmarks.browser import READY, chromium
from benchmarks.problems import normal
from enet_path import cross_validate, fit_path, fit_sweep

# A redraw lasts from the pointer's event until the frame after it has been laid out and painted.
STOPWATCH = """() => {
  window.redraws = [];
  addEventListener("pointermove", () => {
    const start = performance.now();
    const channel = new MessageChannel();
    channel.port1.onmessage = () => redraws.push(performance.now() - start);
    requestAnimationFrame(() => channel.port2.postMessage(null));
  }, { capture: true });
}"""


def results():
    """Yield each case's name and result. Ridge comes last in a result, and is what is dragged."""
    X, y = normal(100, 50_000, k=20)
    named = {
        "feature_names": [f"rs{j}" for j in np.random.default_rng(0).choice(10**8, 50_000, False)]
    }
    yield "ridge, 5,000 features", fit_path(X[:, :5000], y, l1_ratio=0)
    yield "lasso, 50,000 features", fit_path(X, y, l1_ratio=1, **named)
    yield "ridge, 50,000 features", fit_path(X, y, l1_ratio=0, **named)
    yield "sweep of six ratios, 50,000 features", fit_sweep(X, y, **named)
    cv = cross_validate(X, y, l1_ratio=[1, 0.5, 0], folds=3, **named)
    yield "cross-validation of three ratios, 50,000 features", cv

    X, labels = twenty_classes(200, 50_000)
    path = fit_path(X, labels, family="multinomial", **named)
    yield "20 classes, 50,000 features", path
    path = fit_path(X, labels, family="multinomial", joint=False, **named)
    yield "20 classes with their own features, 50,000 features", path
    sweep = fit_sweep(X[:, :2000], labels, family="multinomial")
    yield "20 classes, sweep of six ratios, 2,000 features", sweep


def twenty_classes(n, p):
    """Return Gaussian columns, of which each class shifts two."""
    X, labels = np.random.default_rng(0).standard_normal((n, p)), np.arange(n) % 20
    X[:, :40] += 2 * (labels[:, None] == np.arange(40) % 20)
    return X, labels


def drag(page):
    """Drag across every point, and return each redraw's milliseconds."""
    box = page.locator("#drawing .grid").first.evaluate("g => g.getBoundingClientRect().toJSON()")
    page.mouse.move(box["x"], box["y"] + 20)
    page.mouse.down()
    page.evaluate("redraws = []")
    for share in np.linspace(0, 1, 100)[1:]:
        page.mouse.move(box["x"] + share * box["width"], box["y"] + 20)
    page.mouse.up()
    return page.evaluate("redraws")


def redraws(page):
    """Time drags without a pin and with one, in the first view and the last."""
    page.evaluate(STOPWATCH)
    page.locator("#ratios button").last.dispatch_event("click")
    times = []
    for view in sorted({0, page.locator("#view option").count() - 1}):
        if view:
            page.select_option("#view", index=view)
        for _ in range(2):
            times += drag(page)
            page.click("#pin")
    return times


def main(_):
    print(
        "| Result | Size (MB) | Build (s) | Open (s) | Median redraw (ms) | 95th percentile (ms) |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        file = Path(folder, "explorer.html")
        for name, result in results():
            page = browser.new_page(viewport={"width": 1280, "height": 800})
            start = time.perf_counter()
            result.explore(file)
            built = time.perf_counter()
            page.goto(file.as_uri())
            page.wait_for_selector(READY, state="attached")
            opened = time.perf_counter()
            median, slow = np.percentile(redraws(page), [50, 95])
            page.close()
            print(
                f"| {name} | {file.stat().st_size / 1e6:.2f} | {built - start:.2f} "
                f"| {opened - built:.2f} | {median:.1f} | {slow:.1f} |"
            )
