"""What must hold of every registered family."""

import json
from dataclasses import asdict, replace
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from enet_path import fit_path
from enet_path.families import FAMILIES
from enet_path.families import loss as binding
from enet_path.inputs.data import read_data
from enet_path.kernels.compiler.jit import address_of, entry
from enet_path.kernels.compiler.lanes import LANES, aligned, as_lanes
from enet_path.kernels.compiler.signatures import Stack, Table
from enet_path.kernels.newton.loss import Band, Rows, derivatives, hessian_product
from enet_path.solver import rooms
from tests.families import textbook
from tests.families.textbook import CASES, draw, slope

pytestmark = pytest.mark.parametrize("case", CASES)
TIGHT = {"l1_ratio": 0.7, "n_alphas": 12, "alpha_min_ratio": 0.02, "tol": 1e-10}


def coded(case, n=60):
    """Return a family, its y and weights, and eight linear predictors."""
    X, y, options = draw(case, n)
    data, _ = read_data(X, y, **options)
    linear = np.random.default_rng(1).normal(size=(LANES, *data.offset.T.shape))
    return data.family, data.y, data.weights, linear


def test_the_loss_is_the_textbooks(case):
    family, y, weights, linear = coded(case)
    found = family.derivatives(y, weights, linear).loss
    expected = [textbook.loss(family, y, weights, each) for each in linear]
    assert_allclose(found + family.saturated(y, weights), expected, rtol=1e-12)
    assert (found > 0).all()


def test_the_gradient_is_the_slope_of_the_loss(case):
    family, y, weights, linear = coded(case)
    at, directions = family.bind(y, weights).at, linear[::-1]
    found = (at(linear).gradient * directions * weights).reshape(LANES, -1).sum(axis=1)
    assert_allclose(found, slope(lambda each: at(each).loss, linear, directions), atol=1e-8)


@entry
def _product(first: int, second: int, rows: Rows, room: Stack, memo: Table) -> None:
    band = Band(as_lanes(room[0]), as_lanes(room[1]), as_lanes(room[2]), as_lanes(memo))
    derivatives(first, rows, band)
    hessian_product(second, rows, band, as_lanes(room[3]))
    hessian_product(second, rows, band, as_lanes(room[4]))


def test_each_hessian_product_is_the_slope_of_the_gradient(case):
    family, y, weights, linear = coded(case)
    loss, directions, size = family.bind(y, weights), linear[::-1], linear[0].size
    room, memo = aligned(5, size, LANES), aligned(size + loss.memo_size, LANES)
    room[0], room[3:] = linear.reshape(LANES, -1).T, directions.reshape(LANES, -1).T
    _product(address_of(loss.derivatives), address_of(loss.hessian_product), loss.rows, room, memo)
    expected = slope(lambda each: loss.at(each).gradient, linear, directions)
    for product in room[3:]:
        assert_allclose(product.T.reshape(linear.shape), expected, atol=1e-6)
    assert (loss.at(linear).curvature >= 0).all()


def test_rows_without_weight_count_for_nothing_and_weights_scale_the_loss(case):
    family, y, weights, linear = coded(case)
    kept = np.arange(len(y)) % 3 > 0
    whole = family.derivatives(y, 5 * weights * kept, linear)
    part = family.derivatives(y[kept], weights[kept], linear[..., kept])
    assert_allclose(whole.loss, 5 * part.loss, rtol=1e-12)
    assert_allclose(whole.gradient[..., kept], part.gradient, atol=1e-12)


def test_huge_linear_predictors_give_finite_derivatives(case):
    family, y, weights, linear = coded(case)
    assert all(np.isfinite(each).all() for each in family.derivatives(y, weights, 150 * linear))


def test_the_guess_is_exact_without_an_offset(case):
    family, y, weights, linear = coded(case)
    null = (0 * linear[0].T + family.guess(y, weights, 0 * linear[0].T)).T
    assert_allclose(family.derivatives(y, weights, null[None]).gradient @ weights, 0, atol=1e-12)


def test_its_parameters_survive_json(case):
    family = coded(case)[0]
    assert FAMILIES[family.name](**json.loads(json.dumps(asdict(family)))) == family


@pytest.mark.parametrize("joint", [True, False])
def test_a_path_meets_the_optimality_conditions_of_the_textbook_loss(case, joint):
    X, y, options = draw(case, n=30, p=4)
    data, _ = read_data(X, y, **options)
    path = fit_path(X, y, joint=joint, standardize=False, **TIGHT, **options)
    loss = partial(textbook.loss, data.family, data.y, data.weights)
    for k in 0, 7:
        coef, alpha = path.coefs[k].reshape(data.n_outputs, -1), path.alphas[k]
        linear = (X @ path.coefs[k].T + path.intercepts[k] + data.offset).T
        units = np.eye(data.n_outputs)[..., None].squeeze(0 if linear.ndim == 1 else ())
        slopes = np.array([[slope(loss, linear, u * x) for x in (*X.T, 1)] for u in units])
        assert_allclose(slopes[:, -1], 0, atol=1e-7)
        pulls = -(slopes[:, :-1] + alpha * 0.3 * coef) / (alpha * 0.7)
        norm = partial(np.linalg.norm, axis=0, keepdims=True) if joint else np.abs
        is_active = coef != 0
        assert_allclose((pulls * norm(coef))[is_active], coef[is_active], atol=1e-5)
        assert norm(pulls).max() == pytest.approx(1, abs=1e-5)  # Also at α_max, where none is in.
        assert is_active.any() == (k > 0)


def test_weights_are_repeats(case):
    X, y, options = draw(case)
    if options["family"].has_risk_sets:  # Efron's rule would take a row's copies for ties.
        options["family"] = replace(options["family"], ties="breslow")
    weighted = fit_path(X, y, **TIGHT, **options)
    rows = np.arange(len(X)).repeat(options.pop("sample_weight"))
    options = {name: each if name == "family" else each[rows] for name, each in options.items()}
    repeated = fit_path(X[rows], y[rows], **TIGHT, **options)
    assert_allclose(repeated.alphas, weighted.alphas, rtol=1e-9)
    assert_allclose(repeated.coefs, weighted.coefs, atol=1e-7)
    assert_allclose(repeated.deviance_ratios, weighted.deviance_ratios, atol=1e-7)


def test_bands_of_rows_change_no_derivative(case, monkeypatch):
    family, y, weights, linear = coded(case)
    linear = np.concatenate([linear, -linear[:3]])  # More points than lanes.
    whole = family.derivatives(y, weights, linear)
    monkeypatch.setattr(binding, "BAND", 7)
    for found, expected in zip(family.derivatives(y, weights, linear), whole, strict=True):
        assert_allclose(found, expected, rtol=1e-12)


def test_bands_storage_and_a_start_change_no_path(case, monkeypatch):
    X, y, options = draw(case, n=101)
    whole = fit_path(X, y, **TIGHT, **options)
    monkeypatch.setattr(rooms, "DENSE_BAND", 16)
    monkeypatch.setattr(rooms, "SPARSE_BAND", 16)
    for given, start in (X, None), (sparse.csc_array(X), None), (X, whole.coefs[-1] + 1):
        path = fit_path(given, y, start=start, **TIGHT, **options)
        assert_allclose(path.coefs, whole.coefs, atol=1e-7)
        assert_allclose(path.intercepts, whole.intercepts, atol=1e-7)
