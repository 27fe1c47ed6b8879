import csv
import os
from importlib.util import find_spec

import numpy as np
import pytest

from enet_path import cross_validate, fit_sweep
from enet_path.datasets import load_diabetes


class Visitor:
    """Uses the page as a person would, and reads only what it displays."""

    def __init__(self, page):
        self.page = page

    def text(self, selector):
        return self.page.locator(selector).text_content()

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    @staticmethod
    def parse(text):
        return float(text.replace("−", "-").replace(",", ""))

    def number(self, selector):
        return self.parse(self.text(selector))

    @property
    def alpha(self):
        """The cursor's alpha at full precision."""
        return float(self.text("#python").rpartition("(")[2].rstrip(")"))

    @property
    def rows(self):
        """The table, as {name: cells}."""
        read = """rows => rows.map(row => [
            row.querySelector("bdi").textContent,
            [...row.querySelectorAll("td")].map(cell => cell.textContent),
        ])"""
        return dict(self.page.locator("#rows tr").evaluate_all(read))

    def press(self, *keys):
        for key in keys:
            self.page.locator("#chart").press(key)

    def choose_ratio(self, ratio):
        self.page.locator("#ratios").get_by_text(f"{ratio:g}", exact=True).click()

    def search(self, query):
        self.page.fill("#search", query)
        return self.rows

    def pixel(self, share, panel=0):
        """The place so far across a panel, halfway up it."""
        grid = self.page.locator("#drawing .grid").nth(panel)
        box = grid.evaluate("grid => grid.getBoundingClientRect().toJSON()")
        return box["x"] + share * box["width"], box["y"] + box["height"] / 2

    def download(self):
        with self.page.expect_download() as event:
            self.page.click("#download")
        with open(event.value.path(), encoding="utf-8", newline="") as file:
            return list(csv.reader(file))

    def clipboard(self):
        self.page.fill("#search", "")
        self.page.press("#search", "Control+v")
        return self.page.input_value("#search")


# Playwright keeps an event loop running, which must not outlast these tests.
@pytest.fixture(scope="module")
def browser():
    required = os.environ.get("ENET_PATH_REQUIRE_BROWSER") == "1"
    give_up = pytest.fail if required else pytest.skip
    if find_spec("playwright") is None:
        give_up("the explorer's browser tests need Playwright")
    from benchmarks.browser import CHROMIUM, chromium

    if CHROMIUM is None:
        give_up("the explorer's browser tests need chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, tmp_path):
    """Open a result's explorer. A script error, a dialog or a request fails the test."""
    from benchmarks.browser import READY

    faults, pages = [], []

    def visit(result, *, width=1200, inline=False, context=None, **options):
        file = tmp_path / f"{len(pages)}.html"
        explorer = result.explore(file, **options)
        if inline:
            file.write_text(f"<meta charset=utf-8>{explorer._repr_html_()}", encoding="utf-8")
        page = browser.new_page(viewport={"width": width, "height": 760}, **(context or {}))
        pages.append(page)
        page.set_default_timeout(15_000)
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on("request", lambda sent: sent.url == file.as_uri() or faults.append(sent.url))
        page.goto(file.as_uri())
        (page.frame_locator("iframe") if inline else page).locator(READY).wait_for(state="attached")
        return Visitor(page)

    yield visit
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture(scope="session")
def cv():
    X, y, names = load_diabetes()
    return cross_validate(X, y, l1_ratio=[1, 0.5, 0], folds=5, feature_names=names)


@pytest.fixture(scope="session")
def wide():
    """A lasso and a ridge path on 3,000 features of unequal scale, the last one excluded."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((40, 3000))
    y = X[:, :5] @ [3, -2, 2, 1, -1] + rng.standard_normal(40)
    X *= rng.uniform(0.1, 10, 3000)
    return fit_sweep(X, y, l1_ratios=(1, 0), n_alphas=30, penalty_factor={"x2999": np.inf})
