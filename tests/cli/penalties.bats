#!/usr/bin/env bats
# Joint sparsity, the constraints and cross-validation, checked by scikit-learn and SciPy.

load helpers

# with_result CODE runs Python with a, b and x from result.npz.
with_result() {
  py "
data = np.load('result.npz')
a, b, x = data['A'], data['b'], data['x_hat']
$1"
}

@test "--joint is MultiTaskLasso, and --ridge is ElasticNet" {
  small_problem
  stela solve data.npz --lambda 0.3 --joint all --tol 1e-12 -o result.npz
  stela solve data.npz --lambda 0.05 --ridge 0.15 --tol 1e-12 -o elastic.npy
  with_result '
from sklearn.linear_model import ElasticNet, MultiTaskLasso
exact = dict(fit_intercept=False, tol=1e-13, max_iter=10000)
assert np.allclose(x, MultiTaskLasso(0.3 / 30, **exact).fit(a, b).coef_.T, atol=1e-6)
assert np.allclose(np.load("elastic.npy"), ElasticNet(0.2 / 30, l1_ratio=0.25, **exact).fit(a, b).coef_.T, atol=1e-6)'
}

@test "bounds alone are SciPy's bounded least squares" {
  py 'np.save("lower.npy", np.r_[-np.inf, np.linspace(-1, 0.2, 24)])'
  stela gen-dict --rows 40 --cols 25 --condition 100 |
    stela gen-data --count 10 --sparsity 1 --snr 20 --seed 1 |
    stela solve --lower lower.npy --upper 0.5 -o result.npz
  with_result '
from scipy.optimize import lsq_linear
for signal, ours in zip(b.T, x.T):
    assert np.allclose(ours, lsq_linear(a, signal, (np.load("lower.npy"), 0.5), "bvls").x, atol=1e-8)'
}

@test "--lambda cv is LassoCV, with or without an intercept" {
  stela gen-dict --rows 43 --cols 25 |
    stela gen-data --count 3 --nonzeros 5 --snr 15 --seed 1 -o data.npz
  stela solve data.npz --lambda cv --tol 1e-10 -o result.npz
  stela solve data.npz --lambda cv --tol 1e-10 --intercept -o offset.npy
  with_result '
from sklearn.linear_model import LassoCV
from sklearn.model_selection import PredefinedSplit
for ours, intercept in (x, False), (np.load("offset.npy")[:-1], True):
    model = LassoCV(cv=PredefinedSplit(np.arange(43) % 10), fit_intercept=intercept, tol=1e-8)
    assert np.allclose(ours.T, [model.fit(a, signal).coef_ for signal in b.T], atol=1e-4)'
}

@test "--simplex is certified on a measured scene, and sums to one" {
  need_shared
  stela solve --dict "$SHARED/data/real/spectral_library_samson.mat:A" \
    "$SHARED/data/real/samson_1.mat:V" --simplex -o result.npz
  with_result '
pull = a.T @ (b - a @ x)
assert x.min() >= 0 and abs(x.sum(0) - 1).max() < 1e-12
assert (pull.max(0) - (pull * x).sum(0) <= 0.5e-6 * (b**2).sum(0)).all()'
}

@test "constraints that cannot be met, or make no sense together, are refused" {
  small_problem
  fails 2 "Σx between 0 and 0.6" stela solve data.npz --simplex --upper 0.01 -o x.npy
  fails 2 "would change nothing" stela solve data.npz --simplex --lambda 1 -o x.npy
  fails 2 "for each signal alone" stela solve data.npz --lower 0 --joint 2 -o x.npy
  [ ! -e x.npy ]
}
