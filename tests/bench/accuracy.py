"""Measures the accuracy targets. Each row is a few sweeps of data/figures/experiment.mk, so a
model that has been trained before, here or for a figure, is not trained again. The
ROWS of each accuracy_SUBJECT.py are added."""

import argparse
import csv
import importlib
import math
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
from findings import Finding, Lab
from report import Table, pick

# The most NMSE in dB without noise and at 20 dB, and the most seconds of training on two cores.
NETWORKS = {
    "lstela": (-50, -22.5, 20),
    "l-lstela": (-54, -22.1, 20),
    "whitened": (-80, -22.1, 30),
    "hyperlista": (-80, -19.5, 20),
    "alista": (-71, -20.0, 45),
    "alista-d": (-71, -20.0, 45),
    "lista": (-40, -19.3, 300),
    "lista-cp": (-40, -18.9, 300),
    "lista-ss": (-65, -22.7, 300),
    "lista-cpss": (-73, -22.9, 180),
    "tilista": (-70.1, -20.0, 300),
}


def network(method: str, seed: int, lab: Lab) -> Iterator[Finding]:
    *limits, most_seconds = NETWORKS[method]
    name = f"{method}-seed{seed}" if seed else method
    variant = {f"{name}.method": method, f"{name}.train": f"--seed {seed}"} if seed else {}
    values = lab.nmse(name, METHODS=name, SNRS="inf 20", **variant)
    for what, snr, value, most in zip(("noiseless", "20 dB"), ("inf", 20), values, limits):
        yield Finding(what, value, most, "dB", lab.training_seconds(name, snr), most_seconds)
    if method.endswith("lstela"):
        (row,) = lab.sweep(f"{name}-tail", METHODS=name, DICT=lab.dict, COUNT=4096,
                           EVAL_FLAGS="--success=-8", **variant)
        failures = round(4096 * (1 - float(row["success_rate"])))
        yield Finding("20 dB, worse than -8 dB", failures, 4, "of 4096")


def conditioned(lab: Lab) -> Iterator[Finding]:
    values = lab.nmse("condition", DICT="condition-50.npz", METHODS="lista-cpss whitened",
                      SNRS="inf")
    yield from map(Finding, ("lista-cpss, noiseless", "whitened, noiseless"), values, (-70, -80))


def unrolling(size: str, sparsity: float, gain: float, lab: Lab) -> Iterator[Finding]:
    learned, plain = lab.nmse(f"unrolling-{size}", DICT=f"gaussian-{size}.npz", SNRS=30,
                              METHODS="lstela n-stela-16", SPARSITIES=sparsity)
    yield Finding("lstela minus n-stela, 30 dB", learned - plain, -gain)


def crowded(lab: Lab) -> Iterator[Finding]:
    values = lab.nmse("crowded", DICT="gaussian-30x50.npz", METHODS=" ".join(NETWORKS),
                      SPARSITIES=0.25)
    yield Finding("worst network, 30×50, 0.25", float(np.max(values)), 0)


def auto(lab: Lab) -> Iterator[Finding]:
    values = lab.nmse("auto", METHODS="auto", SNRS="inf 30 20")
    yield from map(Finding, ("noiseless", "30 dB", "20 dB"), values, (-100, -34.6, -23.4))
    (value,) = lab.nmse("auto-condition", DICT="condition-50.npz", METHODS="auto")
    yield Finding("condition 50, 20 dB", value, -16.5)


def complex_data(lab: Lab) -> Iterator[Finding]:
    rows = lab.sweep("complex", DICT="complex.npz", METHODS="lstela lasso auto",
                     EVAL_FLAGS="--oracle")
    lstela, lasso, chosen = (float(row["nmse_db"]) for row in rows)
    yield Finding("lstela minus best lasso", lstela - lasso, -5.5)
    yield Finding("auto minus oracle", chosen - float(rows[2]["oracle_nmse_db"]), 0.8)


