"""The accuracy of `solve` with no options, on problems that look like users' own."""

import subprocess
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np
from findings import Finding, Lab
from peers import problems

# The most NMSE in dB at 10, 20 and 40 dB, as the median of three seeds.
SINGLE = {
    "cosine": (-12, -21, -45),
    "blur": (-10.3, -20, -44),
    "ricker": (-12.3, -20, -44),
    "correlated": (-8.3, -20, -44),
    "small": (-8, -20, -40),
    "big": (-15, -26.5, -48),
    "compressible": (-9.2, -12.4, -13.6),
    "identity": (-19.8, -31.2, -52),
    "dense": (-14.4, -24.4, -44.4),
}
COHERENT = ("cosine", "blur", "ricker", "correlated")
# The arguments of problems.joint(), and the most NMSE.
JOINT = {(100, 500, 50, 16, 10, True): -10.5, (100, 500, 40, 8, 20, False): -21.5,
         (100, 500, 80, 32, 20, True): -14.4}
# Those of problems.arrivals().
ARRIVALS = ((4, 50, 0, False), (4, 5, 10, False), (6, 20, 10, True))
SAMSON = Path(__file__).resolve().parents[3] / "shared/data/real/spectral_library_samson.mat"


def solve(lab: Lab, a: np.ndarray, b: np.ndarray, *options: str) -> np.ndarray:
    np.savez(lab.work / "given.npz", A=a, b=b)
    command = ["stela", "solve", "given.npz", "--quiet", "-o", "estimate.npy", *options]
    subprocess.run(command, cwd=lab.work, check=True)
    return np.load(lab.work / "estimate.npy")


def single(name: str, lab: Lab) -> Iterator[Finding]:
    scored = slice(name == "big", None)
    for snr, most in zip((10, 20, 40), SINGLE[name]):
        drawn = (problems.single(name, snr, seed) for seed in range(3))
        errors = [problems.nmse_db(solve(lab, a, b)[scored], x[scored]) for a, b, x in drawn]
        yield Finding(f"auto, {snr} dB", median(errors), most)


def support(name: str, lab: Lab) -> Iterator[Finding]:
    a, b, x = problems.single(name, 20)
    found, true = solve(lab, a, b, "--prune=0.5", "--probability=chances.npy") != 0, x != 0
    f1 = 2 * (found & true).sum() / (found.sum() + true.sum())
    yield Finding("1 minus F1 of --prune 0.5", 100 * (1 - f1), 12, "%")
    yield Finding("false, of P above 0.9",
                  100 * (1 - true[np.load(lab.work / "chances.npy") > 0.9].mean()), 10, "%")


def joint(lab: Lab) -> Iterator[Finding]:
    for arguments, most in JOINT.items():
        _, _, active, width, snr, _ = arguments
        a, b, x = problems.joint(*arguments)
        error = problems.nmse_db(solve(lab, a, b, f"--joint={width}"), x)
        yield Finding(f"{active} active, L = {width}, {snr} dB", error, most)


def arrivals(lab: Lab) -> Iterator[Finding]:
    for apart, snapshots, snr, coherent in ARRIVALS:
        a, b, x = problems.arrivals(apart, snapshots, snr, coherent)
        resolved = problems.resolved(solve(lab, a, b, f"--joint={snapshots}"), x, snapshots)
        yield Finding(f"unresolved, {apart}°, L = {snapshots}", 100 * (1 - resolved), 3, "%")


def loss_to_lasso(lab: Lab, a: np.ndarray, b: np.ndarray, x: np.ndarray, *options: str) -> float:
    """In dB, to the LASSO at the one λ that is best for these signals."""
    grid = abs(a.T @ b).max(0).mean() * np.geomspace(0.3, 1e-6, 24)
    best = min(problems.nmse_db(solve(lab, a, b, f"--lambda={value}", *options), x) for value in grid)
    return problems.nmse_db(solve(lab, a, b, *options), x) - best


def spectra(lab: Lab) -> Iterator[Finding]:
    """Mixtures of three measured spectra."""
    subprocess.run(["stela", "convert", f"{SAMSON}:A", "-o", lab.work / "samson.npy"], check=True)
    a, rng = np.load(lab.work / "samson.npy"), np.random.default_rng(0)
    for snr in 30, 50:
        x = abs(problems.sparse(a.shape[1], 3, 100, rng))
        b = problems.measure(a, x, snr, rng)
        yield Finding(f"minus best lasso, {snr} dB", loss_to_lasso(lab, a, b, x), 0)
        yield Finding("the same with --nonneg", loss_to_lasso(lab, a, b, x, "--nonneg"), 0)


def patches(lab: Lab) -> Iterator[Finding]:
    """The DCT of 16×16 patches of photographs, from 128 measurements."""
    import pywt.data
    import scipy.fft

    rng = np.random.default_rng(0)
    for photograph in pywt.data.camera, pywt.data.ascent:
        tiles = photograph().reshape(32, 16, 32, 16).swapaxes(1, 2).reshape(-1, 16, 16)[::5]
        x = scipy.fft.dctn(tiles / 255, axes=(1, 2), norm="ortho").reshape(-1, 256).T
        a = problems.unit(rng.standard_normal((128, 256)))
        yield Finding(f"minus best lasso, {photograph.__name__}", loss_to_lasso(lab, a, a @ x, x), 1)


def tables(lab: Lab) -> Iterator[Finding]:
    """Held-out R², over five folds."""
    from sklearn import datasets, linear_model, metrics, model_selection, pipeline, preprocessing

    for name in "diabetes", "breast_cancer", "wine":
        a, b = getattr(datasets, f"load_{name}")(return_X_y=True)
        b, losses = b.astype(float), []
        for seen, held in model_selection.KFold(5, shuffle=True, random_state=0).split(a):
            peer = pipeline.make_pipeline(preprocessing.StandardScaler(),
                                          linear_model.LassoCV(max_iter=100_000))
            x = solve(lab, a[seen], b[seen], "--intercept").ravel()
            losses.append(peer.fit(a[seen], b[seen]).score(a[held], b[held])
                          - metrics.r2_score(b[held], a[held] @ x[:-1] + x[-1]))
        yield Finding(f"R² below LassoCV's, {name.split('_')[-1]}", 100 * np.mean(losses), 2, "%")


ROWS = {
    **{f"single-{name}": partial(single, name) for name in SINGLE},
    **{f"support-{name}": partial(support, name) for name in COHERENT},
    "joint": joint,
    "arrivals": arrivals,
    "patches": patches,
    "tables": tables,
    **({"spectra": spectra} if SAMSON.exists() else {}),
}
