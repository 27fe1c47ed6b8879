"""Transformations of a problem whose effect on its solution is known."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy import sparse

from enet_path import fit_path
from tests.oracle import assert_certified
from tests.synthetic import regression

ALPHAS = np.array([1, 0.2, 0.03])
few = settings(max_examples=40)
sizes = st.floats(1e-3, 1e3)


@st.composite
def problems(draw, families=("gaussian", "binomial", "poisson")):
    """Draw X, y and options. The ridge term makes each solution unique."""
    family, n, p = (
        draw(st.sampled_from(families)),
        draw(st.integers(5, 40)),
        draw(st.integers(1, 40)),
    )
    X, y = regression(n, p, family, seed=draw(st.integers(0, 1000)))
    y[:2] = 0, 1
    options = {"l1_ratio": draw(st.floats(0, 0.95)), "standardize": draw(st.booleans())}
    return X, y, options | {"family": family, "alphas": ALPHAS, "tol": 1e-10}


def assert_close(coefs, expected):
    assert_allclose(coefs, expected, atol=1e-6)


@few
@given(problems(), st.integers(0, 1000))
def test_the_order_of_rows_and_columns_does_not_matter(problem, seed):
    X, y, options = problem
    rows, columns = map(np.random.default_rng(seed).permutation, X.shape)
    shuffled = fit_path(X[rows][:, columns], y[rows], **options)
    assert_close(shuffled.coefs, fit_path(X, y, **options).coefs[:, columns])


@few
@given(problems())
def test_negating_columns_mirrors_coefficients_and_bounds(problem):
    X, y, options = problem
    mirrored = fit_path(-X, y, lower=-0.1, upper=0.02, **options)
    assert_close(-mirrored.coefs, fit_path(X, y, lower=-0.02, upper=0.1, **options).coefs)


@few
@given(problems())
def test_standardising_is_scaling_by_hand(problem):
    X, y, options = problem
    by_hand = fit_path(X / X.std(axis=0), y, **options | {"standardize": False})
    assert_close(
        fit_path(X, y, **options | {"standardize": True}).standardized_coefs, by_hand.coefs
    )


@few
@given(problems(), sizes)
def test_factors_are_not_rescaled(problem, factor):
    X, y, options = problem
    scaled = fit_path(X, y, penalty_factor=factor, **options | {"alphas": ALPHAS / factor})
    assert_close(scaled.coefs, fit_path(X, y, **options).coefs)


@few
@given(problems(), st.floats(-30, 30))
def test_the_intercept_takes_up_a_constant_offset(problem, shift):
    X, y, options = problem
    path, plain = (
        fit_path(X, y, offset=np.full(len(y), shift), **options),
        fit_path(X, y, **options),
    )
    assert_close(path.coefs, plain.coefs)
    assert_close(path.intercepts + shift, plain.intercepts)


@few
@given(problems(["binomial"]))
def test_swapping_the_classes_negates_the_model(problem):
    X, y, options = problem
    assert_close(fit_path(X, 1 - y, **options).coefs, -fit_path(X, y, **options).coefs)


@few
@given(problems(), st.floats(1e-3, 10))
def test_a_point_does_not_depend_on_the_path_that_leads_to_it(problem, alpha):
    X, y, options = problem
    alone = fit_path(X, y, **options | {"alphas": [alpha]})
    assert_close(fit_path(X, y, **options).at(alpha).coef, alone.coefs[0])


@settings(max_examples=150)
@given(
    arrays(np.int8, st.tuples(st.integers(1, 7), st.integers(2, 8)), elements=st.integers(-2, 2)),
    st.sampled_from([1, 0.5, 0]),
    st.sampled_from([np.asarray, sparse.csr_array]),
    st.fixed_dictionaries({"standardize": st.booleans(), "fit_intercept": st.booleans()}),
)
def test_small_tables_full_of_ties_are_certified(table, l1_ratio, store, options):
    X, y = table[:, 1:], table[:, 0]
    path = fit_path(store(X), y, l1_ratio=l1_ratio, n_alphas=10, **options)
    assert_certified(path, X, y, **options)
