"""usage: training.py BUNDLE METHOD STEPS. Prints the seconds of so many Adam steps in PyTorch."""

import sys
import time
from collections.abc import Callable

import networks
import numpy as np
import torch
from torch import Tensor

LAYERS, BATCH, WARM_UP = 16, 64, 3
Trainee = tuple[list[Tensor], Callable[[Tensor], Tensor]]


def lstela(a: Tensor) -> Trainee:
    """With the smoothed selection, as its paper trains it."""
    c1 = torch.tensor(0.04, requires_grad=True)
    c2 = torch.full((LAYERS,), 0.1, requires_grad=True)
    pinv, mu = torch.linalg.pinv(a), networks.coherence(a)
    return [c1, c2], lambda b: networks.lstela(a, pinv, b, c1 * mu, c2, tau=0.1)


def lista_cpss(a: Tensor) -> Trainee:
    step = 1 / torch.linalg.matrix_norm(a, 2) ** 2
    weights = [(step * a).requires_grad_() for _ in range(LAYERS)]
    thresholds = torch.full((LAYERS,), 0.4 * float(step), requires_grad=True)
    support = [min(0.012 * (layer + 1), 0.13) for layer in range(LAYERS)]
    return [*weights, thresholds], lambda b: networks.coupled(a, b, weights, thresholds, support)


def main(bundle: str, method: str, steps: str) -> None:
    with np.load(bundle) as arrays:
        a, b, x = (torch.from_numpy(arrays[name]) for name in ("A", "b", "x"))
    parameters, network = {"lstela": lstela, "lista-cpss": lista_cpss}[method](a)
    adam = torch.optim.Adam(parameters, lr=5e-4, fused=True)
    for step in range(-WARM_UP, int(steps)):
        if step == 0:
            start = time.perf_counter()
        batch = torch.randint(b.shape[1], (BATCH,))
        adam.zero_grad()
        ((network(b.T[batch]) - x.T[batch]).square().sum() / BATCH).backward()
        adam.step()
    print(0, time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
