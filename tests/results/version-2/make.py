"""Write files of format version 2, and what their release made of them.

Run it from the repository's root, and only to add files: those that are here must keep opening.
"""

import json
from pathlib import Path

import enet_path
from tests.results.cases import CASES, TABLE

HERE = Path(__file__).parent
ROWS = TABLE[:4].round(2)


def fit(call, case, **more):
    y, options = CASES[case]
    return call(TABLE, y, n_alphas=3, alpha_min_ratio=0.1, **options, **more)


survival = fit(enet_path.cross_validate, "strata", folds=3, relax=True)
results = {
    "classes-path": fit(enet_path.fit_path, "classes apart", impute=True),
    "responses-model": fit(enet_path.fit_path, "grouped responses").at(0.2),
    "tweedie-path": fit(enet_path.fit_path, "tweedie", penalty_factor={"ward": 0}),
    "cox-cv": survival,
    "cox-model": survival.select(),
}
for name, result in results.items():
    result.save(HERE / f"{name}.npz")
expected = {
    "rows": ROWS.to_dict("list"),
    "predictions": {name: result.predict(ROWS).tolist() for name, result in results.items()},
    "survival": survival.select().survival(ROWS, [5, 20], strata="south").tolist(),
}
(HERE / "expected.json").write_text(json.dumps(expected) + "\n")
