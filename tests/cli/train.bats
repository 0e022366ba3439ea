#!/usr/bin/env bats
# shellcheck disable=SC2154 # bats sets stderr

load helpers

# Starts `stela train ARGUMENT... -o out.json` and kills it once its checkpoint holds some training.
train_and_kill() {
  stela train "$@" -o out.json &
  until [[ -e out.json.ckpt ]]; do sleep 0.02; done
  cp out.json.ckpt first.ckpt
  while cmp -s out.json.ckpt first.ckpt; do sleep 0.02; done
  kill -9 $!
  wait $! || true
}

@test "a model trained on a piped bundle beats N-STELA at its best lambda" {
  stela gen-dict --rows 30 --cols 50 -o A.npy
  stela gen-data A.npy --count 2000 --sparsity 0.2 --snr 30 --seed 1 | stela train --steps 100 >model.json
  stela gen-data A.npy --count 500 --sparsity 0.2 --snr 30 --seed 2 -o test.npz
  below "$(stela solve test.npz --model model.json | score nmse_db)" \
    "$(stela solve test.npz --method n-stela --iterations 16 --lambda oracle | score nmse_db)"
  py 'training = json.load(open("model.json"))["training"]
assert (training["data_seed"], training["snr"], training["steps"]) == (1, 30, 100), training'
}

@test "models and estimates are the same bytes for 1, 2 and 7 threads" {
  small_problem
  for method in lstela lista-ss; do
    for threads in 1 2 7; do
      stela train A.npy --method $method --layers 3 --snr 20 --steps 30 --threads $threads -o $threads.npz
      stela solve data.npz --model 1.npz --threads $threads -o $threads.npy
      cmp 1.npz $threads.npz
      cmp 1.npy $threads.npy
    done
  done
}

@test "kill -9 leaves a checkpoint that is a model, and --resume ends as an unbroken run" {
  small_problem
  options=(A.npy --recipe paper --layers 6 --steps 4000 --snr 20 --threads 1)
  train_and_kill "${options[@]}"
  [[ ! -e out.json ]]
  stela solve data.npz --model out.json.ckpt -o x.npy
  fails 1 "snr was 20 and is now 21" stela train "${options[@]/#20/21}" --resume -o out.json
  stela train "${options[@]}" --resume -o out.json --log resumed.csv
  [[ ! -e out.json.ckpt ]]
  stela train "${options[@]}" --resume -o whole.json --log whole.csv
  cmp out.json whole.json
  cmp resumed.csv whole.csv
}

@test "the paper recipe anneals tau unless --tau holds it" {
  small_problem
  stela train A.npy --recipe paper --layers 2 --steps 200 --log annealed.csv -o m.json
  stela train A.npy --recipe paper --layers 2 --steps 200 --log held.csv --tau 0.03 -o m.json
  py 'assert abs(float(sys.argv[1]) - 0.1 * np.exp(-2.5e-4 * 199)) < 1e-12' "$(column tau <annealed.csv | tail -1)"
  [[ $(column tau <held.csv | tail -2 | uniq) == 0.03 ]]
}

@test "--support fixes the fractions, and --tied shares the matrices" {
  small_problem
  stela train A.npy --method lista-cpss --layers 3 --steps 20 --support 0.05,0.1 --tied -o m.npz
  py 'assert json.loads(np.load("m.npz")["model.json"])["parameters"]["p"] == [0.05, 0.1, 0.1]'
  py 'names = np.load("m.npz").files; assert "W" in names and "W_1" not in names, names'
}

@test "whitening rescues an ill-conditioned dictionary" {
  stela gen-dict --rows 30 --cols 60 --condition 50 -o A.npy
  stela gen-data A.npy --count 200 --nonzeros 3 --seed 1 -o test.npz
  stela train A.npy --method l-lstela --nonzeros 3 --steps 20 -o plain.json
  stela train A.npy --method l-lstela --nonzeros 3 --steps 20 --whiten -o white.json
  below "$(stela solve -q test.npz --model white.json | score nmse_db_median)" -60
  below -30 "$(stela solve -q test.npz --model plain.json | score nmse_db)"
}

