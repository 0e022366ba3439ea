#!/usr/bin/env bats
# How solve handles files and options. The methods have tests of their own.

load helpers

# The small problem as plain files too, and a hand-written network.
plain_problem() {
  small_problem
  stela convert data.npz:b -o b.npy
  echo '{"format": "stela-model", "version": 1, "method": "lstela", "layers": 6,
         "parameters": {"c1": 0.1, "c2": [0.1, 0.1, 0.1, 0.1, 0.1, 0.1]}}' >model.json
}

@test "the pipeline recovers the signals, quietly" {
  nmse=$( (stela gen-dict --rows 50 --cols 100 | stela gen-data --count 50 --snr 40 --seed 1 |
    stela solve | score nmse_db) 2>errors)
  below "$nmse" -35
  [[ ! -s errors ]]
}

@test "a bundle passes on what it got, and a plain result is the same estimate" {
  plain_problem
  py "np.savez('mine.npz', **np.load('data.npz'), notes=np.arange(3))"
  stela solve mine.npz --lambda 0.02 -o result.npz
  stela solve --dict A.npy --lambda 0.02 <b.npy >x.npy
  stela solve --dict A.npy b.npy --lambda 0.02 -o assembled.npz
  py "
mine, result, assembled = (np.load(name + '.npz') for name in ('mine', 'result', 'assembled'))
assert all((mine[name] == result[name]).all() for name in ('A', 'b', 'x', 'notes'))
assert sorted(assembled) == ['A', 'b', 'meta.json', 'x_hat']
assert (result['x_hat'] == np.load('x.npy')).all() and (result['x_hat'] == assembled['x_hat']).all()"
  [[ $(score snr result.npz) == 30 ]]
}

@test "solving a result again replaces it" {
  small_problem
  stela solve data.npz --lambda 0.1,0.01 | stela solve --method omp --nonzeros 3 -o again.npz
  py "assert sorted(np.load('again.npz')) == ['A', 'b', 'meta.json', 'x', 'x_hat']"
  [[ $(score method again.npz) == omp ]]
}

@test "the result has the type and the orientation of the measurements" {
  plain_problem
  py "
b = np.load('b.npy')
for name, value in dict(single=b.astype('f4'), turned=1j * b, rows=b.T, one=b[:, 0], row=b[:, :1].T).items():
    np.save(name + '.npy', value)"
  solve() { stela solve --dict A.npy "$1.npy" --lambda 0.02 --tol 1e-10 -o "x_$1.npy" "${@:2}"; }
  for name in b single turned one row; do solve $name; done
  solve rows --signals-in-rows
  py "
x = np.load('x_b.npy')
for name, value in dict(single=x.astype('f4'), turned=1j * x, rows=x.T, one=x[:, 0], row=x[:, :1]).items():
    result = np.load(f'x_{name}.npy')
    assert (result.shape, result.dtype) == (value.shape, value.dtype), name
    assert np.allclose(result, value, atol=1e-4), name"
  fails 1 "rows.npy is 40×30 but the dictionary A.npy is 30×60" stela solve --dict A.npy rows.npy
  fails 1 "add --signals-in-rows" stela solve --dict A.npy rows.npy
}

@test "results are the same bytes for 1, 2 and 7 threads" {
  plain_problem
  stela gen-data A.npy --count 1300 --nonzeros 3 --snr 30 --seed 2 -o many.npz
  for method in --model=model.json --lambda=0.02 --method=vamp; do
    stela solve many.npz $method --allow-unconverged --trace --threads 1 -o one.npz
    for threads in 2 7; do
      stela solve many.npz $method --allow-unconverged --trace --threads $threads | cmp - one.npz
    done
  done
}

@test "a network gives zeros for zeros, and scales with b by 1e±20" {
  plain_problem
  py "
b = np.load('b.npy')[:, :1]
np.save('scaled.npy', (b * [1, 0, 1e20, 1e-20]).astype('f4'))"
  stela solve --dict A.npy scaled.npy --model model.json -o x.npy
  py "
x = np.load('x.npy').astype(float)
assert x[:, 0].any() and not x[:, 1].any()
assert np.allclose(x[:, 2:] / [1e20, 1e-20], x[:, :1], atol=1e-3)"
}

@test "bad input gives one line and exit 1, and leaves an older result whole" {
  plain_problem
  py "b = np.tile(np.load('b.npy'), 30); b[2, 1100] = np.nan; np.save('nan.npy', b)"
  head -c 20000 data.npz >cut.npz
  echo older >x.npy
  fails 1 "nan.npy" stela solve --dict A.npy nan.npy --model model.json -o x.npy --report r.json
  fails 1 "standard input" stela solve -o x.npy </dev/null
  fails 1 "standard input" stela solve -o x.npy < <(cat cut.npz)
  fails 1 "holds 30 signals" stela solve data.npz --lambda 1 --init A.npy --signals-in-rows -o x.npy
  [[ $(<x.npy) == older && ! -e r.json ]]
}

