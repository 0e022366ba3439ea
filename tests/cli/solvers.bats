#!/usr/bin/env bats
# The solvers as users call them, checked by NumPy and SciPy.

load helpers

# certified BUNDLE LAMBDA [nonneg] recomputes each signal's duality gap from the definition.
certified() {
  py '
data, lam = np.load(sys.argv[1]), float(sys.argv[2])
a, b, x = data["A"] * 1.0, data["b"] * 1.0, data["x_hat"]
half_square = lambda v: (abs(v) ** 2).sum(0) / 2
r = b - a @ x
pull = a.conj().T @ r
if len(sys.argv) > 3:
    assert x.min() >= 0
else:
    pull = abs(pull)
dual = r * lam / np.maximum(lam, pull.max(0))
gap = half_square(r) + lam * abs(x).sum(0) - half_square(b) + half_square(b - dual)
assert (gap <= 1.001e-6 * half_square(b)).all(), gap.max()
assert x.any()
' "$@"
}

@test "every LASSO solver's result passes an independent certificate, real and complex" {
  for kind in gaussian fourier; do
    stela gen-dict --rows 30 --cols 60 --kind "$kind" |
      stela gen-data --count 10 --snr 20 --seed 1 -o data.npz
    for method in lasso ista fista stela n-stela; do
      stela solve data.npz --method "$method" --lambda 0.05 -o result.npz
      certified result.npz 0.05
    done
  done
}

@test "a real dictionary with complex measurements keeps the imaginary part" {
  py '
np.save("A.npy", np.eye(2))
np.save("b.npy", np.array([0, 3 + 4j]))'
  stela solve --dict A.npy b.npy --lambda 1 -o x.npy
  py 'assert np.allclose(np.load("x.npy"), [0, 2.4 + 3.2j], atol=1e-12)'
  fails 2 "no meaning for complex data" stela solve --dict A.npy b.npy --nonneg -o y.npy
}

@test "--nonneg --lambda 0 is SciPy's non-negative least squares" {
  stela gen-dict --rows 40 --cols 25 --condition 100 |
    stela gen-data --count 10 --sparsity 0.5 --snr 20 --seed 1 |
    stela solve --nonneg --lambda 0 -o result.npz
  py '
from scipy.optimize import nnls
data = np.load("result.npz")
for b, x in zip(data["b"].T, data["x_hat"].T):
    assert np.allclose(x, nnls(data["A"], b)[0], atol=1e-8)'
}

@test "lasso is certified on a measured scene with near-parallel columns" {
  need_shared
  stela solve --dict "$SHARED/data/real/spectral_library_samson.mat:A" \
    "$SHARED/data/real/samson_1.mat:V" --nonneg --lambda 0.01 -o result.npz
  certified result.npz 0.01 nonneg
}

@test "lasso is certified on an integer matrix of low rank" {
  need_shared
  file=$SHARED/data/real/mmvnn.npz
  stela solve --dict "$file:A" "$file:B" --lambda 0.1 -o result.npz
  certified result.npz 0.1
}
