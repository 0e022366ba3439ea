"""Problems that `stela solve` must get right with no options.

kinds.py [SEEDS] solves the bundles in this folder, and problems of each one's kind from so many
seeds. It prints each that comes out wrong, and then exits 1.
"""
import itertools
import subprocess
import sys
from pathlib import Path

import numpy as np


def noisy(a, x, level, rng):
    """`level` is the norm of the noise over that of the weakest term."""
    terms = abs(x) * np.linalg.norm(a, axis=0)
    return a, a @ x + level * terms[x != 0].min() * rng.standard_normal(len(a)) / len(a) ** 0.5, x


def amplitudes(count, rng):
    return rng.choice([-1, 1], count) * rng.uniform(0.5, 2, count)


def sparse(cols, count, rng):
    return rng.permutation(np.r_[amplitudes(count, rng), np.zeros(cols - count)])


def monomials(points, degree):
    """The columns, and the variables that each multiplies."""
    terms = [term for power in range(degree + 1)
             for term in itertools.combinations_with_replacement(range(points.shape[1]), power)]
    return np.column_stack([points[:, list(term)].prod(1) for term in terms]), terms


def too_few_rows(rng):
    for rows, cols in (1, 1), (2, 2), (4, 4), (7, 7), (16, 16), (3, 2), (5, 4), (12, 10):
        a = rng.standard_normal((rows, cols)) * 10.0 ** rng.integers(-3, 4, cols)
        yield noisy(a, amplitudes(cols, rng) / np.linalg.norm(a, axis=0), 0, rng)
    yield noisy(np.eye(10), np.arange(1.0, 11), 0, rng)
    yield noisy(np.eye(4), np.array([1000, 0, 1, 0.01]), 0, rng)
    yield noisy(rng.uniform(0.1, 1, (4, 2)), np.array([0.05, 1]), 1e-3, rng)


def nearly_parallel(rng):
    for start, span, degree in (1990, 30, 1), (1.7e9, 1000, 1), (1990, 30, 2), (1, 1, 4), (0, 1, 7):
        a = np.vander(np.linspace(start, start + span, 60), degree + 1)
        x = amplitudes(degree + 1, rng) / np.linalg.norm(a, axis=0)
        least = np.linalg.svd(a / np.linalg.norm(a, axis=0), compute_uv=False)[-1]
        yield noisy(a, x, 0.02 * least, rng)
    a = np.vander(np.linspace(0, 1, 100), 7)
    yield noisy(a, sparse(7, 3, rng), 1e-4, rng)


def mixed_sizes(rng):
    for rows, cols, blur in (60, 120, 0), (25, 50, 0), (150, 40, 0), (80, 80, 1.5):
        lag = np.subtract.outer(np.arange(rows), np.arange(cols))
        a = np.exp(-0.5 * (lag / blur) ** 2) if blur else rng.standard_normal((rows, cols))
        x = sparse(cols, 4, rng)
        units = 10 ** rng.uniform(-8, 8, cols)
        yield noisy(a * units, x / units, 0.005, rng)
        for unit in 1e160, 1e-170:
            _, b, _ = noisy(a, x, 0.005, rng)
            yield a * unit, b * unit, x
        for large in 3e3, 1e7:
            yield noisy(a, x + large * (np.arange(cols) == rng.integers(cols)), 0.005, rng)


def equations(rng):
    """Rössler's and Van der Pol's, from their own trajectories."""
    systems = [({(1,): -1, (2,): -1}, {(0,): 1, (1,): 0.2}, {(): 0.2, (0, 2): 1, (2,): -5.7}),
               ({(1,): 1}, {(1,): 2, (0, 0, 1): -2, (0,): -1})]
    for system in systems:
        point, points = rng.uniform(0.2, 1, len(system)), []
        for _ in range(3000):
            points.append(point)
            point = point + 0.02 * np.array(
                [sum(value * point[list(term)].prod() for term, value in law.items()) for law in system])
        a, terms = monomials(np.array(points[::8]), 5)
        for law, level in zip(system, (0, 0.01, 0.01)):
            yield noisy(a, np.array([law.get(term, 0.0) for term in terms]), level, rng)


def is_right(a, b, x):
    """Every nonzero is within 3%, and every other term below 3% of the weakest true one."""
    np.savez("case.npz", A=a, b=b)
    if subprocess.run("stela solve case.npz --quiet -o case.npy".split(), check=False).returncode:
        return False
    x = x.reshape(len(x), -1)
    norms = np.linalg.norm(a / abs(a).max(), axis=0)[:, None]
    errors, terms = abs(np.load("case.npy").reshape(x.shape) - x) * norms, abs(x) * norms
    return (errors <= 0.03 * np.where(x != 0, terms, np.where(x != 0, terms, np.inf).min(0))).all()


def cases(seeds):
    for path in sorted(Path(__file__).parent.glob("*.npz")):
        with np.load(path) as bundle:
            yield path.name, [bundle[name] for name in "Abx"]
    for seed, kind in itertools.product(range(seeds), (too_few_rows, nearly_parallel, mixed_sizes, equations)):
        for number, case in enumerate(kind(np.random.default_rng(seed))):
            yield f"{kind.__name__} {number}, seed {seed}", case


if __name__ == "__main__":
    verdicts = {name: is_right(*case) for name, case in cases(int((sys.argv[1:] or [1])[0]))}
    wrong = [name for name, right in verdicts.items() if not right]
    print(*wrong, f"{len(wrong)} of {len(verdicts)} wrong", sep="\n")
    sys.exit(bool(wrong))
