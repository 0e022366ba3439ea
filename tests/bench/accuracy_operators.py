"""What solve reaches with no options on sparse matrices, transforms and photographs."""

import contextlib
import subprocess
from collections.abc import Iterator
from functools import partial
from itertools import product

import large_problems as problems
import numpy as np
from findings import Finding, Lab


def solved(options: str = "") -> np.ndarray:
    problems.stela(f"solve --dict A.npz b.npy {options} -o found.npy")
    return np.load("found.npy")


def structured(name: str, size: int, most: float, lab: Lab) -> Iterator[Finding]:
    with contextlib.chdir(lab.work):
        problems.structured(name, size, seed=1)
        x = np.load("x.npy")
        error = 10 * np.log10(np.sum((solved() - x) ** 2) / np.sum(x**2))
    yield Finding(f"auto, {name}", error, most)


def k_space(lab: Lab) -> Iterator[Finding]:
    for image, sigma in product(("camera", "ascent"), (1, 10)):
        with contextlib.chdir(lab.work):
            problems.k_space(problems.photograph(image), sigma)
            ours, theirs = problems.psnr(solved("--basis db4")), []
            for ratio, iterations in product((0.3, 0.6, 1), (30, 100)):
                command = problems.bart_command(ratio * sigma, iterations).split()
                subprocess.run(command, check=True, capture_output=True)
                theirs.append(problems.bart_psnr())
        yield Finding(f"{image}, σ = {sigma}: BART's best PSNR over {ours:.1f}", max(theirs) - ours, 0.3)


def deblurring(lab: Lab) -> Iterator[Finding]:
    for image in "camera", "ascent", "aero":
        with contextlib.chdir(lab.work):
            problems.blurred(problems.photograph(image)[:400:2, :500:2])
            loss = problems.psnr(np.load("b.npy")) - problems.psnr(solved("--basis db2"))
        yield Finding(f"{image}: the blurred PSNR over the estimate's", loss, -5)


ROWS = {
    "sparse": partial(structured, "sparse_matrix", 200_000, -17.8),
    "partial-dct": partial(structured, "partial_dct", 2**20, -24.5),
    "trace": partial(structured, "trace", 100_000, -14.5),
    "k-space": k_space,
    "deblurring": deblurring,
}
