"""The command line of every peer that solves: A.npy b.npy x.npy [options]. Inside a peer, signals
are rows, which is how a Fortran-order file of columns lies in memory."""

import argparse
import json
import math
import mmap
import os
import sys
import time
from collections.abc import Callable
from typing import TypeVar

# With a process per core, each has one BLAS thread. NumPy reads this when it is imported.
if "--processes" in sys.argv:
    os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

Solve = Callable[[np.ndarray], np.ndarray]
State = TypeVar("State")


def read_model(path: str) -> tuple[str, int, dict[str, np.ndarray]]:
    """The method, depth and parameters of a model that stela saved as .npz."""
    with np.load(path) as archive:
        model = json.loads(archive["model.json"])
        arrays = {name: archive[name] for name in archive.files if name != "model.json"}
    numbers = {name: np.array(value) for name, value in model["parameters"].items()}
    return model["method"], model["layers"], numbers | arrays


def in_processes(solve: Solve, b: np.ndarray, cols: int, count: int) -> np.ndarray:
    memory = mmap.mmap(-1, len(b) * cols * b.itemsize)  # shared with the children
    x = np.frombuffer(memory, b.dtype).reshape(len(b), cols)
    for part, result in zip(np.array_split(b, count), np.array_split(x, count)):
        if len(part) > 0 and os.fork() == 0:
            result[:] = solve(part)
            os._exit(0)
    if any(os.wait()[1] for _ in range(min(count, len(b)))):
        sys.exit("a worker failed")
    return x


def in_batches(solve: Solve, size: int) -> Solve:
    """Keeps the working arrays in the cache."""
    return lambda b: np.concatenate([solve(b[at : at + size]) for at in range(0, len(b), size)])


def report(prepare: Callable[[], State], work: Callable[[State], object],
           warm_up: Callable[[State], object] | None = None) -> None:
    """Prints the seconds of prepare() and of work() on its result, in a warm session.

    Both run once untimed, which loads and compiles what they need; `warm_up` is a lighter `work`
    for that run. The best of up to RUNS runs, begun within three seconds, then counts.
    """
    (warm_up or work)(prepare())
    runs: list[tuple[float, float]] = []
    while len(runs) < int(os.environ.get("RUNS", 5)) and sum(map(sum, runs)) < 3:
        start = time.perf_counter()
        state = prepare()
        prepared = time.perf_counter()
        work(state)
        runs.append((prepared - start, time.perf_counter() - prepared))
    print(*min(runs, key=sum))


def main(prepare: Callable[[np.ndarray, argparse.Namespace], Solve]) -> None:
    parser = argparse.ArgumentParser()
    for name in ("dictionary", "measurements", "output", "--method", "--model"):
        parser.add_argument(name)
    parser.add_argument("--lambda", dest="penalty", type=float)
    parser.add_argument("--lambda-ratio", type=float)
    parser.add_argument("--nonzeros", type=int)
    parser.add_argument("--processes", type=int)
    options = parser.parse_args()

    def bind() -> tuple[Solve, tuple[int, int]]:
        a = np.load(options.dictionary)
        return prepare(a, options), a.shape

    def work(bound: tuple[Solve, tuple[int, int]], share: float = 1) -> None:
        solve, (rows, cols) = bound
        b = np.load(options.measurements).T.reshape(-1, rows)
        b = b[: math.ceil(share * len(b))]
        x = in_processes(solve, b, cols, options.processes) if options.processes else solve(b)
        np.save(options.output, x.T)

    report(bind, work, lambda bound: work(bound, 1 / 16))
