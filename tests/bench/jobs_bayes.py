"""`solve` with no options, where that means the sampler or a shared support."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Job, Row, best, run_peer, scaled
from peers import problems


def race(a: np.ndarray, b: np.ndarray, x: np.ndarray, width: int, peer_count: int, method: str,
         target: float) -> Row:
    """The peer solves only the first `peer_count` groups of `width` signals."""
    part = slice(min(peer_count * width, b.shape[1]))
    for name, array in ("A", a), ("b", b), ("part", b[:, part]):
        np.save(f"{name}.npy", array)
    ours = best(f"stela solve b.npy --dict A.npy --joint {width} --quiet -o ours.npy")
    theirs = run_peer("bayes_driver.py", f"A.npy part.npy theirs.npy --joint {width} --method {method}",
                      part.stop / b.shape[1])
    errors = [problems.nmse_db(np.load(f"{name}.npy").reshape(len(x), -1)[:, part], x[:, part])
              for name in ("ours", "theirs")]
    peer = "the sampler in Numba" if method == "sample" else "M-SBL in NumPy"
    note = f"{b.shape[1] // width} of width {width}; {errors[0]:.1f} dB, peer {errors[1]:.1f}"
    return Row(ours, peer, theirs, target, note)


def sampler(name: str, target: float) -> Iterator[Row]:
    yield race(*problems.single(name, 20, count=scaled(200)), 1, 6, "sample", target)


def joint(active: int, width: int, snr: float, complex_: bool) -> Iterator[Row]:
    drawn = problems.joint(100, 500, active, width, snr, complex_, count=scaled(20))
    yield race(*drawn, width, 1, f"m-sbl --snr {snr}", 50)


def arrivals(snapshots: int) -> Iterator[Row]:
    drawn = problems.arrivals(4, snapshots, 0, count=scaled(40))
    yield race(*drawn, snapshots, 4, "m-sbl --snr 3", 1)


BENCH = {
    "mcmc-cosine": Job(partial(sampler, "cosine", 20), "numba"),
    "joint-16": Job(partial(joint, 50, 16, 10, True), "numba"),
    "joint-8": Job(partial(joint, 40, 8, 20, False), "numba"),
    "joint-32": Job(partial(joint, 80, 32, 20, True), "numba"),
}
BREADTH = {
    **{f"mcmc-{name}": Job(partial(sampler, name, 2), "numba") for name in ("blur", "small")},
    **{f"arrivals-{count}": Job(partial(arrivals, count), "numba") for count in (16, 1000)},
}
