"""The large problems of peers/operators.py as files: A.npz, b.npy and x.npy."""

import subprocess
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parent / "peers"))


def stela(words: str) -> str:
    return subprocess.run(["stela", *words.split()], check=True, capture_output=True, text=True).stdout


def write(b: np.ndarray, x: np.ndarray, kind: str, part: np.ndarray) -> None:
    for name, array in ("b", b), ("x", x), ("part", part):
        np.save(name, array)
    option = f"--shape {'x'.join(map(str, x.shape))} --kernel" if kind == "convolution" else "--mask"
    stela(f"gen-dict --kind {kind} {option} part.npy -o A.npz")


def structured(name: str, size: int, seed: int = 0) -> None:
    """`name` is partial_dct, trace or sparse_matrix."""
    import operators
    import scipy.sparse

    if name == "sparse_matrix":
        a, b, x = operators.sparse_matrix(size // 10, size, seed)
        scipy.sparse.save_npz("A.npz", a)
        np.save("b", b)
        np.save("x", x)
    else:
        part, _, _, b, x = getattr(operators, name)(size, seed)
        write(b, x, "dct" if name == "partial_dct" else "convolution", part)


def photograph(name: str) -> np.ndarray:
    import pywt

    return getattr(pywt.data, name)().astype(float)


def k_space(image: np.ndarray, sigma: float) -> None:
    import operators

    mask, data = operators.k_space(image, sigma)
    write(data, image, "fourier", mask)
    # BART takes centred k-space and a coil's sensitivity, by columns.
    centred = np.fft.fftshift(mask * np.fft.fft2(np.fft.ifftshift(np.fft.ifft2(data))))
    for name, array in ("kspace", centred), ("coil", np.ones(image.shape)):
        Path(f"{name}.hdr").write_text("# Dimensions\n{} {} 1 1\n".format(*image.shape))
        array.T.astype(np.complex64).tofile(f"{name}.cfl")


def blurred(image: np.ndarray) -> None:
    import scipy.signal

    kernel = np.full((5, 6), 1 / 30)
    noise = np.random.default_rng(0).standard_normal(image.shape)
    write(scipy.signal.convolve(image, kernel, "same") + noise, image, "convolution", kernel)


def psnr(estimate: np.ndarray) -> float:
    return float(10 * np.log10(255**2 / np.mean(abs(estimate - np.load("x.npy")) ** 2)))


def bart_command(penalty: float, iterations: int) -> str:
    return f"bart pics -d 0 -l1 -w 1 -r {penalty} -i {iterations} kspace coil image"


def bart_psnr() -> float:
    return psnr(np.fromfile("image.cfl", np.complex64).reshape(np.load("x.npy").shape[::-1]).T)
