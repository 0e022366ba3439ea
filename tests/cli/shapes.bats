#!/usr/bin/env bats
# Sparse matrices, operators, joint groups and arrays of sensors, through every tool.

load helpers

# A real 16×12 image of a few Haar atoms, a mask, its k-space with NaN where it was not sampled, and
# the operator.
k_space() {
  py "
rng = np.random.default_rng(0)
image = np.full((16, 12), 40.0)
image[4:8, 4:12] = 200
mask = rng.random((16, 12)) < 0.6
mask[0, 0] = True
full = np.where(mask, np.fft.fft2(image, norm='ortho'), np.nan)
for name, value in dict(image=image, mask=mask, full=full, kept=full[mask], batch=np.stack([full, 2 * full], -1),
                        rows=np.stack([full, 2 * full])).items():
    np.save(name + '.npy', value)"
  stela gen-dict --kind fourier --mask mask.npy -o A.npz
  solve=(stela solve --dict A.npz --basis haar --levels 2 --lambda 1e-3 --tol 1e-10)
}

@test "b is the kept samples or the full array, and the result has the signal's shape" {
  k_space
  for b in full kept batch; do "${solve[@]}" $b.npy --real -o x-$b.npy; done
  "${solve[@]}" rows.npy --real --signals-in-rows -o x-rows.npy
  "${solve[@]}" full.npy -o x-complex.npy
  for i in 0 1; do "${solve[@]}" batch.npy --real --shard $i/2 -o part$i.npz; done
  stela convert part0.npz part1.npz | stela convert -o x-joined.npy -- -:x_hat
  py "
image = np.load('image.npy')
both = np.stack([image, 2 * image], -1)
for name, value in dict(full=image, kept=image, batch=both, joined=both, rows=both.transpose(2, 0, 1), complex=image + 0j).items():
    x = np.load(f'x-{name}.npy')
    assert (x.shape, x.dtype) == (value.shape, value.dtype) and np.allclose(x, value, atol=0.05), name
full = np.load('full.npy')
np.save('turned.npy', full.T)
full[0, 0] = np.nan
np.save('hole.npy', full)"
  fails 1 "the kept samples of hole.npy" "${solve[@]}" hole.npy -o x.npy
  fails 1 "a signal of 16×12" "${solve[@]}" turned.npy -o x.npy
  fails 2 "not for the signal" "${solve[@]}" full.npy --real --nonneg -o x.npy
}

@test "gen-data and eval take an operator, with the PSNR and the objective in the basis" {
  k_space
  stela gen-data A.npz --signals image.npy --snr 30 --seed 1 |
    stela solve --basis haar --levels 2 --lambda 3 --real --trace -o result.npz
  stela eval result.npz --peak 255 -o scores.json
  stela convert result.npz:x_hat -o plain.npy
  stela eval plain.npy --truth image.npy --peak 255 -o plain.json
  py "
import pywt
result, image, mask, scores = np.load('result.npz'), np.load('image.npy'), np.load('mask.npy'), json.load(open('scores.json'))
x = result['x_hat']
assert result['x'].shape == x.shape == (16, 12) and result['b'].shape == (mask.sum(),)
misfit = (abs(np.fft.fft2(x, norm='ortho')[mask] - result['b'])**2).sum() / 2
norm = abs(pywt.coeffs_to_array(pywt.wavedec2(x, 'haar', 'periodization', 2))[0]).sum()
assert np.isclose(scores['objective'], misfit + 3 * norm)
for row in scores, json.load(open('plain.json')):
    assert np.isclose(row['psnr_db'], 10 * np.log10(255**2 / ((x - image)**2).mean()))
assert np.isclose(scores['objective'], float(sys.argv[1]))" "$(score objective result.npz --trace | tail -1)"
}

@test "a matrix takes a basis, and a shape for its signals" {
  stela gen-dict --rows 30 --cols 48 -o A.npy
  py "
from scipy import fft
atoms = np.zeros((8, 6))
atoms[[0, 1, 5], [0, 2, 3]] = 5, -2, 1
image = fft.idctn(atoms, norm='ortho')
np.save('image.npy', image), np.save('b.npy', np.load('A.npy') @ image.ravel() + 7)"
  stela solve --dict A.npy b.npy --basis dct --shape 8x6 --intercept --truth image.npy -o result.npz
  below "$(score nmse_db result.npz)" -60
  py "result = np.load('result.npz'); assert result['x_hat'].shape == (8, 6) and np.allclose(result['intercept'], 7, atol=1e-2)"
  fails 1 "--shape is 7×7" stela solve --dict A.npy b.npy --shape 7x7 -o x.npy
}

