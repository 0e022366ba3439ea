"""Sparse matrices and transforms, beside scikit-learn, a SciPy FISTA and BART."""

from collections.abc import Iterator
from functools import partial

import large_problems as problems
import numpy as np
from harness import Job, Row, best, nmse, run_peer

SOLVE = "stela solve -q --dict A.npz b.npy -o found.npy"
PIPED = "stela convert A=A.npz b=b.npy --to npz | stela solve -q | stela convert - -o found.npz"
SHARE = 0.05  # of FISTA's iterations that are run, as all cost the same


def structured(name: str, size: int, penalty: float, iterations: int,
               targets: dict[str, float]) -> Iterator[Row]:
    """`targets` has a ratio for each command."""
    problems.structured(name, size)
    peer = f"SciPy FISTA, {iterations} steps" if iterations else "scikit-learn Lasso"
    theirs = run_peer("large.py", f"{name} {size} {penalty} {round(SHARE * iterations)}",
                      SHARE if iterations else 1)
    for command, target in targets.items():
        ours = best(command.format(penalty))
        how = "piped" if " | " in command else "λ given" if "{}" in command else "no options"
        yield Row(ours, peer, theirs, target, f"{how}: {nmse(command.split()[-1], 'x.npy'):.1f} dB")


def k_space(image: str, side: int) -> Iterator[Row]:
    problems.k_space(problems.photograph(image)[:side, :side], 1)
    ours = best(f"{SOLVE} --basis db4")
    theirs = best(problems.bart_command(1, 30)).seconds
    note = f"PSNR {problems.psnr(np.load('found.npy')):.1f} dB, BART {problems.bart_psnr():.1f}"
    yield Row(ours, "BART pics, 30 iterations", theirs, 1, note)


def job(*arguments: object, needs: str = "pywt") -> Job:
    return Job(partial(structured, *arguments), needs)


GIVEN = SOLVE.replace(" -o", " --lambda {} -o")
BENCH = {
    "sparse": job("sparse_matrix", 200_000, 0.025, 0, {GIVEN: 2}, needs="sklearn"),
    "partial-dct": job("partial_dct", 2**20, 0.012, 400, {SOLVE: 10, GIVEN: 4}),
    "trace": job("trace", 100_000, 0.04, 2000, {SOLVE: 1, GIVEN: 10}),
    "k-space": Job(partial(k_space, "camera", 512), "pywt"),
}
BREADTH = {
    "sparse-small": job("sparse_matrix", 50_000, 0.025, 0, {GIVEN: 1}, needs="sklearn"),
    "sparse-large": job("sparse_matrix", 1_000_000, 0.025, 0, {GIVEN: 1}, needs="sklearn"),
    "partial-dct-prime": job("partial_dct", 100_003, 0.012, 400, {SOLVE: 1, PIPED: 1, GIVEN: 1}),
    "trace-short": job("trace", 10_000, 0.04, 2000, {SOLVE: 1, PIPED: 1, GIVEN: 1}),
    "trace-long": job("trace", 1_000_000, 0.04, 2000, {GIVEN: 1}),
    "k-space-odd": Job(partial(k_space, "aero", 375), "pywt"),
}