@test "complex data trains where it is supported, and is refused elsewhere" {
  stela gen-dict --rows 20 --cols 40 --complex -o A.npy
  stela train A.npy --snr 30 --steps 20 -o m.json
  below "$(stela gen-data A.npy --count 200 --snr 30 --seed 1 | stela solve -q --model m.json | score nmse_db_median)" -22
  fails 1 "lista does not support complex data" stela train A.npy --method lista -o m.npz
}

@test "a model trained over ranges serves both ends, and flags data unlike any it saw" {
  small_problem
  stela train A.npy --snr 20:40 --sparsity 0.03:0.1 --steps 60 -o m.json
  for snr in 20 40; do
    below "$(stela gen-data A.npy --count 200 --nonzeros 3 --snr $snr --seed 1 | stela solve -q --model m.json | score nmse_db_median)" $((3 - snr))
  done
  stela gen-data A.npy --count 200 --snr -5 --seed 1 | stela solve --model m.json -o x.npy 2>notes
  grep -q "residual far above" notes
}

@test "train scores the model beside auto, and exits 3 if it is of no use" {
  small_problem
  stela train A.npy --method lamp --layers 6 --snr 20 --steps 120 -o good.json 2>notes
  grep -E 'fresh signals, lamp has an NMSE of -1[0-9.]+ dB at [0-9]+ signals a second, and auto -' notes
  run ! grep -q useless good.json
  py 'lag = np.subtract.outer(np.arange(40), np.arange(40)); np.save("blur.npy", np.exp(-lag**2 / 4.5))'
  run -3 stela train blur.npy --method alista --layers 4 --nonzeros 2 --snr 20 --steps 20 -o bad.json
  [[ $output == *"hardly better than x = 0"*"without --model"*"lamp"* ]]
  grep -q '"useless": true' bad.json
}

@test "solve writes its result and exits 3 when a network diverges" {
  small_problem
  stela train A.npy --method alista --layers 4 --snr 20 --steps 40 -o m.json
  py 'model = json.load(open("m.json")); model["parameters"]["gamma"] = [50.0] * 4; json.dump(model, open("m.json", "w"))'
  run -3 stela solve data.npz --model m.json -o result.npz
  [[ $output == *diverge* ]]
  below 20 "$(score nmse_db <result.npz)"
}

@test "LSTELA trained on groups beats solving their signals one by one" {
  stela gen-dict --rows 20 --cols 60 -o A.npy
  stela gen-data A.npy --count 400 --nonzeros 8 --joint 4 --snr 20 --seed 1 -o test.npz
  stela train A.npy --nonzeros 8 --joint 4 --snr 20 --layers 10 --steps 20 -o joint.json
  stela train A.npy --nonzeros 8 --snr 20 --layers 10 --steps 20 -o single.json
  py 'assert float(sys.argv[1]) < float(sys.argv[2]) - 5' \
    "$(stela solve -q test.npz --model joint.json | score nmse_db)" \
    "$(stela solve -q test.npz --model single.json --joint 1 | score nmse_db)"
  fails 2 "--joint does not apply to alista" stela train test.npz --method alista -o m.json
}

@test "--check-gradients reports on stderr and trains only with -o" {
  small_problem
  run --separate-stderr stela train data.npz --method lista-ss --layers 3 --check-gradients
  [[ $status == 0 && -z $output && $stderr == *"gradient check passed"* ]]
  stela train data.npz --layers 3 --steps 2 --check-gradients -o m.json
  stela info m.json
}

@test "wrong usage and bad input are refused before any work, and leave no file" {
  small_problem
  py 'd = np.load("data.npz"); np.savez("blind.npz", A=d["A"], b=d["b"]); np.savez("odd.npz", A=d["A"], b=d["b"], x=d["x"][:, 1:])'
  fails 2 "must be saved as .npz" stela train A.npy --method lista -o m.json
  fails 2 "--whiten does not apply to alista" stela train A.npy --method alista --whiten -o m.json
  fails 2 "--support does not apply to lstela" stela train A.npy --support 0.1 -o m.json
  fails 2 "--resume needs -o" stela train A.npy --resume
  fails 2 "holds its own signals" stela train data.npz --snr 10 -o m.json
  fails 1 "no true signals x" stela train blind.npz -o m.json
  fails 1 "39" stela train odd.npz -o m.json
  fails 1 "nothing to learn" stela train A.npy --nonzeros 0 -o m.json
  run ! stela train data.npz -o data.npz
  [[ $(echo m.*) == "m.*" ]]
}