@test "an output that is also an input, or the other output, is refused" {
  plain_problem
  cp A.npy copy.npy
  run ! stela solve --dict A.npy b.npy -o ./A.npy
  run ! stela solve data.npz --model model.json --report model.json -o x.npy
  fails 2 "same place" stela solve data.npz --report x.csv -o ./x.csv
  fails 2 "same place" stela solve data.npz --report -
  cmp A.npy copy.npy
  grep -q stela-model model.json
}

@test "options that cannot be honoured are wrong usage" {
  plain_problem
  fails 2 "--max-iterations does not apply" stela solve data.npz --model model.json --max-iterations 3
  fails 2 "contradicts the model" stela solve data.npz --model model.json --method fista
  fails 2 "stela train --method lstela" stela solve data.npz --method lstela
  fails 2 "--dict" stela solve b.npy
  fails 2 "needs the truth" stela solve --dict A.npy b.npy --lambda oracle
  fails 2 "--trace needs a bundle" stela solve data.npz --trace -o x.npy
  fails 2 "--truth has no use" stela solve data.npz --truth data.npz -o x.npy
  fails 2 "only one argument" stela solve --dict - <b.npy
  fails 2 "cv or oracle" stela solve data.npz --lambda CV
  fails 2 "--lambda needs a value" stela solve data.npz --lambda
  fails 2 "the last is 3/4" stela solve data.npz --shard 4/4
}

@test "signals that miss the tolerance give exit 3, a result and a report" {
  small_problem
  hurried=(stela solve data.npz --method ista --lambda 0.01 --max-iterations 2 -o x.npz)
  fails 3 "40 of 40 signals did not converge" "${hurried[@]}" --report signals.csv
  [[ $(score unconverged x.npz) == 40 ]]
  [[ $(column status <signals.csv | uniq -c | xargs) == "40 unconverged" ]]
  [[ $(column lambda <signals.csv | uniq) == 0.01 ]]
  "${hurried[@]}" --allow-unconverged --report summary.json
  py "
report = json.load(open('summary.json'))
assert (report['method'], report['count'], report['unconverged']) == ('ista', 40, 40)
assert report['seconds'] > 0 and report['gap_max'] > 1e-6"
}

@test "auto says what it chose" {
  stela gen-dict --rows 100 --cols 200 | stela gen-data --count 9 --snr 30 --seed 1 -o data.npz
  fails 0 "auto chose vamp for 9 of 9" stela solve data.npz -o x.npy --report report.json
  py "assert json.load(open('report.json'))['chosen'] == 'vamp'"
  [[ $(stela solve data.npz | score chosen) == vamp ]]
}

@test "a path gives a row for each λ, like solving for each" {
  small_problem
  stela solve data.npz --lambda 0.01,0.3,0.05 --tol 1e-10 | stela eval --format json >path.json
  for lambda in 0.3 0.05 0.01; do
    stela solve data.npz --lambda $lambda --tol 1e-10 | stela eval --format json
  done >each.json
  py "
path, each = ([json.loads(line) for line in open(name)] for name in ('path.json', 'each.json'))
for column in 'lambda', 'nmse_db', 'objective', 'unconverged':
    assert np.allclose([row[column] for row in path], [row[column] for row in each], rtol=1e-4)"
}

@test "joined shards are the unsharded result, with its trace" {
  small_problem
  stela gen-data A.npy --count 3 --nonzeros 3 --snr 30 --seed 2 -o few.npz
  for data in data few; do
    options=("$data.npz" --method fista --lambda 0.05 --trace)
    stela solve "${options[@]}" -o $data-whole.npz
    for i in 0 1 2 3 4 5 6; do stela solve "${options[@]}" --shard $i/7 -o part$i.npz; done
    stela convert part{3,1,6,0,2,5,4}.npz -o $data-joined.npz
    for result in whole joined; do score objective --trace $data-$result.npz >$data-$result.txt; done
  done
  py "
for data in 'data', 'few':
    whole, joined = np.load(data + '-whole.npz'), np.load(data + '-joined.npz')
    assert all(np.allclose(whole[name], joined[name], atol=1e-12) for name in ('A', 'b', 'x', 'x_hat'))
    assert np.allclose(np.loadtxt(data + '-whole.txt'), np.loadtxt(data + '-joined.txt'))"
}

@test "solve and eval stream files that are larger than their memory" {
  [[ -z ${STELA_SANITIZER:-} ]] || skip "sanitizers multiply the memory"
  stela gen-dict --rows 2 --cols 400 -o A.npy
  stela gen-data A.npy --count 60000 --snr 20 --seed 1 --quiet -o b.npy
  py "
import resource, subprocess
for command in ('solve --dict A.npy b.npy --method omp --nonzeros 1 -o x.npy', 'eval x.npy --truth x.npy',
                'solve --dict A.npy b.npy --lambda-ratio 2,1 -o path.npz', 'eval path.npz'):
    subprocess.run(['stela', *command.split(), '--threads=2'], check=True)
assert np.load('x.npy', mmap_mode='r').nbytes == 192e6
assert resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss < 100e3"
}
