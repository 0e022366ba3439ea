#!/usr/bin/env bats

load helpers

@test "every score matches NumPy, for real and complex data" {
  for field in --quiet --complex; do
    stela gen-dict --rows 20 --cols 40 $field |
      stela gen-data --count 500 --sparsity 0.08 --snr 25 --seed 1 |
      stela solve --lambda 0.03 -o result$field.npz
    stela eval result$field.npz --oracle --success -18 -o scores$field.json
  done
  py "
for field in '--quiet', '--complex':
    a, b, x, x_hat = (np.load(f'result{field}.npz')[name] for name in ('A', 'b', 'x', 'x_hat'))
    energy = lambda v: (abs(v)**2).sum(0)
    db = lambda error: 10 * np.log10(energy(error).sum() / energy(x).sum())
    some = x.any(0)
    levels = 10 * np.log10(energy(x_hat - x)[some] / energy(x)[some])
    oracle = np.stack([np.linalg.pinv(a * (t != 0)) @ m for t, m in zip(x.T, b.T)], 1)
    found, present = (abs(v) > 0.01 * abs(x).max(0) for v in (x_hat, x))
    expected = dict(
        count=500, zero_signals=(~some).sum(), nmse_db=db(x_hat - x), oracle_nmse_db=db(oracle - x),
        nmse_db_mean=levels.mean(), nmse_db_median=np.median(levels), nmse_db_worst=levels.max(),
        success_rate=(levels < -18).mean(), residual=np.linalg.norm(a @ x_hat - b) / np.linalg.norm(b),
        objective=(energy(a @ x_hat - b) / 2 + 0.03 * abs(x_hat).sum(0)).mean(),
        precision=(found & present).sum() / found.sum(), recall=(found & present).sum() / present.sum(),
        snr=25, sparsity=0.08, seed=1, dict_rows=20, dict_cols=40)
    scores = json.load(open(f'scores{field}.json'))
    assert scores['zero_signals'] > 0
    for name, value in expected.items():
        assert np.isclose(scores[name], value, rtol=1e-9), (name, scores[name], value)
    picks = np.random.default_rng(0).integers(500, size=(1000, 500))
    resampled = 10 * np.log10(energy(x_hat - x)[picks].sum(1) / energy(x)[picks].sum(1))
    assert np.isclose(scores['nmse_db_stderr'], resampled.std(), rtol=0.15)"
}

@test "another program's estimate is scored like ours" {
  small_problem
  stela solve data.npz --lambda 0.02 -o ours.npz
  py "
result = np.load('ours.npz')
np.save('theirs.npy', result['x_hat'])
for name in 'x_hat', 'x', 'b':
    np.savetxt(name + '.txt', result[name].T)"
  for name in nmse_db residual recall snr seed; do
    [[ $(score $name theirs.npy --truth data.npz) == "$(score $name ours.npz)" ]]
  done
  in_rows=(x_hat.txt --signals-in-rows)
  [[ $(score nmse_db_median "${in_rows[@]}" --truth x.txt) == "$(score nmse_db_median ours.npz)" ]]
  [[ $(score residual "${in_rows[@]}" --dict A.npy --measurements b.txt) == "$(score residual ours.npz)" ]]
}

@test "the columns are fixed, infinity is a string, and labels stay text" {
  small_problem
  stela gen-data A.npy --count 4 --nonzeros 3 --seed 1 -o clean.npz
  stela solve clean.npz --method omp --nonzeros 3 --label 'a,"b"' -o result.npz
  stela eval result.npz clean.npz:x --truth clean.npz -o table.csv
  stela eval clean.npz:x --truth clean.npz:x -o exact.json
  stela eval result.npz -o result.json
  py "
import csv
rows = list(csv.DictReader(open('table.csv')))
exact, result = json.load(open('exact.json')), json.load(open('result.json'))
assert list(exact) == list(result) == list(rows[0])
assert [row['label'] for row in rows] == ['a,\"b\"', '']
assert (exact['nmse_db'], exact['residual'], result['snr'], result['sparsity']) == ('-inf', None, 'inf', 0.05)"
}

@test "a support threshold is absolute, or with % relative" {
  printf '10\n1\n0\n' >x.txt
  printf '10\n0\n3\n' >estimate.txt
  support() { score "$1" estimate.txt --truth x.txt --support-threshold "$2"; }
  [[ $(support recall 0.5) == 0.5 && $(support recall 2) == 1 ]]
  [[ $(support precision 20%) == 0.5 && $(support precision 40%) == 1 ]]
}

@test "each row of a trace is the result of stopping there" {
  small_problem
  fista=(stela solve data.npz --method fista --lambda 0.05)
  "${fista[@]}" --iterations 7 --trace | stela eval --trace --format json >trace.json
  for steps in 1 4 7; do "${fista[@]}" --iterations $steps | stela eval --format json; done >stops.json
  py "
trace, stops = ([json.loads(line) for line in open(name)] for name in ('trace.json', 'stops.json'))
assert [row['layer'] for row in trace] == [1, 2, 3, 4, 5, 6, 7]
for column in 'nmse_db', 'residual', 'objective':
    assert np.allclose([row[column] for row in trace[::3]], [row[column] for row in stops])"
}

@test "testing on a model's training signals is pointed out" {
  small_problem
  echo '{"format": "stela-model", "version": 1, "method": "lstela", "layers": 1,
         "parameters": {"c1": 0.1, "c2": [0.1]}, "training": {"data_seed": 8}}' >model.json
  for seed in 8 9; do
    stela gen-data A.npy --count 5 --snr 10 --seed $seed | stela solve --model model.json -o $seed.npz
  done
  fails 0 "share seed 8 with the model's training data" stela eval 8.npz
  [[ -z $(stela eval 9.npz 2>&1 >/dev/null) && $(score train_data_seed 9.npz) == 8 ]]
}

@test "what cannot be scored is refused" {
  small_problem
  stela solve data.npz --lambda 0.1 -o result.npz
  fails 1 "no estimate x_hat" stela eval data.npz
  fails 1 "stela solve --trace" stela eval result.npz --trace
  fails 1 "is 30×40 but" stela eval result.npz --truth data.npz:b
  fails 2 "give --truth" stela eval result.npz:x_hat
  fails 2 "--oracle needs" stela eval result.npz:x_hat --truth data.npz:x --oracle
  fails 1 "missing.npz" stela eval result.npz missing.npz -o table.csv
  [[ ! -e table.csv ]]
}
