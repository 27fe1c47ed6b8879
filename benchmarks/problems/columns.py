"""Kinds of synthetic X."""

import numpy as np
from scipy import sparse
from scipy.interpolate import BSpline

LINKED_BLOCK = 50
SPLINE_INTERVALS = 24


def normal(rng, n, p, common=0.0, serial=0.0):
    """Gaussian columns with one correlation between all pairs, or an AR(1) correlation."""
    X = rng.standard_normal((p, n)).T
    if common:
        X = np.sqrt(1 - common) * X + np.sqrt(common) * rng.standard_normal((n, 1))
    if serial:
        for j in range(1, p):
            X[:, j] = serial * X[:, j - 1] + np.sqrt(1 - serial**2) * X[:, j]
    return X


def heavy_tailed(rng, n, p):
    """Correlated log-normal amounts, in which a few rows hold most of a column's variance."""
    return np.exp(normal(rng, n, p, common=0.4) * rng.uniform(0.5, 2, p))


def mixed(rng, n, p):
    """Mimic a business table: measurements, amounts and flags, in assorted units."""
    X = normal(rng, n, p, common=0.2, serial=0.4)
    X[:, 1::3] = np.exp(X[:, 1::3])
    X[:, 2::3] = X[:, 2::3] > rng.uniform(0, 1.5, X[0, 2::3].size)
    return X * 10 ** rng.uniform(-1, 4, p)


def spectra(rng, n, p):
    """Mixtures of thirty broad peaks, with little noise: nearly collinear."""
    centres, widths = rng.random((30, 1)), rng.uniform(0.01, 0.1, (30, 1))
    peaks = np.exp(-(((np.linspace(0, 1, p) - centres) / widths) ** 2))
    return rng.gamma(4, size=(n, 30)) @ peaks + 0.02 * rng.standard_normal((n, p))


def genotypes(rng, n, p):
    """Count two alleles. Within a block, each marker redraws 2% of the last one's."""
    X = np.empty((n, p), order="F")
    for start in range(0, p, LINKED_BLOCK):
        alleles = rng.random((2, n)) < rng.uniform(0.05, 0.5)
        for j in range(start, min(start + LINKED_BLOCK, p)):
            redrawn = rng.random((2, n)) < 0.02
            alleles[redrawn] = (rng.random((2, n)) < 0.3)[redrawn]
            X[:, j] = alleles.sum(axis=0)
    return X


def word_counts(rng, n, p, words):
    """So many words a row, with Zipf-like frequencies."""
    frequency = 1 / (np.arange(p) + 10)
    columns = rng.choice(p, n * words, p=frequency / frequency.sum()).astype(np.int32)
    rows = np.repeat(np.arange(n, dtype=np.int32), words)
    return sparse.csc_array((np.ones(n * words), (rows, columns)), shape=(n, p))


def tf_idf(rng, n, p, words):
    """Word counts, weighted by rarity, in rows of unit length."""
    X = word_counts(rng, n, p, words)
    documents = np.diff(X.indptr)
    X.data *= np.repeat(1 + np.log((n + 1) / (documents + 1)), documents)
    X.data /= np.sqrt(np.bincount(X.indices, X.data**2))[X.indices]
    return X


def levels(rng, n, count, decay=1.0):
    """Draw codes of a category with a long tail of rare levels."""
    frequency = np.arange(1.0, count + 1) ** -decay
    return rng.choice(count, n, p=frequency / frequency.sum())


def one_hot(codes, counts):
    """One column for every level of each category."""
    blocks = [
        sparse.eye_array(count, format="csr")[each]
        for each, count in zip(codes, counts, strict=True)
    ]
    return sparse.hstack(blocks, format="csc")


def categories(rng, n, p):
    """Three one-hot categories of very different sizes, with p levels in all."""
    counts = p - p // 5 - p // 20, p // 5, p // 20
    return one_hot([levels(rng, n, count) for count in counts], counts)


def splines(variables):
    """Cubic B-splines on even knots. Of a skewed variable, the last are nearly empty."""
    knots = np.arange(-3, SPLINE_INTERVALS + 4) / SPLINE_INTERVALS
    shares = [(each - each.min()) / np.ptp(each) for each in variables]
    return sparse.hstack([BSpline.design_matrix(each, knots, 3) for each in shares], format="csc")


def powers(X):
    """Each standardised column, followed by its square and its cube."""
    return (standardise(X)[:, :, None] ** np.arange(1, 4)).reshape(len(X), -1)


def standardise(X):
    """Scale columns to unit standard deviation, and centre them if they are dense."""
    if not sparse.issparse(X):
        X = np.asfortranarray(X, dtype=float)
        sds = X.std(axis=0)
        return (X - X.mean(axis=0)) / np.where(sds > 0, sds, 1)
    X = X.astype(float)
    sds = np.sqrt(X.power(2).mean(axis=0) - X.mean(axis=0) ** 2)
    X.data /= np.repeat(sds, np.diff(X.indptr))
    return X
