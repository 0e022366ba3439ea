"""EM-VAMP in NumPy, with the updates and the stopping rule of stela's, for unit columns.
It is spared the further tries that stela gives a hard signal, and all those of a small dictionary."""

from argparse import Namespace

import driver
import numpy as np

ITERATIONS, DAMPING, SETTLED = 100, 0.85, 1e-3
Array = np.ndarray


def squares(v: Array) -> Array:
    return v.real**2 + v.imag**2 if np.iscomplexobj(v) else v * v


def total(v: Array) -> Array:
    return v.sum(1, keepdims=True)


def inner(u: Array, v: Array) -> Array:
    return np.einsum("ij,ij->i", u, v)[:, None]


def denoise(r: Array, tau: Array, rate: Array, variance: Array) -> tuple[Array, ...]:
    """Under a Bernoulli-Gaussian prior: the mean, and the expected nonzeros, energy and error."""
    half = 1 if np.iscomplexobj(r) else 0.5
    gain, size = variance / (variance + tau), squares(r)
    active = size * (-half * gain / tau)
    active += np.log((1 - rate) / rate) + half * np.log1p(variance / tau)
    np.exp(np.clip(active, -30, 30, out=active), out=active)
    active += 1
    np.reciprocal(active, out=active)
    nonzeros = total(active)
    size *= active
    energy = gain**2 * total(size) + gain * tau * nonzeros
    error = gain**2 * inner(size, 1 - active) + gain * tau * nonzeros
    active *= gain
    return r * active, nonzeros, energy, error


def prepare(a: Array, _: Namespace) -> driver.Solve:
    rows, cols = a.shape
    u, s, vh = np.linalg.svd(a, full_matrices=False)
    rank, v, v_conj = len(s), np.ascontiguousarray(vh.T), vh.conj()

    def solve(b: Array) -> Array:
        result = np.zeros((len(b), cols), b.dtype)
        live = np.flatnonzero(b.any(1))  # a zero signal has no prior to learn
        b = b[live]
        y = b @ u.conj()
        energy = total(squares(b))
        outside = np.maximum(energy - total(squares(y)), 0) * (rank < rows)
        tau2, noise = energy / (s @ s), energy / rows / 10
        rate = np.full_like(energy, 0.3 * rank / cols)
        variance = tau2 / rate
        x, r2 = result[live], result[live]
        for step in range(ITERATIONS):
            # The linear estimate, and the noise that it implies.
            inverse = 1 / (s * s * tau2 + noise)
            misfit = (y - s * (r2 @ v)) * inverse
            unexplained = noise * total(inverse)
            explained = rank - unexplained
            r1 = (misfit * s * (tau2 * cols / explained)) @ v_conj + r2
            tau1 = tau2 * (cols - explained) / explained
            learnt = (noise**2 * total(squares(misfit)) + outside) / (rows - rank + unexplained)
            falling = learnt < 0.8 * noise
            noise = np.maximum(learnt, noise / 2)

            # The sparse estimate, and the prior that it implies.
            last_x = x
            x, nonzeros, power, error = denoise(r1, tau1, rate, variance)
            rate = np.maximum(nonzeros * (rank / (rank + 2)), 0.1) / cols
            variance = power / nonzeros
            alpha = np.clip(error / cols / tau1, 1e-6, 0.99)
            damping = DAMPING if step else 1
            r1 *= -alpha
            r1 += x
            r1 *= damping / (1 - alpha)
            r2 *= 1 - damping
            r2 += r1
            tau2 = ((1 - damping) * tau2**0.5 + damping * (tau1 * alpha / (1 - alpha)) ** 0.5) ** 2

            moving = total(squares(x - last_x)) > SETTLED * error
            going = (moving | falling)[:, 0] & (step + 1 < ITERATIONS)
            if not going.all():
                result[live[~going]] = x[~going]
                state = live, y, outside, x, r2, tau2, noise, rate, variance
                live, y, outside, x, r2, tau2, noise, rate, variance = (
                    each[going] for each in state)
            if len(live) == 0:
                break
        return result

    return driver.in_batches(solve, max(256, 128_000 // cols))


if __name__ == "__main__":
    driver.main(prepare)
