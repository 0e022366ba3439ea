"""The networks in PyTorch, run on a model that stela trained for a dictionary of unit columns."""

import math
from argparse import Namespace
from collections.abc import Callable, Sequence

import driver
import numpy as np
import torch
from torch import Tensor

Numbers = Sequence[float] | Tensor
Network = Callable[[Tensor], Tensor]


def shrink(z: Tensor, threshold: Tensor) -> Tensor:
    if z.is_complex():
        return z * (1 - threshold / z.abs().clamp_min(1e-30)).clamp_min(0)
    return z - z.clamp(-threshold, threshold)


def select(z: Tensor, threshold: Tensor, fraction: Tensor | float) -> Tensor:
    """Shrinks all but the largest entries. NumPy ranks them faster than topk or kthvalue."""
    if isinstance(fraction, float) and fraction <= 0:
        return shrink(z, threshold)
    size, cols = z.detach().abs(), z.shape[1]
    if isinstance(fraction, float):
        at = max(cols - math.ceil(fraction * cols), 0)
        cut = torch.from_numpy(np.partition(size.numpy(), at)[:, at, None])
    else:
        trusted = (fraction * cols).ceil().long()
        cut = torch.from_numpy(np.sort(size.numpy())).gather(1, (cols - trusted).clamp(0, cols - 1))
        cut = cut.masked_fill(trusted <= 0, math.inf)
    return torch.where(size >= torch.maximum(cut, threshold.detach()), z, shrink(z, threshold))


def smooth_select(z: Tensor, threshold: Tensor, fraction: Tensor, tau: float) -> Tensor:
    """Eq. (13) and (14) of the LSTELA paper."""
    shrunk, cols = shrink(z, threshold), z.shape[1]
    order = torch.from_numpy(np.argsort(z.detach().abs().numpy()))
    rank = torch.empty_like(z).scatter_(1, order, (torch.arange(1, cols + 1) / cols).expand_as(z))
    return shrunk + shrunk.sign() * torch.sigmoid((rank - 1 + fraction) / tau) * threshold


def l1(v: Tensor) -> Tensor:
    return v.abs().sum(1, keepdim=True).clamp_min(1e-30)


def coherence(a: Tensor, weights: Tensor | None = None) -> Tensor:
    return ((a if weights is None else weights).mH @ a).abs().fill_diagonal_(0).max()


def exact_step(residual: Tensor, image: Tensor) -> Tensor:
    slope, size = (torch.linalg.vecdot(image, v).real[:, None] for v in (residual, image))
    return (-slope / size.clamp_min(1e-30)).clamp(0, 1)


def lstela(a: Tensor, pinv: Tensor | None, b: Tensor, c1_mu: Tensor, c2: Tensor,
           tau: float = 0) -> Tensor:
    """Without `pinv`, L-LSTELA."""
    x = x_before = b.new_zeros(len(b), a.shape[1])
    r = r_before = -b
    for layer, c2_layer in enumerate(c2):
        gradient = r @ a.conj()
        error = l1(gradient if pinv is None else r @ pinv.T)
        if layer == 0:
            first_error = error
        choice = x - gradient, c1_mu * error, c2_layer * (first_error / error).log().clamp(0, 1)
        move = (smooth_select(*choice, tau) if tau else select(*choice)) - x
        image = move @ a.T
        gamma = exact_step(r, image)
        xs, rs = torch.addcmul(x, gamma, move), torch.addcmul(r, gamma, image)
        image = rs - r_before
        gamma = exact_step(rs, image)
        x, x_before = torch.addcmul(xs, gamma, xs - x_before), x
        r, r_before = torch.addcmul(rs, gamma, image), r
    return x


def coupled(a: Tensor, b: Tensor, weights: Sequence[Tensor], thresholds: Tensor,
            support: Sequence[float]) -> Tensor:
    """LISTA-CP, LISTA-CPSS, ALISTA and TiLISTA, which differ only in their M×N weights."""
    x = select(b @ weights[0], thresholds[0], support[0])
    for w, threshold, fraction in zip(weights[1:], thresholds[1:], support[1:]):
        residual = torch.addmm(b, x, a.T, alpha=-1)
        x = select(torch.addmm(x, residual, w), threshold, fraction)
    return x


def lista(b: Tensor, inputs: Sequence[Tensor], states: Sequence[Tensor], thresholds: Tensor,
          support: Sequence[float]) -> Tensor:
    x = select(b @ inputs[0], thresholds[0], support[0])
    for w1, w2, threshold, fraction in zip(inputs[1:], states[1:], thresholds[1:], support[1:]):
        x = select((b @ w1).addmm_(x, w2), threshold, fraction)
    return x


