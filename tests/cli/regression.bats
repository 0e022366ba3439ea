#!/usr/bin/env bats
# solve on regression problems: the intercept, the standardised penalty, probabilities, named tables.

load helpers

# X.npy has columns in mixed units, far from zero, and a constant one; y.npy has 6 signals.
offset_problem() {
  py "
rng = np.random.default_rng(0)
X = (rng.standard_normal((60, 12)) + 5) * np.geomspace(0.1, 10, 12)
X[:, 4] = 0.3
x = np.zeros((12, 6))
x[[1, 7, 10]] = rng.choice([-1, 1], (3, 6)) / X.std(0)[[1, 7, 10], None]
offsets = np.arange(100.0, 106)
y = X @ x + offsets + 0.01 * rng.standard_normal((60, 6))
np.save('X.npy', X), np.save('y.npy', y), np.savez('data.npz', A=X, b=y, x=x), np.save('offsets.npy', offsets)"
}

@test "every solver finds the intercept: the last row of a plain result, an array in a bundle" {
  offset_problem
  solve() { stela solve data.npz --intercept --quiet "${@:2}" -o "x-$1.npy"; }
  solve auto
  solve omp --method omp --nonzeros 3
  solve cv --lambda cv --standardize
  solve oracle --lambda oracle --standardize
  for method in lasso ista fista stela n-stela; do
    solve $method --method $method --lambda 0.05 --standardize --tol 1e-9
  done
  stela solve data.npz --intercept -o result.npz
  py "
import glob
x, offsets, result = np.load('data.npz')['x'], np.load('offsets.npy'), np.load('result.npz')
for name in glob.glob('x-*.npy'):
    found = np.load(name)
    assert found.shape == (13, 6) and not found[4].any(), name
    assert abs((found[:-1] - x) * np.load('X.npy').std(0)[:, None]).max() < 0.02, name
    assert np.allclose(found[-1], offsets, atol=0.2), name
assert (np.vstack([result['x_hat'], result['intercept']]) == np.load('x-auto.npy')).all()"
}

@test "an intercept takes one degree of freedom" {
  printf '1\n3\n' >t.txt
  printf '5\n9\n' >y.txt
  py "
rng = np.random.default_rng(1)
A = rng.standard_normal((6, 1))
np.savez('few.npz', A=A, b=50 * A + 9 + rng.standard_normal((6, 1500)))"
  stela solve --dict t.txt y.txt --intercept --quiet -o line.npy
  stela solve few.npz --intercept --quiet --report report.csv -o x.npy
  py "
assert np.allclose(np.load('line.npy').ravel(), [2, 3])
variance = np.mean(np.genfromtxt('report.csv', delimiter=',', names=True)['noise'] ** 2)
assert 0.9 < variance < 1.3, variance"
  echo 1 >one.txt
  fails 1 "two measurements" stela solve --dict one.txt one.txt --intercept -o x.npy
}

@test "a large sparse matrix and complex data are centred as a dense one is" {
  py "
from scipy import sparse
rng = np.random.default_rng(2)
A = sparse.random(300, 7000, 0.04, 'csc', random_state=rng)
x = (rng.random((7000, 2)) < 0.001) * (1 + 2j)
sparse.save_npz('sparse.npz', A, False), np.save('dense.npy', A.toarray()), np.save('b.npy', A @ x + [3 - 1j, 7j])
np.save('real.npy', np.load('b.npy').real)"
  for A in sparse.npz dense.npy; do
    stela solve --dict $A b.npy --intercept --lambda 1 --tol 1e-11 -o "lasso-$A.npy"
    stela solve --dict $A real.npy --intercept --standardize --lambda 10 --tol 1e-11 -o "even-$A.npy"
    stela solve --dict $A b.npy --intercept --method omp --nonzeros 5 -o "omp-$A.npy"
  done
  py "
for method in 'lasso', 'even', 'omp':
    assert np.allclose(np.load(method + '-sparse.npz.npy'), np.load(method + '-dense.npy.npy'), atol=1e-4), method
assert np.allclose(np.load('lasso-sparse.npz.npy')[-1], [3 - 1j, 7j], atol=0.1)"
}

@test "a long trace is recovered from above its baseline" {
  py "
rng = np.random.default_rng(4)
kernel = np.r_[np.zeros(19), np.exp(-np.arange(20) / 4)]
x = (rng.random(3000) < 0.02) * (1 + rng.random(3000))
np.save('kernel.npy', kernel), np.save('x.npy', x)
np.save('b.npy', np.convolve(x, kernel, 'same') + 50 + 0.05 * rng.standard_normal(3000))"
  stela gen-dict --kind convolution --kernel kernel.npy --shape 3000 -o A.npz
  stela solve --dict A.npz b.npy --intercept --nonneg --quiet -o found.npy
  below "$(score nmse_db found.npy --truth x.npy --quiet)" -25
  py "assert abs(np.load('found.npy')[-1] - 50) < 0.01"
}

