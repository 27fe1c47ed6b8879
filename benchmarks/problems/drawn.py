"""Problems whose shape, columns and settings are drawn too: a new seed gives unseen ones."""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse

from benchmarks.problems import columns, responses
from benchmarks.problems.base import Problem
from benchmarks.problems.grids import Recipe, Synthetic, common, serial, text


class Shape(NamedTuple):
    """Ranges of rows and columns, the kinds of X that come so, and a usual end for a grid."""

    n: tuple[int, int]
    p: tuple[int, int]
    kinds: tuple
    depth: float


class Model(NamedTuple):
    """`share` shrinks the inputs of a costly model, so that glmnet needs a second or two."""

    family: str
    share: float = 1.0
    outputs: tuple[int, int] = 1, 1
    joint: bool = True
    grouped: bool = False


TABLES = serial(0.5), serial(0.9), common(0.3), common(0.7), columns.heavy_tailed, columns.mixed
ASSAYS = columns.normal, serial(0.7), common(0.3), common(0.6), columns.genotypes, columns.spectra
TEXTS = text(15), text(60), partial(columns.tf_idf, words=40)
SHAPES = {
    "small": Shape((150, 1000), (8, 50), TABLES, 1e-3),
    "tall": Shape((3000, 20_000), (40, 200), TABLES, 1e-3),
    "long": Shape((50_000, 200_000), (8, 30), TABLES, 1e-3),
    "square": Shape((400, 1200), (150, 800), (*TABLES[:3], columns.genotypes), 1e-2),
    "few rows": Shape((50, 120), (2000, 20_000), ASSAYS, 1e-2),
    "wide": Shape((200, 600), (2000, 12_000), ASSAYS, 2e-2),
    "text": Shape((2000, 8000), (8000, 30_000), TEXTS, 5e-2),
    "one-hot": Shape((5000, 30_000), (100, 1500), (columns.categories,), 1e-2),
}

GAUSSIAN, BINOMIAL, POISSON = Model("gaussian"), Model("binomial"), Model("poisson")
CLASSES = Model("multinomial", 0.15, (3, 6))
CLASSES_APART = CLASSES._replace(joint=False)
RESPONSES = Model("gaussian", 0.3, (2, 8))
COX, GAMMA = Model("cox", 0.3), Model("gamma", 0.1)
GROUPS, BINOMIAL_GROUPS = GAUSSIAN._replace(grouped=True), BINOMIAL._replace(grouped=True)


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def between(rng, low, high):
    """Draw a whole number whose logarithm is uniform."""
    return round(low * (high / low) ** rng.random())


def draw_data(rng, shape, model):
    n, p = between(rng, *shape.n), between(rng, *shape.p)
    if shape is not SHAPES["small"]:
        n = max(round(n * model.share**0.5), min(n, 200))
        p = max(round(p * model.share**0.5), min(p, 40))
    effects = between(rng, 3, min(p, n // 4, 200))
    return Synthetic(pick(rng, shape.kinds), n, p, effects, between(rng, *model.outputs))


def on_grid(index, shape, model, seed=0, size=1.0):
    rng = np.random.default_rng([seed, index])
    shape = SHAPES[shape]
    data = draw_data(rng, shape, model._replace(share=model.share**0.5))
    group_size = between(rng, 2, 10) if model.grouped else 1
    data = data._replace(p=data.p - data.p % group_size, effects=min(data.effects, data.p // 2))
    l1_ratio = pick(rng, (1, 1, 0.9, 0.5, 0.5, 0.1))
    recipe = Recipe(data, l1_ratio, shape.depth, model.family, model.joint, group_size)
    return recipe(rng, size)


def default_call(index, shape, model, seed=0, size=1.0):
    rng = np.random.default_rng([seed, index])
    data = draw_data(rng, SHAPES[shape], model)
    X = data.columns(rng, round(size * data.n), data.p)
    comparable = X if sparse.issparse(X) else columns.standardise(X)
    signal = responses.signal(rng, comparable, data.effects, data.outputs)
    y = responses.DRAW[model.family](rng, signal * rng.uniform(0.3, 1))
    options = {"family": model.family} | ({} if model.joint else {"joint": False})
    if (l1_ratio := pick(rng, (None, None, None, None, 1, 1, 0.9, 0.1, 0))) is not None:
        options["l1_ratio"] = l1_ratio
    elif model.family in ("gaussian", "gamma"):
        y = y * 10 ** rng.uniform(-2, 5)
    if rng.random() < 0.3:
        options["sample_weight"] = rng.lognormal(0, 0.7, len(y))
    if rng.random() < 0.2:
        options["penalty_factor"] = rng.uniform(0.3, 3, data.p) * (np.arange(data.p) >= 2)
    if rng.random() < 0.2 and data.outputs == 1:
        options["lower"] = 0.0
    if rng.random() < 0.5 and model.family == "poisson":
        exposure = rng.uniform(0.05, 1, len(y))
        y, options["offset"] = rng.binomial(y.astype(int), exposure) * 1.0, np.log(exposure)
    if rng.random() < 0.5:  # As NumPy makes them, where R and pandas store by columns.
        X = X if sparse.issparse(X) else np.ascontiguousarray(X)
    return Problem(X, y, options, str(data))


def numbered(prefix, build, cases):
    return {f"{prefix}-{i}": partial(build, i, *case) for i, case in enumerate(cases)}


def fresh_family(index, shape, seed=0, size=1.0):
    """Every shape in turn, with the two families alternating."""
    return on_grid(index, shape, (BINOMIAL, POISSON)[(index + seed) % 2], seed, size)


FAMILIES = numbered("fresh-family", fresh_family, [(shape,) for shape in SHAPES])
MODELS = numbered(
    "fresh-model",
    on_grid,
    [
        (shape, model)
        for model, shapes in (
            (CLASSES, ("tall", "few rows")),
            (CLASSES_APART, ("tall", "wide")),
            (RESPONSES, ("tall", "wide")),
            (GROUPS, ("tall", "wide")),
            (BINOMIAL_GROUPS, ("tall", "few rows")),
            (COX, ("tall", "wide")),
            (GAMMA, ("tall", "square")),
        )
        for shape in shapes
    ],
)
TITLES = {
    GAUSSIAN: "Gaussian",
    BINOMIAL: "Binomial",
    POISSON: "Poisson",
    CLASSES: "Multinomial",
    CLASSES_APART: "Multinomial, classes apart",
    RESPONSES: "Several responses",
    COX: "Cox",
    GAMMA: "Gamma",
}
_CASES = [(shape, model) for model in TITLES for shape in SHAPES]
SURVEY = numbered("survey", default_call, _CASES)
SURVEYED = {name: TITLES[model] for name, (_, model) in zip(SURVEY, _CASES, strict=True)}
