"""What the cross-validated estimators share: folds, the grid and the choice."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from sklearn import get_config
from sklearn.utils import check_scalar
from sklearn.utils.metadata_routing import MetadataRouter, MethodMapping, process_routing

import enet_path
from enet_path.estimators.base import PenalizedModel, without_data
from enet_path.inputs import options as check


class CrossValidatedModel(PenalizedModel):
    """A linear model at the penalty that cross-validation chooses."""

    _least_rows = 2
    # Under metadata routing, groups that are meant for another's splitter pass us by.
    __metadata_request__fit: ClassVar = {"groups": False}
    alphas: Any
    eps: float | None
    cv: Any
    rule: str
    relax: bool

    def get_metadata_routing(self) -> MetadataRouter:
        """Return what `fit` takes for itself, and what it passes on to its splitter."""
        router = MetadataRouter(owner=self).add_self_request(self)
        if hasattr(self.cv, "get_metadata_routing"):
            to_split = MethodMapping().add(caller="fit", callee="split")
            router.add(splitter=self.cv, method_mapping=to_split)
        return router

    def _folds(
        self, X: Any, y: Any, vectors: dict[str, Any], metadata: dict[str, Any]
    ) -> dict[str, Any]:
        """Return the engine's `folds` and `groups`, with any metadata routed to the splitter."""
        given = {name: value for name, value in vectors.items() if value is not None}
        if get_config()["enable_metadata_routing"] and hasattr(self.cv, "get_metadata_routing"):
            routed = process_routing(self, "fit", **given, **metadata).splitter.split
            # Groups that the splitter did not ask for must still stay whole.
            groups = None if "groups" in routed else vectors["groups"]
            return {"folds": self.cv.split(X, y, **routed), "groups": groups}
        if metadata:
            raise TypeError(
                f"fit() has no argument {min(metadata)!r}; passing one to a splitter is only "
                "supported if enable_metadata_routing=True and cv is that splitter"
            )
        if hasattr(self.cv, "split") and not isinstance(self.cv, str):
            grouping = {"groups": given["groups"]} if "groups" in given else {}
            return {"folds": self.cv.split(X, y, **grouping)}
        return {"folds": self._default_folds(y) if self.cv is None else self.cv}

    def _default_folds(self, y: np.ndarray) -> int:
        return 5

    def _cross_validate(self, X: Any, y: Any, **options: Any) -> np.ndarray:
        """Fit and choose; return the losses, with shape (ratios, alphas, folds)."""
        if self.rule not in ("min", "1se"):
            raise ValueError(f"rule must be 'min' or '1se', not {self.rule!r}")
        asked = np.ravel(np.array(self.l1_ratio, dtype=object)).tolist()
        distinct = list(dict.fromkeys(asked))
        grid, copies = read_grid(self.alphas, self.eps)
        options = self._options() | grid | options
        options.update(l1_ratio=distinct, relax=self.relax)
        self.result_ = without_data(enet_path.cross_validate(X, y, **options))
        study = self.result_.study
        chosen, point = self._choose()
        self.path_ = self.result_.paths[chosen]
        self.alpha_ = self.path_.alphas[point]
        self.gamma_ = study.curves[chosen].gamma(point)
        self._adopt(self.path_, point)

        # A row for each ratio as it was given, even twice; a word may stand for several.
        has_words = any(isinstance(ratio, str) for ratio in asked)
        rows = range(len(study.paths)) if has_words else list(map(distinct.index, asked))
        alphas = _stack([study.paths[row].alphas for row in rows]).repeat(copies, axis=1)
        self.alphas_ = alphas if "n_alphas" in grid and len(alphas) > 1 else alphas[0]
        return _stack([study.curves[row].fold_losses.T for row in rows]).repeat(copies, axis=1)

    def _relax(self) -> None:
        """Replace the penalised coefficients with the relaxed ones, if those were chosen."""
        if self.gamma_ < 1:
            self._take(self.result_.select(self.rule))

    def _choose(self) -> tuple[int, int]:
        return self.result_.study.choice(self.rule)


def read_grid(alphas: Any, eps: float | None) -> tuple[dict[str, Any], int]:
    """Return the engine's options for a grid, and how many times each of its points stands."""
    if np.ndim(alphas):
        for place, alpha in enumerate(alphas):
            check_scalar(alpha, f"alphas[{place}]", Real, min_val=0.0)
        return {"alphas": alphas}, 1
    count = check.count(alphas, "alphas", 1, check.MAX_ALPHAS)
    if eps == 1:  # The grid never leaves its first point.
        return {"n_alphas": 1}, count
    least = None if eps is None else check.number(eps, "eps", 1, ends=False)
    return {"n_alphas": count, "alpha_min_ratio": least}, 1


def _stack(arrays: list[np.ndarray]) -> np.ndarray:
    """Stack one array for each ratio. Where a grid is shorter than the others, NaN follows."""
    stacked = np.full((len(arrays), *max(array.shape for array in arrays)), np.nan)
    for row, array in zip(stacked, arrays, strict=True):
        row[: len(array)] = array
    return stacked
