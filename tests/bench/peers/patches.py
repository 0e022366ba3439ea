"""16×16 patches of photographs in the DCT basis, from 128 Gaussian measurements."""

import numpy as np
import pywt.data
from scipy.fft import dctn
from sklearn.datasets import load_sample_images

SIDE, ROWS = 16, 128


def photographs() -> dict[str, np.ndarray]:
    china, flower = (image @ [0.299, 0.587, 0.114] for image in load_sample_images().images)
    grey = {name: getattr(pywt.data, name)().astype(float) for name in ("camera", "ascent", "aero")}
    return grey | {"china": china, "flower": flower}


def coefficients(images: list[np.ndarray], count: int, seed: int) -> np.ndarray:
    """`count` patches from each image, as columns."""
    random = np.random.default_rng(seed)
    patches = [image[top : top + SIDE, left : left + SIDE] for image in images
               for top, left in random.integers(np.subtract(image.shape, SIDE), size=(count, 2))]
    return dctn(patches, axes=(1, 2), norm="ortho").reshape(len(patches), -1).T


def dictionary() -> np.ndarray:
    return np.random.default_rng(0).standard_normal((ROWS, SIDE * SIDE)) / ROWS**0.5


def wiener(a: np.ndarray, training: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The best affine estimate for the mean and covariance of the training patches."""
    mean, covariance = training.mean(1, keepdims=True), np.cov(training)
    return mean + covariance @ a.T @ np.linalg.solve(a @ covariance @ a.T, b - a @ mean)


def psnr(x_hat: np.ndarray, x: np.ndarray) -> float:
    return float(10 * np.log10(255**2 / np.mean((x_hat - x) ** 2)))