def hyperlista(a: Tensor, w: Tensor, pinv: Tensor, b: Tensor, c: Numbers, layers: int) -> Tensor:
    """`c` is c₁μ, c₂μ and c₃."""
    x = before = b.new_zeros(len(b), a.shape[1])
    for layer in range(layers):
        residual = torch.addmm(b, x, a.T, alpha=-1) if layer else b
        error = l1(residual @ pinv.T)
        if layer == 0:
            first_error = error
        momentum = c[1] * x.sign().abs().sum(1, keepdim=True)
        z = torch.addmm(x, residual, w).addcmul_(momentum, x - before)
        x, before = select(z, c[0] * error, (c[2] * (first_error / error).log()).clamp(0, 1)), x
    return x


def lamp(w: Tensor, gram: Tensor, b: Tensor, layers: Sequence[Sequence[float]]) -> Tensor:
    matched = b @ w.conj()
    x = before = v = torch.zeros_like(matched)
    slope, reals = b.real.new_zeros(len(b), 1), 2 if b.is_complex() else 1
    for layer, (step, memory, onsager, momentum, threshold, width, gain) in enumerate(layers):
        v = step * (torch.addmm(matched, x, gram, alpha=-1) if layer else matched) + (
            memory + onsager * slope) * v
        z = torch.add(x + v, x - before, alpha=momentum)
        sigma = torch.linalg.vector_norm(v, dim=1, keepdim=True) / v.shape[1] ** 0.5
        size = z.abs() / (width * sigma.clamp_min(1e-30))
        h = (size - threshold / width).clamp_(0, 1)
        gate = h * (2 - h)
        x, before = gain * z * gate, x
        slope = (gate + 2 / reals * (1 - h) * h.sign() * size).sum(1, keepdim=True) / b.shape[1]
    return x


def analytic_weights(a: Tensor) -> Tensor:
    w = torch.linalg.pinv(a).T
    return w / (w * a).sum(0)


def symmetric_weights(a: Tensor) -> Tensor:
    """The W that makes WᵀA = P·diag(scale)·P, for P = A†A, symmetric with a unit diagonal."""
    pinv = torch.linalg.pinv(a)
    projector = pinv @ a
    squares, scale = projector.square(), a.new_ones(a.shape[1])
    for _ in range(40):
        scale = scale / (squares @ scale)
    return ((projector * scale) @ pinv).T


def bind(a: Tensor, model: str) -> Network:
    method, layers, arrays = driver.read_model(model)
    values = {name: torch.from_numpy(array).to(a.real.dtype) for name, array in arrays.items()}
    support = np.ravel(arrays.get("p", np.zeros(layers))).astype(float).tolist()

    def matrices(name: str) -> list[Tensor]:
        return [values.get(f"{name}_{k + 1}", values.get(name)).T for k in range(layers)]

    if method in ("lstela", "l-lstela"):
        pinv = torch.linalg.pinv(a) if method == "lstela" else None
        c1_mu = values["c1"] * coherence(a)
        return lambda b: lstela(a, pinv, b, c1_mu, values["c2"])
    if method == "lamp":
        w = torch.linalg.solve(a @ a.mH + values["epsilon"] * torch.eye(len(a)), a)
        w = w / (w.conj() * a).sum(0).real
        names = "step", "memory", "onsager", "momentum", "threshold", "width", "gain"
        gram, numbers = a.T @ w.conj(), list(zip(*(arrays[name].tolist() for name in names)))
        return lambda b: lamp(w, gram, b, numbers)
    if method == "hyperlista":
        w, pinv = symmetric_weights(a), torch.linalg.pinv(a)
        constants = values["c1"] * coherence(a, w), values["c2"] * coherence(a, w), values["c3"]
        return lambda b: hyperlista(a, w, pinv, b, constants, layers)
    if method in ("lista", "lista-ss"):
        inputs, states = matrices("W1"), matrices("W2")
        return lambda b: lista(b, inputs, states, values["theta"], support)
    weights = [analytic_weights(a)] * layers if method.startswith("alista") else matrices("W")
    if "gamma" in values:
        weights = [gamma * w for gamma, w in zip(values["gamma"], weights)]
    return lambda b: coupled(a, b, weights, values["theta"], support)


def prepare(a: np.ndarray, options: Namespace) -> driver.Solve:
    network = torch.inference_mode()(bind(torch.from_numpy(a), options.model))
    batch = max(512, 256_000 // a.shape[1])
    return driver.in_batches(lambda b: network(torch.from_numpy(b)).numpy(), batch)


if __name__ == "__main__":
    driver.main(prepare)
