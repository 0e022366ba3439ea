"""LSTELA in NumPy alone, for a few signals, where importing PyTorch would take most of the time."""

from argparse import Namespace

import driver
import numpy as np


def step(residual: np.ndarray, direction: np.ndarray) -> float:
    size = direction @ direction
    return min(max(-(residual @ direction) / size, 0), 1) if size > 0 else 0


def prepare(a: np.ndarray, options: Namespace) -> driver.Solve:
    parameters = driver.read_model(options.model)[2]
    pinv = np.linalg.solve(a @ a.T, a).T  # A has full row rank here, so no SVD is needed
    gram = np.abs(a.T @ a)
    np.fill_diagonal(gram, 0)
    scale = parameters["c1"].item() * gram.max()

    def solve(b: np.ndarray) -> np.ndarray:
        x = x_before = np.zeros(a.shape[1], b.dtype)
        r = r_before = -b
        first_error = np.abs(pinv @ b).sum()
        for c2 in parameters["c2"].ravel():
            error = np.abs(pinv @ r).sum()
            trusted = int(np.ceil(c2 * np.clip(np.log(first_error / error), 0, 1) * len(x)))
            z = x - r @ a
            size = np.abs(z)
            cut = np.sort(size)[-min(trusted, len(x))] if trusted else np.inf
            shrunk = np.sign(z) * np.maximum(size - scale * error, 0)
            move = np.where((size >= cut) & (shrunk != 0), z, shrunk) - x
            image = a @ move
            gamma = step(r, image)
            xs, rs = x + gamma * move, r + gamma * image
            gamma = step(rs, rs - r_before)
            x, x_before = xs + gamma * (xs - x_before), x
            r, r_before = rs + gamma * (rs - r_before), r
        return x

    return lambda b: np.array([solve(signal) for signal in b])


if __name__ == "__main__":
    driver.main(prepare)
