"""The command line of every peer that solves: A.npy b.npy x.npy [options]. Inside a peer, signals
are rows, which is how a Fortran-order file of columns lies in memory."""

import argparse
import json
import mmap
import os
import sys
import time
from collections.abc import Callable

# With a process per core, each has one BLAS thread. NumPy reads this when it is imported.
if "--processes" in sys.argv:
    os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np

Solve = Callable[[np.ndarray], np.ndarray]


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


def main(prepare: Callable[[np.ndarray, argparse.Namespace], Solve]) -> None:
    """Prints the seconds spent preparing, and on the signals."""
    parser = argparse.ArgumentParser()
    for name in ("dictionary", "measurements", "output", "--method", "--model"):
        parser.add_argument(name)
    parser.add_argument("--lambda", dest="penalty", type=float)
    parser.add_argument("--lambda-ratio", type=float)
    parser.add_argument("--nonzeros", type=int)
    parser.add_argument("--processes", type=int)
    parser.add_argument("--warm-up", action="store_true")
    options = parser.parse_args()

    start = time.perf_counter()
    a = np.load(options.dictionary)
    b = np.load(options.measurements).T.reshape(-1, len(a))
    solve = prepare(a, options)
    if options.warm_up:
        solve(b[: 1 + len(b) // 64])
    prepared = time.perf_counter()
    x = in_processes(solve, b, a.shape[1], options.processes) if options.processes else solve(b)
    np.save(options.output, x.T)
    print(prepared - start, time.perf_counter() - prepared)
