"""Write docs/images/explorer.png. Run it as `python -m docs.explorer_screenshot`."""

from pathlib import Path

from benchmarks.browser import READY, chromium
from enet_path import cross_validate
from enet_path.datasets import load_diabetes


def main() -> None:
    """Photograph the explorer on the diabetes data."""
    X, y, names = load_diabetes()
    cv = cross_validate(X, y, l1_ratio="all", feature_names=names)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1100, "height": 720}, device_scale_factor=1.5)
        page.set_content(cv.explore().html)
        page.wait_for_selector(READY, state="attached")
        page.screenshot(path=Path(__file__).parent / "images" / "explorer.png")


if __name__ == "__main__":
    main()
