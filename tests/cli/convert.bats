#!/usr/bin/env bats

load helpers

@test "convert transposes without conjugating" {
  [[ $(echo '1+2i,3' | stela convert --transpose --to csv) == $'1.0+2.0j\n3.0+0.0j' ]]
}

@test "convert assembles a bundle, adds to it and extracts from it" {
  printf '1,2,3\n4,5,6\n' >A.csv
  printf '7,8\n' >b.csv
  printf '0.5,0,1\n' >x.csv
  stela convert b=b.csv A=A.csv -o data.mat
  stela convert data.mat x=x.csv -o data.npz
  py 'bundle = np.load("data.npz")
assert bundle["A"].tolist() == [[1, 2, 3], [4, 5, 6]]
assert bundle["b"].tolist() == [[7], [8]] and bundle["x"].tolist() == [[0.5], [0], [1]]'
  [[ $(stela convert data.npz:b --to txt) == $'7.0\n8.0' ]]
}

@test "convert checks that signals fit the dictionary" {
  printf '1,2,3\n4,5,6\n' >A.csv
  printf '1,2\n3,4\n5,6\n' >b.csv
  fails 1 "add --signals-in-rows" stela convert A=A.csv b=b.csv -o data.npz
  stela convert A=A.csv b=b.csv --signals-in-rows -o data.npz
  [[ $(stela convert data.npz:b --to csv) == $'1.0,3.0,5.0\n2.0,4.0,6.0' ]]
  fails 2 "must be .npz or .mat" stela convert A=A.csv -o data.npy
  fails 2 "given twice" stela convert A=A.csv A=b.csv -o data.npz
}

@test "a path that exists as typed wins over NAME=FILE and FILE:NAME" {
  echo 1 >snr=20.csv
  echo 2 >run
  echo 3 >run:2
  [[ $(stela convert snr=20.csv --to csv) == 1.0 && $(stela convert run:2 --to csv) == 3.0 ]]
}

@test "convert says what the output cannot hold" {
  py 'np.savez("data.npz", b=np.ones((2, 2)), cube=np.ones((2, 2, 2, 2, 2)))'
  fails 0 "left out cube (2×2×2×2×2 float64)" stela convert data.npz -o data.mat
}

@test "joined shards equal the unsharded result, in any order" {
  small_problem
  solve=(stela solve data.npz --method omp --nonzeros 3)
  "${solve[@]}" -o whole.npz
  for shard in 0 1 2; do "${solve[@]}" --shard "$shard/3" -o "part$shard.npz"; done
  stela convert part2.npz part0.npz part1.npz -o joined.npz
  stela convert part?.npz -o joined.npy
  py 'whole, joined = np.load("whole.npz"), np.load("joined.npz")
assert set(whole) == set(joined) and json.loads(whole["meta.json"]) == json.loads(joined["meta.json"])
for name in "A", "b", "x", "x_hat":
    np.testing.assert_allclose(joined[name], whole[name], atol=1e-12)
assert np.array_equal(np.load("joined.npy"), joined["x_hat"])'
}

@test "joining refuses a gap, a repeat and a stranger" {
  small_problem
  for shard in 0 1 2; do
    stela solve data.npz --method omp --nonzeros 3 --shard "$shard/3" -o "part$shard.npz"
  done
  stela solve data.npz --method omp --nonzeros 4 --shard 1/3 -o other.npz
  fails 1 "shard 1/3 is missing" stela convert part0.npz part2.npz -o x.npy
  fails 1 "shard 1/3 is missing" stela convert part0.npz -o x.npy
  fails 1 "are both shard 1/3" stela convert part?.npz part1.npz -o x.npy
  fails 1 "differ in nonzeros" stela convert part0.npz other.npz part2.npz -o x.npy
  fails 1 "data.npz is not a result of solve --shard" stela convert part0.npz data.npz -o x.npy
  [[ ! -e x.npy ]]
}

@test "a model goes from JSON to npz and back" {
  stela convert "$ROOT/data/samples/model.json" -o model.npz
  stela convert model.npz --to json | cmp - "$ROOT/data/samples/model.json"
  fails 2 ".json or .npz" stela convert model.npz -o model.csv
}
