"""scikit-learn's solvers. Its alpha is λ/M, and its tolerance the duality gap over ‖b‖²."""

import warnings
from argparse import Namespace

import driver
import numpy as np
from sklearn import config_context
from sklearn.linear_model import LassoCV, LassoLars, lasso_path
from sklearn.model_selection import KFold

TOLERANCE = 0.5e-6  # stela's 1e-6 of ½‖b‖²


def lasso(a: np.ndarray, options: Namespace) -> driver.Solve:
    a = np.asfortranarray(a, np.float64)  # float32 cannot certify such a gap
    # The Gram matrix pays only if many signals share it.
    many = np.load(options.measurements, mmap_mode="r").size > 4 * len(a)
    gram = a.T @ a if many else False

    def solve(b: np.ndarray) -> np.ndarray:
        b = b.astype(np.float64)
        x = np.empty((len(b), a.shape[1]))
        # What Lasso.fit runs for each signal, without its checks and copies.
        with config_context(skip_parameter_validation=True):
            for at, (signal, correlation) in enumerate(zip(b, b @ a)):
                penalty = options.penalty or options.lambda_ratio * np.abs(correlation).max()
                x[at] = lasso_path(a, signal, alphas=[penalty / len(a)], precompute=gram,
                                   Xy=correlation if many else None, tol=TOLERANCE, copy_X=False,
                                   max_iter=100_000, check_input=False)[1][:, 0]
        return x

    return solve


def lars(a: np.ndarray, options: Namespace) -> driver.Solve:
    model = LassoLars(alpha=options.penalty / len(a), fit_intercept=False, positive=True,
                      precompute=a.T @ a, fit_path=False)
    return lambda b: model.fit(a, b.T).coef_.reshape(len(b), -1)


def omp(a: np.ndarray, options: Namespace) -> driver.Solve:
    from sklearn.decomposition import sparse_encode  # the other methods need not load it

    gram = a.T @ a
    return lambda b: sparse_encode(b, a.T, gram=gram, algorithm="omp",
                                   n_nonzero_coefs=options.nonzeros)


def cv(a: np.ndarray, _: Namespace) -> driver.Solve:
    """Ten shuffled folds as in stela, on a grid of 30 λ rather than the default 100."""

    def fit(signal: np.ndarray) -> np.ndarray:
        alphas = np.abs(signal @ a).max() / len(a) * np.logspace(0, -3, 30)
        folds = KFold(10, shuffle=True, random_state=0)
        return LassoCV(alphas=alphas, cv=folds, fit_intercept=False).fit(a, signal).coef_

    return lambda b: np.array([fit(signal) for signal in b])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    methods = {"lasso": lasso, "lars": lars, "omp": omp, "cv": cv}
    driver.main(lambda a, options: methods[options.method](a, options))
