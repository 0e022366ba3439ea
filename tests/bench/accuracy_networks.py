"""The accuracy of the learned AMP, and of LSTELA on signals that share a support."""

import json
import subprocess
import time
from collections.abc import Iterator

import numpy as np
from findings import Finding, Lab

SIZE = "--rows 250 --cols 500"
# The dictionary, the signals, the layers, and the most NMSE.
LAMP = {
    "8 layers, 20 dB": (SIZE, "--snr 20", 8, -22.7),
    "12 layers, 20 dB": (SIZE, "--snr 20", 12, -23.35),
    "noiseless": (SIZE, "", 16, -85),
    "cosine, sparsity 0.05, 20 dB": (f"{SIZE} --kind cosine", "--sparsity 0.05 --snr 20", 16, -17.3),
    "condition 50, 20 dB": (f"{SIZE} --condition 50", "--snr 20", 16, -14.2),
}


def stela(lab: Lab, words: str) -> bytes:
    return subprocess.check_output(["stela", *words.split(), "--quiet"], cwd=lab.work)


def train_and_test(lab: Lab, dictionary: str, signals: str, network: str) -> tuple[float, int]:
    """The NMSE on fresh signals, and the seconds of training."""
    stela(lab, f"gen-dict {dictionary} -o A.npy")
    start = time.perf_counter()
    stela(lab, f"train A.npy {signals} {network} -o model.json")
    seconds = round(time.perf_counter() - start)
    stela(lab, f"gen-data A.npy {signals} --count 4096 --seed 1 -o test.npz")
    stela(lab, "solve test.npz --model model.json -o result.npz")
    return json.loads(stela(lab, "eval result.npz --format json"))["nmse_db"], seconds


def lamp(lab: Lab) -> Iterator[Finding]:
    for what, (dictionary, signals, layers, most) in LAMP.items():
        nmse, seconds = train_and_test(lab, dictionary, signals, f"--method lamp --layers {layers}")
        timing = {"seconds": seconds, "most_seconds": 5} if layers == 8 else {}
        yield Finding(what, nmse, most, **timing)


def lamp_patches(lab: Lab) -> Iterator[Finding]:
    """Each photograph in turn is left out of training, and tested on."""
    from peers import patches  # the other rows need neither PyWavelets nor scikit-learn

    a, photographs, losses = patches.dictionary(), patches.photographs(), []
    for name, photograph in photographs.items():
        others = [image for key, image in photographs.items() if key != name]
        training, x = patches.coefficients(others, 4000, 0), patches.coefficients([photograph], 2000, 1)
        np.savez(lab.work / "pairs.npz", A=a, b=a @ training, x=training)
        np.savez(lab.work / "test.npz", A=a, b=a @ x)
        stela(lab, "train pairs.npz --method lamp --layers 10 -o model.json")
        stela(lab, "solve test.npz --model model.json -o estimate.npy")
        linear, learned = patches.wiener(a, training, a @ x), np.load(lab.work / "estimate.npy")
        losses.append(patches.psnr(linear, x) - patches.psnr(learned, x))
        yield Finding(f"{name}: Wiener's PSNR minus lamp's", losses[-1], np.inf)
    yield Finding("the mean of those", float(np.mean(losses)), -1.2)


def joint_lstela(lab: Lab) -> Iterator[Finding]:
    nmse, _ = train_and_test(lab, "--rows 100 --cols 500", "--nonzeros 40 --joint 8 --snr 20", "")
    yield Finding("100×500, 40 active, L = 8, 20 dB", nmse, -21)


ROWS = {"lamp": lamp, "lamp-patches": lamp_patches, "lstela-joint": joint_lstela}