@test "eval, traces, paths and shards keep the intercept and the whole penalty" {
  offset_problem
  py "np.save('w.npy', np.linspace(0, 2, 12))"
  options=(data.npz --intercept --standardize --weights w.npy --ridge 3 --joint 2 --method fista)
  stela solve "${options[@]}" --lambda 2 --trace -o whole.npz
  stela solve "${options[@]}" --lambda 2 -o plain.npy
  stela solve "${options[@]}" --lambda 9,2 --init plain.npy | stela eval --format json | tail -1 >path.json
  for i in 0 1; do stela solve "${options[@]}" --lambda 2 --shard $i/2 -o part$i.npz; done
  stela convert part0.npz part1.npz -o joined.npz
  stela eval whole.npz --oracle -o whole.json
  stela eval whole.npz --trace --format json | tail -1 >trace.json
  stela eval plain.npy --truth data.npz --quiet -o plain.json
  py "
result, joined = np.load('whole.npz'), np.load('joined.npz')
A, b, x, c = (result[name] for name in ('A', 'b', 'x_hat', 'intercept'))
assert np.allclose(joined['x_hat'], x) and np.allclose(joined['intercept'], c)
assert np.load('part0.npz')['x_hat'].shape == (12, 2)
even = x * A.std(0)[:, None]
rows = np.linalg.norm(even.reshape(12, 3, 2), axis=2)
objective = (((A @ x + c - b)**2).sum() / 2 + 2 * (np.load('w.npy') @ rows).sum() + 1.5 * (even**2).sum()) / 3
scores = {name: json.load(open(name + '.json')) for name in ('whole', 'trace', 'path', 'plain')}
for name, row in scores.items():
    assert np.isclose(row['residual'], np.linalg.norm(A @ x + c - b) / np.linalg.norm(b), rtol=1e-2), name
    assert name == 'plain' or np.isclose(row['objective'], objective, rtol=1e-4), name
assert scores['whole']['oracle_nmse_db'] < -45"
}

@test "--prune is least squares on the entries that --probability favours" {
  small_problem
  stela solve data.npz --probability p.npy --prune 0.5 --report report.csv -o pruned.npz
  for i in 0 1; do stela solve data.npz --probability p$i.csv --shard $i/2 -o part$i.npz; done
  stela convert part0.npz part1.npz -o joined.npz
  py "
result, p = np.load('pruned.npz'), np.load('p.npy')
A, b, x = result['A'], result['b'], result['x']
assert p.shape == x.shape and 0 <= p.min() and p.max() <= 1
assert (result['probability'] == p).all() and np.allclose(np.load('joined.npz')['probability'], p, atol=1e-4)
for found, kept, measured in zip(result['x_hat'].T, (p >= 0.5).T, b.T):
    assert not found[~kept].any() and np.allclose(found[kept], np.linalg.lstsq(A[:, kept], measured, rcond=None)[0])
assert ((p >= 0.5) == (x != 0)).mean() > 0.99
noise = np.genfromtxt('report.csv', delimiter=',', names=True)['noise']
assert abs(np.median(noise / (b - A @ x).std(0)) - 1) < 0.15"
  stela solve data.npz --prune 0.01 --nonneg --quiet --allow-unconverged -o positive.npy
  py "x = np.load('positive.npy'); assert x.min() == 0 and x.max() > 1"
  fails 2 "lasso would ignore --prune" stela solve data.npz --lambda 1 --prune 0.5
  fails 2 "same place" stela solve data.npz --probability x.npy -o x.npy
}

@test "--target takes a column of a table, and the result names each coefficient" {
  py "
rng = np.random.default_rng(3)
X = rng.standard_normal((30, 3))
y = X @ [2, 0, -1] + 10
rows = [f'town{i},{a},{t},{b},{c}' for i, ((a, b, c), t) in enumerate(zip(X, y))]
open('table.csv', 'w').write('\n'.join(['town,age,price,rooms,=tax', *rows]) + '\n')"
  fails 0 "left out the column 'town'" stela solve --dict table.csv --target price --intercept --lambda 1e-9 -o x.csv
  stela solve --target price --intercept --lambda 1e-9 --quiet <table.csv | cmp - x.csv
  py "
import csv
found = {row[0].lstrip('\''): float(row[1]) for row in list(csv.reader(open('x.csv')))[-4:]}
assert list(found) == ['age', 'rooms', '=tax', 'intercept'] and np.allclose(list(found.values()), [2, 0, -1, 10], atol=1e-3)"
  below "$(score residual x.csv --dict table.csv --target price --quiet)" 1e-3
  fails 1 "rooms" stela solve --dict table.csv --target Price
  fails 2 "one table" stela solve x.csv --dict table.csv --target price
}
