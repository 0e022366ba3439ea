#!/usr/bin/env bats
# The files that each release wrote, in tests/released, must open whole for ever.

load helpers

@test "released models give the results that they gave" {
  for release in "$ROOT"/tests/released/*/; do
    for model in "$release"model-*; do
      name=$(basename "${model%.*}")
      stela solve "$release/data.npz" --model "$model" -o "result-${name#model-}.npy" --quiet
    done
    py 'import glob, os
paths = glob.glob(sys.argv[1] + "/result-*.npy")
assert paths
for path in paths:
    then = np.load(path)
    np.testing.assert_allclose(np.load(os.path.basename(path)), then, rtol=0,
                               atol=1e-9 * abs(then).max(), err_msg=path)' "$release"
  done
}

@test "released bundles get the scores that they got" {
  for release in "$ROOT"/tests/released/*/; do
    (cd "$release" && stela eval bundle-* --format csv) >now.csv
    py 'import csv
then, now = (list(csv.DictReader(open(path))) for path in sys.argv[1:])
assert len(then) == len(now) > 0
for old, new in zip(then, now):
    for name, value in old.items():
        assert value == new[name] or np.isclose(float(value), float(new[name]), rtol=1e-9), name' \
      "$release/eval.csv" now.csv
  done
}

@test "released shards join" {
  for release in "$ROOT"/tests/released/*/; do
    stela convert "$release"shard-*.npz -o joined.npz
    py 'joined, parts = np.load("joined.npz"), [np.load(path) for path in sys.argv[1:]]
for name in "b", "x", "x_hat":
    assert np.array_equal(joined[name], np.hstack([part[name] for part in parts]))' "$release"shard-*.npz
  done
}
