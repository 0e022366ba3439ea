#!/usr/bin/env bats
# gen-dict and gen-data.

load helpers

@test "each kind of dictionary follows its definition" {
  for kind in gaussian bernoulli cosine dct fourier steering; do
    stela gen-dict --rows 12 --cols 20 --kind $kind -o $kind.npy
  done
  py "
from scipy import fft
unit = lambda a: a / np.linalg.norm(a, axis=0)
k, l = np.ogrid[:12, :20]
gaussian = np.load('gaussian.npy')
assert gaussian.dtype == np.float64 and np.allclose(gaussian, unit(gaussian))
assert np.allclose(np.unique(np.load('bernoulli.npy')) * 12**0.5, [-1, 1])
assert np.allclose(np.load('cosine.npy'), unit(np.cos(np.pi * k * l / 20)))
assert np.allclose(np.load('steering.npy'), unit(np.exp(1j * np.pi * k * (-1 + l / 10))))
for kind, full in ('dct', fft.dct(np.eye(20), axis=0, norm='ortho')), ('fourier', fft.fft(np.eye(20))):
    a = np.load(kind + '.npy')
    rows = abs(a @ full.conj().T).argmax(1)
    assert len(set(rows)) == 12 and list(rows) != list(range(12))
    assert np.allclose(a, unit(full[rows]))"
}

@test "--condition log-spaces the singular values, then scales the columns" {
  # Bernoulli columns have equal norms, so the plain dictionary shows the singular vectors.
  draw() {
    stela gen-dict --kind bernoulli "${@:2}" -o "$1.npy"
    stela gen-dict --kind bernoulli "${@:2}" --condition 50 -o "$1-50.npy"
  }
  draw wide --rows 15 --cols 40
  draw tall --rows 40 --cols 15 --complex
  py "
for name in 'wide', 'tall':
    u, _, vh = np.linalg.svd(np.load(name + '.npy'), full_matrices=False)
    expected = u * np.geomspace(1, 1 / 50, 15) @ vh
    assert np.allclose(np.load(name + '-50.npy'), expected / np.linalg.norm(expected, axis=0))"
}

@test "impossible dictionaries are refused" {
  fails 2 "--rows cannot exceed --cols" stela gen-dict --kind dct --rows 5 --cols 4 -o A.npy
  fails 2 "is real" stela gen-dict --kind cosine --complex -o A.npy
  fails 1 "memory" stela gen-dict --rows 1000000000 -o A.npy
  [[ ! -e A.npy ]]
}

@test "data has the sparsity, amplitudes and SNR that were asked for" {
  stela gen-dict --rows 40 --cols 80 -o A.npy
  make_data() { stela gen-data A.npy --count 1500 --seed 1 -o "$1.npz" "${@:2}"; }
  make_data clean --sparsity 0.2 --snr inf
  make_data loud --sparsity 0.2 --snr -5
  make_data sign --nonzeros 7 --amplitude sign --snr 0 --precision f32
  make_data positive --amplitude positive --snr 10:40
  make_data complex --complex --sparsity 0.2 --snr 20
  py "
clean, loud, sign, positive, cplx = (dict(np.load(name + '.npz')) for name in sys.argv[1:])
def snr(d, axis=None):
    exact = d['A'] @ d['x']
    return -10 * np.log10(((abs(d['b'] - exact) / np.linalg.norm(exact, axis=0))**2).sum(0).mean(axis))
assert np.allclose(clean['b'], clean['A'] @ clean['x'], rtol=0, atol=1e-13)
assert (clean['x'] == loud['x']).all()
assert (abs((clean['x'] != 0).mean(1) - 0.2) < 0.05).all()
for d in clean, cplx:
    assert abs((abs(d['x'])**2).mean() - 0.2) < 0.007
for d, wanted in (loud, -5), (sign, 0), (cplx, 20):
    assert abs(snr(d) - wanted) < 0.1
assert sign['b'].dtype == np.float32 and set(np.unique(sign['x'])) == {-1, 0, 1}
assert (abs(sign['x']).sum(0) == 7).all()
assert positive['x'].min() == 0 and abs((cplx['x']**2).mean()) < 0.01
some = positive['x'].any(0)
levels = snr({**positive, 'x': positive['x'][:, some], 'b': positive['b'][:, some]}, axis=())
assert np.allclose(np.percentile(levels, [10, 90]), [13, 37], atol=1)" clean loud sign positive complex
}

@test "a seed gives the same bytes for 1, 2 and 7 threads, through files and pipes" {
  stela gen-dict --rows 30 --cols 70 --condition 9 --threads 1 -o A.npy
  stela gen-data A.npy --count 3000 --snr 20 --seed 4 --threads 1 -o data.npz
  for threads in 2 7; do
    stela gen-dict --rows 30 --cols 70 --condition 9 --threads $threads |
      stela gen-data --count 3000 --snr 20 --seed 4 --threads $threads | cmp - data.npz
  done
}

@test "without a seed each run is new, and its recorded seed repeats it" {
  stela gen-dict --rows 5 --cols 9 -o A.npy
  stela gen-data A.npy -o first.npz
  stela gen-data A.npy -o second.npz
  run -1 cmp first.npz second.npz
  seed=$(stela eval first.npz:x --truth first.npz --format csv | column seed)
  stela gen-data A.npy --seed "$seed" | cmp - first.npz
}

@test "--signals measures the given signals, in either orientation" {
  stela gen-dict --rows 5 --cols 9 -o A.npy
  py "x = np.arange(27, dtype='f4').reshape(9, 3); np.save('x.npy', x); np.save('rows.npy', 1j * x.T)"
  stela gen-data A.npy --signals x.npy -o b.npy
  stela gen-data A.npy --signals rows.npy --signals-in-rows -o complex.npz
  py "
b = np.load('A.npy') @ np.load('x.npy')
assert np.allclose(np.load('b.npy'), b) and np.allclose(np.load('complex.npz')['b'], 1j * b)"
  fails 1 "rows.npy is 3×9 but the dictionary A.npy is 5×9" stela gen-data A.npy --signals rows.npy
  fails 2 "--count is for drawing" stela gen-data A.npy --signals x.npy --count 2
}

@test "impossible data is refused, and leaves no file" {
  stela gen-dict --rows 5 --cols 9 -o A.npy
  fails 2 "use --nonzeros" stela gen-data A.npy --sparsity 5 -o data.npz
  fails 2 "9 columns" stela gen-data A.npy --nonzeros 10 -o data.npz
  fails 2 "excludes" stela gen-data A.npy --nonzeros 1 --sparsity 0.1 -o data.npz
  fails 2 "--snr" stela gen-data A.npy --snr 10:inf -o data.npz
  py "np.save('huge.npy', np.full(9, 1e300))"
  fails 1 "overflow float32" stela gen-data A.npy --signals huge.npy --precision f32 -o data.npz
  [[ ! -e data.npz ]]
}
