"""scikit-learn on problem.npz, as its users would call it: regression.py JOB."""

import sys
from collections.abc import Callable

import driver
import numpy as np
from sklearn.linear_model import Lasso, LassoCV, lasso_path
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

LAMBDAS = np.geomspace(1, 0.01, 200)


def path(a: np.ndarray, b: np.ndarray) -> object:
    gram = a.T @ a
    return [lasso_path(a, y, alphas=LAMBDAS / len(a), precompute=gram)[1] for y in b.T]


JOBS: dict[str, Callable[[np.ndarray, np.ndarray], object]] = {
    "path": path,
    "intercept": lambda a, b: make_pipeline(StandardScaler(), Lasso(0.1 / len(a) ** 0.5)).fit(a, b),
    "cv": lambda a, b: [make_pipeline(StandardScaler(), LassoCV(cv=10)).fit(a, y) for y in b.T],
}

if __name__ == "__main__":
    driver.report(lambda: np.load("problem.npz"), lambda data: JOBS[sys.argv[1]](data["A"], data["b"]))
