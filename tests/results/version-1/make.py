"""Write files of format version 1, and what their release made of them.

Run it with the package at commit 711e56e first on the path.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import enet_path

HERE = Path(__file__).parent
rng = np.random.default_rng(0)
n = 60
rows = {
    "dose": rng.normal(size=n).round(2).tolist(),
    "sex": rng.choice(["F", "M"], n).tolist(),
    "ward": rng.choice(["1", "2", "10"], n).tolist(),
    "smoker": (rng.random(n) < 0.4).tolist(),
}
X = pd.DataFrame(rows).astype({"ward": pd.CategoricalDtype(["1", "2", "10"], ordered=True)})
signal = X.dose + 2 * (X.sex == "M") - (X.ward == "10") + rng.normal(size=n) - 0.5
rows["size"] = signal.round(2).tolist()
rows["status"] = np.where(signal > 0, "case", "control").tolist()
rows["visits"] = rng.poisson(np.exp(signal / 3)).tolist()
status = pd.Series(pd.Categorical(rows["status"], ["control", "case"], ordered=True), name="status")

short = {"n_alphas": 4, "alpha_min_ratio": 0.02}
results = {
    "size-sweep": enet_path.fit_sweep(
        X,
        pd.Series(rows["size"], name="size"),
        l1_ratios=[1, 0],
        penalty_factor={"ward": 0},
        **short,
    ),
    "status-cv": enet_path.cross_validate(X, status, family="binomial", folds=3, **short),
    "visits-path": enet_path.fit_path(X, rows["visits"], family="poisson", lower=-0.1, **short),
}
expected = {}
for name, result in results.items():
    result.save(HERE / f"{name}.npz")
    paths = getattr(result, "paths", [result])
    expected[name] = {
        "feature_names": result.feature_names,
        "points": result.to_frame("pandas").to_dict("list"),
        "predictions": [path.predict(X[:6]).tolist() for path in paths],
        "bic": [path.criterion("bic").tolist() for path in paths],
        "off_grid": paths[0].at(0.05).predict(X[:6]).tolist(),
    }
expected["status-cv"]["classes"] = results["status-cv"].select("min").predict(X, "class").tolist()
(HERE / "expected.json").write_text(json.dumps({"rows": rows, "results": expected}) + "\n")
