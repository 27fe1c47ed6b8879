"""Every model draws its main figures from a saved file, with groups, weights and imputation."""

import numpy as np
import pytest
from scipy import sparse

from enet_path import cross_validate, load
from tests.synthetic import MODELS, problem


@pytest.mark.parametrize("model", MODELS)
def test_the_main_figures_are_drawn_from_a_file(model, proofread, tmp_path):
    X, y, options = problem(72, 6, model, density=0.7)
    X[::13, 1] = np.nan
    options |= {"feature_groups": [0, 1, 0, 2, 2, 2], "sample_weight": np.arange(72) % 5}
    options |= {"l1_ratio": 0.7, "n_alphas": 6, "alpha_min_ratio": 0.05, "folds": 3}
    cross_validate(sparse.csr_array(X), y, impute=True, **options).save(tmp_path / "cv.npz")
    cv = load(tmp_path / "cv.npz")
    chosen = cv.path.at(cv.alphas[-1])

    assert {"groups in the model", "group 2 (3 features)"} <= set(
        proofread(cv.plot(highlight="x3"))
    )
    names = {label.get_text().split()[0] for label in chosen.plot().axes[0].get_yticklabels()}
    assert names == {f"x{j}" for j in chosen.active_set} != set()
    assert any(ax.has_data() for ax in chosen.assess(X, y).plot().axes)
