"""The peers on large operators: large.py PROBLEM SIZE LAMBDA [ITERATIONS]."""

import sys

import driver
import numpy as np
import operators
import scipy.sparse


def lasso(_: None) -> None:
    from sklearn.linear_model import Lasso

    a, b = scipy.sparse.load_npz("A.npz"), np.load("b.npy")
    # Its tolerance is on the gap over ‖b‖², and stela's on the gap over half of that.
    model = Lasso(penalty / len(b), fit_intercept=False, tol=5e-7, max_iter=10**5).fit(a, b)
    np.save("peer.npy", model.coef_)


name, size, penalty = sys.argv[1], int(sys.argv[2]), float(sys.argv[3])
if name == "sparse_matrix":
    driver.report(lambda: None, lasso)
else:
    part, forward, adjoint, b, _ = getattr(operators, name)(size)
    lipschitz = 1 if name == "partial_dct" else abs(np.fft.rfft(part, 4096)).max() ** 2
    fista = lambda count: lambda _: operators.fista(forward, adjoint, b, penalty, lipschitz, count)
    driver.report(lambda: None, fista(int(sys.argv[4])), fista(2))
