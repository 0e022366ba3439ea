"""Paths of λ and regression with an intercept, beside scikit-learn."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Job, Row, best, run, run_peer, scaled
from jobs import Problem


def regression(job: str, options: str, problem: Problem) -> Iterator[Row]:
    problem.write_dictionary()
    run(f"{problem.gen_data(scaled(problem.count))} -o problem.npz")
    yield Row(best(f"stela solve problem.npz {options} -o result.npz"), "scikit-learn",
              run_peer("regression.py", job), 2)


def regression_job(job: str, options: str, count: int, rows: int, cols: int) -> Job:
    problem = Problem(count, rows=rows, cols=cols, precision="f64")
    return Job(partial(regression, job, options, problem), "sklearn")


PATH = "--lambda " + ",".join(map(str, np.geomspace(1, 0.01, 200)))
BENCH = {}
BREADTH = {
    "path-200": regression_job("path", PATH, 64, 250, 500),
    "intercept": regression_job("intercept", f"--intercept --standardize --lambda {0.1 * 250**0.5}",
                                512, 250, 500),
    "intercept-cv": regression_job("cv", "--intercept --standardize --lambda cv", 1, 5000, 200),
}
