"""gen-data, eval and reading text, as NumPy scripts. Each prints the seconds of its work."""

import json
import sys

import driver
import numpy as np


def gen_data(dictionary: str, count: str, output: str) -> None:
    a = np.load(dictionary)
    random = np.random.default_rng(1)
    support = random.random((int(count), a.shape[1]), np.float32) < 0.1
    x = np.zeros(support.shape, a.dtype)
    x[support] = random.standard_normal(np.count_nonzero(support), a.dtype)
    b = x @ a.T
    noise = random.standard_normal(b.shape, a.dtype)
    noise *= np.sqrt(0.01 * energy(b) / len(a))[:, None]
    b += noise
    np.savez(output, A=a, b=b.T, x=x.T)


def energy(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def support_of(rows: np.ndarray) -> np.ndarray:
    size = np.abs(rows)
    return size > 1e-3 * size.max(axis=1, keepdims=True)


def evaluate(result: str, output: str) -> None:
    with np.load(result) as bundle:
        a, b, x, x_hat = (bundle[name].T for name in ("A", "b", "x", "x_hat"))
    error, size = energy(x_hat - x), energy(x)
    each = 10 * np.log10(error[size > 0] / size[size > 0])
    found, true = support_of(x_hat), support_of(x)
    hits = np.count_nonzero(found & true)
    figures = {
        "nmse_db": 10 * np.log10(error.sum() / size.sum()),
        "nmse_db_mean": each.mean(),
        "nmse_db_median": np.median(each),
        "nmse_db_worst": each.max(),
        "residual": np.sqrt(energy(x_hat @ a - b).sum() / energy(b).sum()),
        "precision": hits / np.count_nonzero(found),
        "recall": hits / np.count_nonzero(true),
    }
    with open(output, "w") as file:
        json.dump({name: float(value) for name, value in figures.items()}, file)


def loadtxt(text: str, output: str) -> None:
    np.save(output, np.loadtxt(text, delimiter=","))


if __name__ == "__main__":
    tool = {"gen-data": gen_data, "eval": evaluate, "loadtxt": loadtxt}[sys.argv[1]]
    driver.report(lambda: sys.argv[2:], lambda arguments: tool(*arguments))
