"""Redraw every image in docs/images. Run it as `python -m docs.gallery`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image
from scipy.special import expit
from sklearn.datasets import load_wine

from docs import explorer_screenshot
from enet_path import cross_validate, fit_path, fit_sweep, stability_selection
from enet_path.datasets import load_diabetes

IMAGES = Path(__file__).parent / "images"


def figures() -> Iterator[tuple[str, Figure]]:
    """Yield each image's name and figure, made by the code that figures.md shows."""
    X, y, names = load_diabetes()
    path = fit_path(X, y, l1_ratio=1, feature_names=names)
    yield "path", cross_validate(X, y, l1_ratio=1, feature_names=names).plot()
    yield "l1-norm", path.plot(x="l1_norm", highlight=["bmi", "s1", "s3", "s5"], alpha=1.0)
    yield "panels", fit_sweep(X, y, l1_ratios=[1, "balanced", 0], feature_names=names).plot()
    yield "active", path.plot("active")
    yield "optimality", path.plot("optimality")

    rng = np.random.default_rng(0)
    genes = rng.normal(size=(200, 2000))
    ill = rng.random(200) < expit(genes[:, :6] @ [3, -2.5, 2, -2, 1.5, 1])
    wide = cross_validate(
        genes,
        ill,
        family="binomial",
        l1_ratio=[1, 0.9, 0.5, 0.1, 0],
        feature_names=[f"gene {j}" for j in range(2000)],
    )
    yield "wide", wide.plot()
    yield "ridge", wide.plot(l1_ratio=0)
    yield "loss", wide.plot("loss")
    yield "model", wide.select("1se").plot()

    nm = np.arange(900, 1700, 4)
    bands = np.exp(-(((nm - np.c_[[1020, 1200, 1260, 1450, 1600]]) / 35) ** 2))
    amounts = rng.normal(size=(120, 5))
    spectra = amounts @ bands + 0.05 * rng.normal(size=(120, len(nm)))
    fat = amounts @ [0, 2, -1, 0, 1] + 0.3 * rng.normal(size=120)
    calibration = cross_validate(spectra, fat, feature_names=[f"{w} nm" for w in nm])
    yield "profile", calibration.plot("profile")

    wine, cultivar = load_wine(return_X_y=True, as_frame=True)
    classes = cross_validate(wine, cultivar.rename("cultivar"), family="multinomial", l1_ratio=1)
    yield "outputs", classes.plot("outputs")
    yield "classes", classes.select().plot()
    yield "assessment", classes.assess().plot()

    groups = {"serum": ["s1", "s2", "s3", "s4", "s5", "s6"], "body": ["bmi", "bp"]}
    grouped = fit_path(X, y, l1_ratio=1, feature_names=names, feature_groups=groups)
    yield "groups", grouped.plot()

    markers = rng.normal(size=(300, 20))
    onset = rng.weibull(1.5, 300) * 5 * np.exp(markers[:, :3] @ [-0.5, 0.4, -0.3])
    seen = rng.uniform(2, 10, 300)
    cox = cross_validate(markers, np.c_[np.minimum(onset, seen), onset < seen], family="cox")
    yield "survival", cox.select().plot("survival", X=markers)

    stable = stability_selection(genes, ill, family="binomial", feature_names=wide.feature_names)
    yield "stability", stable.plot()
    relaxed = cross_validate(X, y, l1_ratio=1, relax=True)
    yield "relaxed", relaxed.plot("loss")


def save(figure: Figure, file: Path) -> None:
    """Write a PNG of 256 colours, which is a fraction of the size."""
    figure.savefig(file, dpi=120)
    image = Image.open(file).convert("RGB").quantize(kmeans=3)
    # Averaging leaves the background just off white.
    image.putpalette([255 if level > 250 else level for level in image.getpalette()])
    image.save(file, optimize=True)


if __name__ == "__main__":
    for name, figure in figures():
        save(figure, IMAGES / f"{name}.png")
    explorer_screenshot.main()
