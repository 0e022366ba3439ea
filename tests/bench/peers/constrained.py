"""The peers of joint sparsity and of the constraints: METHOD PROBLEM.npz RESULT.npy NUMBER..."""

import sys
import warnings
from collections.abc import Callable

import driver
import numpy as np
from scipy.optimize import lsq_linear
from sklearn.linear_model import ElasticNet, LassoCV, MultiTaskLasso
from sklearn.model_selection import PredefinedSplit

TOLERANCE = 0.5e-6  # stela's 1e-6 of ½‖b‖²
SETTINGS = {"fit_intercept": False, "tol": TOLERANCE, "max_iter": 100_000}


def joint(a: np.ndarray, b: np.ndarray, penalty: float, width: float) -> np.ndarray:
    model = MultiTaskLasso(alpha=penalty / len(a), **SETTINGS)
    return np.hstack([model.fit(a, part).coef_.T for part in np.hsplit(b, b.shape[1] // int(width))])


def elastic(a: np.ndarray, b: np.ndarray, penalty: float, ridge: float) -> np.ndarray:
    model = ElasticNet(alpha=(penalty + ridge) / len(a), l1_ratio=penalty / (penalty + ridge),
                       precompute=a.T @ a, **SETTINGS)
    return model.fit(a, b).coef_.reshape(b.shape[1], -1).T


def bounded(a: np.ndarray, b: np.ndarray, lower: float, upper: float) -> np.ndarray:
    return np.array([lsq_linear(a, signal, (lower, upper), "bvls").x for signal in b.T]).T


def cv(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    model = LassoCV(cv=PredefinedSplit(np.arange(len(a)) % 10), fit_intercept=False)
    return np.array([model.fit(a, signal).coef_ for signal in b.T]).T


def main(method: str, problem: str, result: str, *numbers: str) -> None:
    methods: dict[str, Callable[..., np.ndarray]] = {
        "joint": joint, "elastic": elastic, "bounded": bounded, "cv": cv}

    def load() -> tuple[np.ndarray, np.ndarray]:
        with np.load(problem) as data:
            return np.asfortranarray(data["A"]), data["b"]

    def work(data: tuple[np.ndarray, np.ndarray]) -> None:
        np.save(result, methods[method](*data, *map(float, numbers)))

    driver.report(load, work)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    main(*sys.argv[1:])
