"""Times bayes.py: A.npy b.npy x.npy, with --method sample, or m-sbl and the noise and width."""

import argparse

import bayes
import driver
import numpy as np


def main() -> None:
    parser = argparse.ArgumentParser()
    for name in ("dictionary", "measurements", "output", "--method"):
        parser.add_argument(name)
    parser.add_argument("--joint", type=int, default=1)
    parser.add_argument("--snr", type=float)
    options = parser.parse_args()

    def solve(a: np.ndarray, b: np.ndarray) -> np.ndarray:
        if options.method == "sample":
            return bayes.sample(a, b)[0]
        return bayes.m_sbl(a, b, (abs(b) ** 2).mean() / (1 + 10 ** (options.snr / 10)))

    def work(a: np.ndarray, most: int | None = None) -> None:
        b = np.load(options.measurements)
        groups = np.hsplit(b, b.shape[1] // options.joint)[:most]
        np.save(options.output, np.hstack([solve(a, group.copy()) for group in groups]))

    driver.report(lambda: np.load(options.dictionary), work, lambda a: work(a, 1))


if __name__ == "__main__":
    main()
