#!/usr/bin/env bats
load helpers

# Runs Python in which stela(...) runs a tool and loads what it wrote to out.npy.
with_scipy() {
  py "import subprocess, pywt, scipy.fft, scipy.signal, scipy.ndimage
rng = np.random.default_rng(0)
def stela(words, output='out.npy', **arrays):
    for name, array in arrays.items(): np.save(name, array)
    subprocess.run(['stela', *words.split(), '-q', '-o', output], check=True)
    return np.load(output) if output == 'out.npy' else None
def psnr(estimate, x): return 10 * np.log10(255**2 / np.mean(abs(estimate - x)**2))
$1"
}

@test "each operator equals SciPy's, at odd and prime sizes in up to three dimensions" {
  with_scipy "
def check(options, x, expected, **arrays):
    stela('gen-dict --kind ' + options, 'A.npz', **arrays)
    b = stela('gen-data A.npz --signals x.npy', x=x)
    assert np.allclose(b.ravel(), expected.ravel(), atol=1e-11), (options, x.shape)
for shape, extent in ((101,), (6,)), ((700,), (300,)), ((12, 17), (5, 4)), ((5, 6, 7), (2, 3, 4)):
    x, mask = rng.standard_normal(shape), rng.random(shape) < 0.5
    check('fourier --mask m.npy', x, np.fft.fftn(x, norm='ortho')[mask], m=mask)
    centred = np.fft.fftshift(np.fft.fftn(np.fft.ifftshift(x), norm='ortho'))
    check('fourier --mask m.npy --centred', x, centred[mask])
    check('dct --mask m.npy', x, scipy.fft.dctn(x, norm='ortho')[mask])
    check('identity --mask m.npy', x, x[mask])
    options = 'convolution --kernel k.npy --shape ' + 'x'.join(map(str, shape))
    kernel = rng.standard_normal(extent)
    check(options, x, scipy.signal.convolve(x, kernel, 'same'), k=kernel)
    kernel = kernel + 1j * rng.standard_normal(extent)
    middle = tuple(slice(n, 2 * n) for n in shape)
    wrapped = scipy.signal.convolve(np.tile(x, [3] * x.ndim), kernel, 'same')[middle]
    check(options + ' --circular', x, wrapped, k=kernel)"
}

@test "denoising in a basis at a given λ is soft thresholding of PyWavelets' coefficients" {
  with_scipy "
import warnings; warnings.simplefilter('ignore')
for shape in (64,), (48, 40), (8, 12, 16):
    b = rng.standard_normal(shape)
    stela('gen-dict --kind identity --shape ' + 'x'.join(map(str, shape)), 'A.npz', b=b)
    solve = 'solve --dict A.npz b.npy --lambda 0.5 --tol 1e-13 --basis '
    shrunk = pywt.threshold(scipy.fft.dctn(b, norm='ortho'), 0.5)
    assert np.allclose(stela(solve + 'dct'), scipy.fft.idctn(shrunk, norm='ortho'), atol=1e-5)
    for name in 'haar', 'db2', 'db4', 'db8':
        c, layout = pywt.coeffs_to_array(pywt.wavedecn(b, name, 'periodization', 2))
        x = pywt.waverecn(pywt.array_to_coeffs(pywt.threshold(c, 0.5), layout), name, 'periodization')
        assert np.allclose(stela(solve + name + ' --levels 2'), x, atol=1e-5), (name, shape)"
}

@test "with no options an image beats the LASSO at its best λ, in any unit and on any threads" {
  with_scipy "
v, u = np.mgrid[-1:1:61j, -1:1:67j]
x = 100 + 40 * u + 90 * (np.hypot(u, v - 0.2) < 0.5) - 70 * (abs(u + v) < 0.2)
kernel = np.full((4, 5), 0.05)
b = scipy.signal.convolve(x, kernel, 'same') + rng.standard_normal(x.shape)
stela('gen-dict --kind convolution --kernel k.npy --shape 61x67', 'A.npz', k=kernel)
solve = 'solve --dict A.npz b.npy --basis db2 '
found = stela(solve + '--threads 1', b=b)
best = max(psnr(stela(solve + f'--iterations 4 --lambda {lam}'), x) for lam in (0.1, 0.3, 1))
assert psnr(found, x) > max(best + 2, psnr(b, x) + 6), (psnr(found, x), best, psnr(b, x))
assert (stela(solve + '--threads 3') == found).all()
assert (stela(solve, b=b * 2.0**-500) == found * 2.0**-500).all()
assert not stela(solve, b=0 * b).any()"
}

@test "an image that is exactly sparse in the wavelet comes back exactly" {
  with_scipy "
c, layout = pywt.coeffs_to_array(pywt.wavedecn(np.zeros((64, 64)), 'db2', 'periodization', 3))
c = (rng.random(c.shape) < 0.03) * rng.standard_normal(c.shape)
x = pywt.waverecn(pywt.array_to_coeffs(c, layout), 'db2', 'periodization')
stela('gen-dict --kind fourier --mask m.npy', 'A.npz', m=rng.random(x.shape) < 0.5)
found = stela('solve --dict A.npz b.npy --basis db2 --levels 3', b=np.fft.fft2(x, norm='ortho'))
assert np.linalg.norm(found - x) < 1e-3 * np.linalg.norm(x), np.linalg.norm(found - x) / np.linalg.norm(x)"
}

@test "with no options a long trace beats the LASSO at its best λ" {
  py "t = np.arange(-10, 11); np.save('k.npy', (1 - t**2 / 4) * np.exp(-t**2 / 8))"
  stela gen-dict --kind convolution --kernel k.npy --shape 5000 |
    stela gen-data --count 1 --sparsity 0.02 --snr 30 --seed 1 -o data.npz
  lasso=$(stela solve data.npz --lambda oracle | score nmse_db)
  below "$(stela solve data.npz | score nmse_db)" "$(py "print($lasso - 3)")"
}

@test "without --basis a picture is still recovered as one, and a field of stars as sparse" {
  with_scipy "
import csv
v, u = np.mgrid[-1:1:48j, -1:1:50j]
picture = 100 + 40 * u + 90 * (np.hypot(u, v - 0.2) < 0.5) - 70 * (abs(u + v) < 0.2)
stars = 200 * (rng.random(u.shape) < 0.02) * (1 + rng.random(u.shape))
mask, kernel = rng.random(u.shape) < 0.5, np.full((3, 3), 1 / 9)
mask[:3, :3] = mask[-3:, -3:] = mask[:3, -3:] = mask[-3:, :3] = True
for options, measure in (('fourier --mask m.npy', lambda x: mask * np.fft.fft2(x, norm='ortho')),
                         ('convolution --kernel k.npy --shape 48x50',
                          lambda x: scipy.signal.convolve(x, kernel, 'same'))):
    stela('gen-dict --kind ' + options, 'A.npz', m=mask, k=kernel)
    x = np.stack([picture, stars, picture - picture.mean()], axis=-1)
    b = np.stack([measure(x[..., i]) for i in range(3)], axis=-1)
    found = stela('solve --dict A.npz b.npy --report r.csv', b=b + 0.1 * rng.standard_normal(b.shape))
    assert [row['method'] == 'imaging' for row in csv.DictReader(open('r.csv'))] == [True, False, True]
    errors = np.linalg.norm(found - x, axis=(0, 1)) / np.linalg.norm(x, axis=(0, 1))
    assert (errors < [0.1, 0.1, 0.3]).all(), (options, errors)"
}
