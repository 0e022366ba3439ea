#!/usr/bin/env bats

load helpers

@test "info gives a dictionary's coherence and condition as NumPy does" {
  py 'random = np.random.default_rng(1)
A = random.standard_normal((6, 9)) * np.arange(1, 10)
np.save("real.npy", A); np.save("complex.npy", A + 1j * random.standard_normal((6, 9)))'
  for kind in real complex; do
    stela info "$kind.npy" -o info.json
    py 'A, info = np.load(sys.argv[1]), json.load(open("info.json"))
norms = np.linalg.norm(A, axis=0)
gram = abs((A / norms).conj().T @ (A / norms) - np.eye(9))
assert (info["rows"], info["cols"], info["rank"], info["type"]) == (6, 9, 6, A.dtype.name)
np.testing.assert_allclose([info["coherence"], info["condition"], info["norm_max"]],
                           [gram.max(), np.linalg.cond(A), norms.max()], rtol=1e-8)' "$kind.npy"
  done
}

@test "info describes singular, zero and non-finite matrices" {
  [[ $(printf '1,2\n2,4\n' | stela info --format csv | column condition) == inf ]]
  [[ $(printf '0,0\n0,0\n' | stela info --format csv | column rank) == 0 ]]
  [[ $(printf '1,nan\n2,inf\n' | stela info --format csv | column nonfinite) == 2 ]]
}

@test "info gives a row for each array of a bundle, with its provenance" {
  small_problem
  stela info --format csv <data.npz >info.csv
  [[ $(column array <info.csv | sort | xargs) == "A b x" ]]
  [[ $(column gen-data.snr <info.csv | xargs) == "30 30 30" ]]
  [[ $(stela info data.npz:x --format csv | column density) == 0.05 ]]
  stela info data.npz | grep -E '^gen-data.seed +1$'
}

@test "info gives a row for each layer of a model" {
  stela info "$ROOT/data/samples/model.json" --format csv >info.csv
  [[ $(column c2 <info.csv | xargs) == "0.08 0.12" && $(column train_snr <info.csv | xargs) == "inf inf" ]]
}

@test "info refuses a model that its network would refuse" {
  sed 's/0.08, //; s/0.12/0.1, 0.2, 0.3/' "$ROOT/data/samples/model.json" >long.json
  grep -v c1 "$ROOT/data/samples/model.json" >short.json
  fails 1 "long.json" stela info long.json
  fails 1 "c1" stela info short.json
}
