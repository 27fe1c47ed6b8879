"""The first pass over X: from validated data to a problem for each set of weights."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np

from enet_path.design.dense import DenseMatrix
from enet_path.design.moments import Scatter, merge_scatters
from enet_path.design.standardized import Design, require_finite
from enet_path.records import Floats, Indices
from enet_path.runtime import memory, parallel
from enet_path.solver.problem import Data, Problem, Settings, Summary, probe_for


class Sample(NamedTuple):
    """Some rows to fit on. One that is listed twice counts twice."""

    rows: Indices
    is_complement: bool = False  # Whether these are instead the only rows left out.

    def counts(self, n: int) -> np.ndarray:
        """Return how often each of n rows is used."""
        if not self.is_complement:
            return np.bincount(self.rows, minlength=n)
        counts = np.ones(n, np.uint8)
        counts[self.rows] = 0
        return counts

    def weights(self, data: Data) -> Floats:
        """Return a weight for every row of the data. They sum to one."""
        if self.is_complement and not len(self.rows):
            return data.weights
        weights = self.counts(len(data.y)) * data.weights
        weights /= weights.sum()
        return weights


EVERY_ROW = Sample(np.empty(0, np.intp), is_complement=True)


class _Cells(NamedTuple):
    """A partition of the rows, such that each of some samples is made of whole cells."""

    samples: list[Sample]
    of_rows: Indices
    uses: Indices  # Of shape (samples, cells).

    def refined(self, sample: Sample) -> "_Cells":
        if sample is EVERY_ROW:
            uses = np.concatenate([self.uses, np.ones((1, self.uses.shape[1]), np.intp)])
            return _Cells([*self.samples, sample], self.of_rows, uses)
        times = sample.counts(len(self.of_rows))
        base = int(times.max()) + 1
        keys = self.of_rows * base + times
        present = np.bincount(keys) > 0
        earlier, now = np.divmod(np.flatnonzero(present), base)
        uses = np.vstack([self.uses[:, earlier], now])
        return _Cells([*self.samples, sample], (np.cumsum(present) - 1)[keys], uses)


def prepare(
    data: Data, n_points: int, settings: Settings, samples: Sequence[Sample] = (EVERY_ROW,)
) -> list[Problem]:
    """Return the problem on each sample of the rows, in as few passes over X as may be."""
    matrix, (n, p) = data.matrix, data.matrix.shape
    if isinstance(matrix, DenseMatrix) and _summary_pays(data, n_points, settings):
        partitions = list(_partitions(samples, n))
        squares = 9 * max(cells.uses.shape[1] for cells in partitions) + 3 * len(samples)
        if (len(partitions) == 1 or matrix.in_memory) and memory.fits(8 * p**2 * squares):
            return [each for cells in partitions for each in _summaries(data, matrix, cells)]

    weights = np.array([sample.weights(data) for sample in samples])
    moments = matrix.moments(weights, np.array([probe_for(data, each) for each in weights]))
    # Copies, so that a problem that is kept does not keep the others' rows alive.
    return [
        Problem(data, _design(data, each.copy(), means.copy(), variances), probed.copy())
        for each, means, variances, probed in zip(weights, *moments, strict=True)
    ]


def response_scale(problem: Problem) -> float:
    """Return the scale of the penalised coefficients, which decides what a mixing ratio does."""
    data, design = problem.data, problem.design
    scale = data.family.response_scale(problem.y, design.weights, problem.offset)
    if problem.is_quadratic and not data.standardize:
        sds = design.sds[design.usable & (design.sds > 0) & (data.penalty.factors > 0)]
        scale /= float(np.partition(sds, len(sds) // 2)[len(sds) // 2]) if len(sds) else 1.0
    return scale if 0 < scale < np.inf else 1.0


def _summary_pays(data: Data, n_points: int, settings: Settings) -> bool:
    """Tell whether the whole Gram matrix costs less than screening, at a pass per few points."""
    n, p = data.matrix.shape
    wanted = min(400 + 50 * n_points, 4 * (settings.max_features or p))
    return data.is_least_squares and p <= n and p <= 200 + wanted


def _partitions(samples: Sequence[Sample], n: int) -> Iterator[_Cells]:
    """Yield the cells of each run of samples. A run ends before overlaps multiply its cells."""
    cells = blank = _Cells([], np.zeros(n, np.intp), np.ones((0, 1), np.intp))
    for sample in samples:
        finer = cells.refined(sample)
        if cells.samples and finer.uses.shape[1] > len(finer.samples) + 2:
            yield cells
            finer = blank.refined(sample)
        cells = finer
    yield cells


def _summaries(data: Data, matrix: DenseMatrix, cells: _Cells) -> list[Problem]:
    """Return the samples' problems, each with its Gram matrix, from one pass."""
    scatters = matrix.scatters(data.y - data.offset, data.weights, cells.of_rows)

    def summarise(number: int) -> Problem:
        uses = cells.uses[number]
        problem = _summarised(data, cells.samples[number].weights(data), _pooled(scatters, uses))
        if not uses.all():
            problem.held_out = _pooled(scatters, 1 - np.sign(uses))
        return problem

    return parallel.run(summarise, range(len(cells.samples)))


def _pooled(scatters: dict[int, Scatter], uses: Indices) -> Scatter:
    cells = [cell for cell, times in enumerate(uses.tolist()) for _ in range(times)]
    return reduce(merge_scatters, [scatters[cell] for cell in cells])


def _design(data: Data, weights: Floats, means: Floats, variances: Floats) -> Design:
    require_finite(data.matrix, variances, data.names)
    return Design(
        data.matrix,
        weights,
        means,
        variances,
        allowed=data.penalty.allowed,
        unpenalised=data.penalty.factors == 0,
        standardize=data.standardize,
        fit_intercept=data.is_centred,
    )


@np.errstate(invalid="ignore", over="ignore")
def _summarised(data: Data, weights: Floats, scatter: Scatter) -> Problem:
    total = scatter.products[-1, -1]
    shifts = scatter.products[-1] / total
    means = (scatter.origin + shifts)[:-1]
    variances = scatter.products.diagonal()[:-2] / total - shifts[:-2] ** 2
    design = _design(data, weights, means[:-1], variances)
    probed = scatter.products[-2, :-2] / total - shifts[-2] * shifts[:-2]
    correlations = probed if data.fit_intercept else probed + means[-1] * means[:-1]

    kept = slice(len(probed)) if design.usable.all() else design.usable.nonzero()[0]
    scales = design.reciprocals[kept]
    # The products were taken about the origin; the Gram matrix is about the centre.
    left = np.array([shifts[kept], means[kept] - design.center[kept]]) * scales
    right, gram = left * [[-1], [1]], np.empty((len(scales), len(scales)))

    def fill(part: slice) -> None:
        products = scatter.products[part if isinstance(kept, slice) else kept[part]][:, kept]
        np.multiply(products, scales / total, out=gram[part])
        gram[part] *= scales[part, None]
        gram[part] += left.T[part] @ right

    parallel.run(fill, parallel.split(len(gram), gram.size / 2**17))
    summary = Summary(gram, correlations[kept] * scales)
    return Problem(data, design, probed, summary)