def awkward_dictionaries() -> dict[str, tuple[np.ndarray, float]]:
    """Each with the most that `auto` may lose there, in dB, to the LASSO at its best λ."""
    gaussian = np.random.default_rng(0).standard_normal
    distance = np.abs(np.subtract.outer(np.arange(200), np.arange(200)))

    def unit(a: np.ndarray) -> np.ndarray:
        return a / np.linalg.norm(a, axis=0)

    return {
        "gaussian": (unit(gaussian((100, 200))), 1),
        "cosine": (unit(np.cos(np.pi * np.outer(np.arange(100), np.arange(200)) / 200)), 1),
        "correlated": (unit(gaussian((100, 200)) @ np.linalg.cholesky(0.9**distance).T), 1),
        "tall": (unit(gaussian((200, 100))), 1),
        "blur": (unit(np.exp(-0.5 * (distance / 2) ** 2)), 2.5),
        "identity": (np.eye(200), 2.5),
        "20x40": (unit(gaussian((20, 40))), 2.5),
        "uneven": (unit(gaussian((100, 200))) * np.logspace(-1, 1, 200), 2.5),
        "small-tall": (unit(gaussian((40, 20))), 1),
        "near-square": (unit(np.cos(np.pi * np.outer(np.arange(100), np.arange(120)) / 120)), 1),
    }


def auto_against_lasso(name: str, a: np.ndarray, most: float, lab: Lab) -> Iterator[Finding]:
    """The limit is against the best λ for the 200 signals. The best for each one is shown too, but
    on coherent columns it picks chance dips of the error that only the truth reveals."""
    path, bundle = lab.work / f"awkward-{name}.npy", lab.work / "awkward.npz"
    np.save(path, a)
    to_one, to_each = [], []
    for amplitude, snr in product(("gaussian", "sign", "positive"), (5, 20, 40)):
        stela("gen-data", path, "--count=200", "--sparsity=0.05", f"--snr={snr}", "--seed=1",
              f"--amplitude={amplitude}", "-o", bundle)
        with np.load(bundle) as data:
            noise = np.std(data["b"] - a @ data["x"])
        grid = ",".join(map(str, noise * np.geomspace(40, 0.02, 34)))
        chosen = least_nmse(bundle)
        to_one.append(chosen - least_nmse(bundle, f"--lambda={grid}"))
        to_each.append(chosen - least_nmse(bundle, "--lambda=oracle"))
    yield Finding("auto minus best lasso, worst", max(to_one), most)
    yield Finding("the same, λ for each signal", max(to_each), math.inf)


def stela(*words: object, given: bytes | None = None) -> bytes:
    command = ["stela", *map(str, words)]
    return subprocess.run(command, input=given, check=True, stdout=subprocess.PIPE).stdout


def least_nmse(bundle: Path, *options: str) -> float:
    """Over the λ of a path, if the options give one."""
    table = stela("eval", "--format=csv", given=stela("solve", "--quiet", bundle, *options))
    return min(float(row["nmse_db"]) for row in csv.DictReader(table.decode().splitlines()))


def experiments() -> dict[str, Callable[[Lab], Iterator[Finding]]]:
    rows = {method: partial(network, method, 0) for method in NETWORKS}
    for method in ("lstela", "l-lstela"):
        rows |= {f"seed{seed}-{method}": partial(network, method, seed) for seed in range(1, 5)}
    for size, sparsity, gain in (("30x50", 0.2, 0), ("100x400", 0.05, 8), ("1000x2000", 0.1, 0)):
        rows[f"size-{size}"] = partial(unrolling, size, sparsity, gain)
    rows |= {"condition-50": conditioned, "crowded": crowded, "complex": complex_data, "auto": auto}
    for name, (a, most) in awkward_dictionaries().items():
        rows[f"auto-{name}"] = partial(auto_against_lasso, name, a, most)
    for path in sorted(Path(__file__).parent.glob("accuracy_*.py")):
        rows |= importlib.import_module(path.stem).ROWS
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", help="names or shell patterns (default: all)")
    parser.add_argument("--work", type=Path, required=True, help="keeps the models and tables")
    parser.add_argument("--dict", help="250×500 (default: a Gaussian one)")
    parser.add_argument("--signals", help="of sparsity 0.1 (default: 1,024 are drawn)")
    options = parser.parse_args()
    lab, rows = Lab(options), experiments()
    names = pick(rows, options.rows)

    table = Table({"Row": 19, "Measure": 29, "Result": 11, "At most": 7, "Training": 16, "Met": 3})
    all_met = True
    for name in names:
        try:
            for found in rows[name](lab):
                table.row(name, *found.cells())
                all_met &= found.met
        except subprocess.CalledProcessError:
            table.row(name, "its sweep failed", "", "", "", "NO")
            all_met = False
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
