"""Joint sparsity, the constraints and cross-validation, beside scikit-learn and SciPy."""

import shlex
from collections.abc import Iterator
from functools import partial

from harness import Job, Row, best, nmse, run, run_peer, scaled
from jobs import SAMSON

SPARSE = "--sparsity 0.1 --snr 20"


def race(shape: tuple[int, int], signals: str, count: int, options: str, peer: tuple[str, str],
         target: float, width: int = 1) -> Iterator[Row]:
    """`peer` is a name, and the method and numbers for constrained.py."""
    run(f"stela gen-dict --rows {shape[0]} --cols {shape[1]} | "
        f"stela gen-data {signals} --count {width * scaled(count)} --seed 1 -o problem.npz")
    ours = best(f"stela solve problem.npz {options} --quiet -o ours.npy")
    method, *numbers = peer[1].split()
    theirs = run_peer("constrained.py", f"{method} problem.npz theirs.npy {' '.join(numbers)}")
    note = (f"{scaled(count)} of {shape[0]}×{shape[1]}; "
            f"estimates differ by {nmse('ours.npy', 'theirs.npy'):.0f} dB")
    yield Row(ours, peer[0], theirs, target, note)


def simplex() -> Iterator[Row]:
    if not SAMSON.exists():
        raise FileNotFoundError(f"it needs the Samson scene and its library in {SAMSON}")
    run(f"stela convert {shlex.quote(str(SAMSON))}/spectral_library_samson.mat:A -o A.npy")
    run(f"stela convert {shlex.quote(str(SAMSON))}/samson_1.mat:V -o b.npy")
    ours = best("stela solve b.npy --dict A.npy --simplex -o ours.npy")
    nonneg = best("stela solve b.npy --dict A.npy --nonneg --lambda 0.01 -o nonneg.npy")
    yield Row(ours, "stela --nonneg --lambda 0.01", nonneg.seconds, 0.5, "9025 signals")


def joint(shape: tuple[int, int], active: int, width: int, penalty: float, count: int,
          target: float) -> Job:
    return Job(partial(race, shape, f"--nonzeros {active} --snr 20 --joint {width}", count,
                       f"--lambda {penalty} --joint {width}",
                       ("scikit-learn MultiTaskLasso", f"joint {penalty} {width}"), target, width),
               "sklearn")


def single(shape: tuple[int, int], signals: str, count: int, options: str,
           peer: tuple[str, str]) -> Job:
    return Job(partial(race, shape, signals, count, options, peer, 2), "sklearn")


BENCH = {
    "lasso-joint": joint((100, 500), 40, 8, 0.1, 40, 8),
    "lasso-simplex": Job(simplex),
}

BREADTH = {
    "joint-sparser": joint((100, 500), 40, 8, 0.5, 200, 2),
    "joint-wide": joint((30, 200), 8, 100, 0.5, 20, 2),
    "joint-large": joint((500, 4000), 100, 16, 0.2, 1, 2),
    "ridge": single((250, 500), SPARSE, 512, "--lambda 0.035 --ridge 0.05",
                    ("scikit-learn ElasticNet", "elastic 0.035 0.05")),
    "bounds": single((200, 100), "--sparsity 1 --snr 20", 128, "--lower -1 --upper 1",
                     ("SciPy lsq_linear", "bounded -1 1")),
    "lasso-cv": single((100, 200), SPARSE, 4, "--lambda cv", ("scikit-learn LassoCV", "cv")),
}