@test "operators that cannot be made are refused" {
  printf '0\n2\n5\n' >indices.txt
  printf '0\n0\n0\n' >none.txt
  fails 1 "a mask is 1 where" stela gen-dict --kind dct --mask indices.txt -o A.npz
  fails 2 "mask is empty" stela gen-dict --kind dct --mask none.txt -o A.npz
  fails 1 "--shape is 2×2" stela gen-dict --kind identity --mask none.txt --shape 2x2 -o A.npz
  fails 2 "give --shape" stela gen-dict --kind convolution --kernel indices.txt -o A.npz
  fails 2 "--rows is for a matrix" stela gen-dict --kind identity --shape 4 --rows 4 -o A.npz
  fails 2 "--mask is for an operator" stela gen-dict --mask none.txt -o A.npz
  fails 2 "cannot be" stela gen-dict --kind identity --shape 100000x100000 -o A.npz
  [[ ! -e A.npz ]]
}

@test "a sparse matrix that no memory could hold densely goes through a pipe" {
  py "
from scipy import sparse
rng = np.random.default_rng(0)
m, n = 100_000, 200_000
sparse.save_npz('A.npz', sparse.csc_matrix((rng.standard_normal(4 * n), (rng.integers(m, size=4 * n), np.arange(4 * n) // 4)), (m, n)), False)"
  stela gen-data A.npz --count 1 --nonzeros 30 --snr 40 --seed 1 | stela solve --lambda-ratio 0.002 |
    stela eval --oracle -o scores.json
  py "scores = json.load(open('scores.json')); assert scores['nmse_db'] < -25 and scores['oracle_nmse_db'] < -60"
}

@test "signals of a group share their support, and solve takes the groups from the bundle" {
  stela gen-dict --rows 12 --cols 40 -o A.npy
  stela gen-data A.npy --count 1400 --joint 7 --nonzeros 5 --snr 30 --seed 1 -o data.npz
  omp=(stela solve data.npz --method omp --nonzeros oracle)
  "${omp[@]}" -o joint.npz
  for i in 0 1 2; do "${omp[@]}" --shard $i/3 -o part$i.npz; done
  stela convert part?.npz -o joined.npz
  py "
result = np.load('joint.npz')
for name in 'x', 'x_hat':
    support = (result[name] != 0).reshape(40, -1, 7)
    assert (support == support[..., :1]).all() and (support.sum(0) == 5).all()
assert len(np.unique(result['x'])) == 5 * 1400 + 1 and len(np.unique(support, axis=1).T[0]) > 190
assert np.allclose(np.load('joined.npz')['x_hat'], result['x_hat'])"
  [[ $(score joint joint.npz) == 7 && $(score label joint.npz) == "omp (told the truth)" ]]
  below "$(score success_rate <("${omp[@]}" --joint 1))" "$(score success_rate joint.npz)"
  [[ $("${omp[@]}" --joint all | score joint) == 1400 ]]
  fails 1 "there are 1400" "${omp[@]}" --joint 3 -o x.npy
  fails 1 "there are 10" stela gen-data A.npy --count 10 --joint 4 -o x.npz
}

@test "steering vectors follow their angles and their sensors" {
  echo '0 0.5 1.7 3' >positions.txt
  stela gen-dict --kind steering --rows 4 --angles -60:0.1:60 --spacing 0.4 -o even.npz
  stela gen-dict --kind steering --positions positions.txt --cols 8 -o uneven.npy
  py "
steering = lambda positions, sines: np.exp(2j * np.pi * np.outer(positions, sines)) / 2
assert np.allclose(np.load('even.npz')['A'], steering(0.4 * np.arange(4), np.sin(np.radians(np.linspace(-60, 60, 1201)))))
assert np.allclose(np.load('uneven.npy'), steering([0, 0.5, 1.7, 3], np.arange(8) / 4 - 1))
assert b'-60:0.1:60' in np.load('even.npz')['meta.json']"
  fails 2 "STEP must lead" stela gen-dict --kind steering --angles 10:1:-10 -o A.npy
  fails 2 "--kind steering" stela gen-dict --spacing 1 -o A.npy
}

@test "noise and scores are the same at any scale" {
  stela gen-dict --rows 20 --cols 40 --complex -o A.npy
  stela gen-data A.npy --count 50 --snr 20 --seed 1 | stela solve --lambda 0.05 -o plain.npz
  py "
plain = np.load('plain.npz')
for scale in '1e-170', '1e160':
    np.save(f'A{scale}.npy', plain['A'] * float(scale))
    np.savez(f'x{scale}.npz', A=plain['A'], **{name: plain[name] * float(scale) for name in ('b', 'x', 'x_hat')})"
  stela eval plain.npz --oracle -o plain.json
  for scale in 1e-170 1e160; do
    stela gen-data A$scale.npy --count 50 --snr 20 --seed 1 -o data$scale.npz
    stela eval x$scale.npz --oracle -o $scale.json
  done
  py "
for scale in '1e-170', '1e160':
    assert np.allclose(np.load(f'data{scale}.npz')['b'] / float(scale), np.load('plain.npz')['b'])
    scores, plain = json.load(open(scale + '.json')), json.load(open('plain.json'))
    for name in 'nmse_db', 'nmse_db_stderr', 'nmse_db_median', 'oracle_nmse_db', 'residual', 'precision', 'recall':
        assert np.isclose(scores[name], plain[name]), (scale, name)"
  fails 1 "underflow float32" stela gen-data A1e-170.npy --precision f32 -o data.npz
}
