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
        return dict(self.page.locator("#rows tr[data-feature]").evaluate_all(read))

    def press(self, *keys):
        for key in keys:
            self.page.locator("#chart").press(key)

    def choose_ratio(self, ratio):
        self.page.locator("#ratios").get_by_text(str(ratio), exact=True).click()

    def ask(self, field, value):
        self.page.locator(field).fill(str(value))
        self.page.locator(field).press("Enter")

    def open(self, address):
        """Load a page afresh."""
        self.page.goto("about:blank")
        self.page.goto(address)
        self.wait()

    def wait(self):
        from benchmarks.browser import READY

        self.page.locator(READY).wait_for(state="attached")

    def touch(self, *fingers, steps=8):
        """Move real touches, each from its first pixel to its second, and lift them."""
        session = self.page.context.new_cdp_session(self.page)
        for share in np.linspace(0, 1, steps + 1):
            points = [
                {"id": i, "x": x + share * (to_x - x), "y": y + share * (to_y - y)}
                for i, ((x, y), (to_x, to_y)) in enumerate(fingers)
            ]
            kind = "touchMove" if share else "touchStart"
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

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

    def assert_downloads(self, model):
        """The CSV is the model's table, with an apostrophe before any formula."""
        headings, *rows = self.download()
        table = model.to_frame("polars")
        assert headings == table.columns
        for row, expected in zip(rows, table.rows(), strict=True):
            for heading, cell, value in zip(headings, row, expected, strict=True):
                if isinstance(value, float):  # Two libraries' exp may differ in the last bit.
                    tolerance = 5e-16 if heading.endswith("ratio") else 0
                    assert float(cell) == pytest.approx(value, rel=tolerance, abs=0)
                else:
                    text = "" if value is None else str(value)
                    assert cell == "'" * text.startswith("=") + text
        return headings

    def clipboard(self):
        self.page.fill("#search", "")
        self.page.press("#search", "Control+v")
        return self.page.input_value("#search")


@pytest.fixture(scope="session")
def give_up():
    """What to do without a browser: skip the test, or in CI fail it."""
    return pytest.fail if os.environ.get("ENET_PATH_REQUIRE_BROWSER") == "1" else pytest.skip


# Playwright keeps an event loop running, which must not outlast these tests.
@pytest.fixture(scope="module")
def browser(give_up):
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
    faults, pages = [], []

    def visit(result, *, width=1200, inline=False, phone=False, **options):
        file = tmp_path / f"{len(pages)}.html"
        explorer = result.explore(file, **options)
        if inline:
            file.write_text(
                f"<meta charset=utf-8><body style='margin: 0'>{explorer._repr_html_()}",
                encoding="utf-8",
            )
        size = {"width": 390, "height": 720} if phone else {"width": width, "height": 760}
        page = browser.new_page(viewport=size, has_touch=phone, is_mobile=phone)
        pages.append(page)
        page.set_default_timeout(15_000)
        for event in ("pageerror", "dialog", "console"):
            page.on(event, lambda fault: faults.append(str(fault)))
        page.on(
            "request",
            lambda sent: sent.url.startswith(tmp_path.as_uri()) or faults.append(sent.url),
        )
        page.goto(file.as_uri())
        visitor = Visitor(page.frames[-1] if inline else page)
        visitor.wait()
        return visitor

    yield visit
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture(scope="session")
def cv():
    X, y, names = load_diabetes()
    return cross_validate(X, y / 10, l1_ratio=[1, 0.5, 0], folds=5, feature_names=names)


@pytest.fixture(scope="session")
def wide():
    """A lasso and a ridge path on 3,000 features of unequal scale, the last one excluded."""
    rng = np.random.default_rng(0)
    X = rng.standard_normal((40, 3000))
    y = X[:, :5] @ [3, -2, 2, 1, -1] + rng.standard_normal(40)
    X *= rng.uniform(0.1, 10, 3000)
    return fit_sweep(X, y, l1_ratios=(1, 0), n_alphas=30, penalty_factor={"x2999": np.inf})
