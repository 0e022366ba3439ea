"""Pipes against files, paths of λ, and regressions with an intercept."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from harness import Job, Row, best, run, run_peer, scaled
from jobs import Problem


def pipeline() -> Iterator[Row]:
    """The README's pipeline must be no slower than the same steps through files."""
    problem = Problem(200_000, precision="f64")
    problem.write_dictionary()
    generate = problem.gen_data(scaled(problem.count))
    solve = f"stela solve --model {problem.model('lstela', '--steps 20')} --quiet"
    steps = (f"{generate} -o data.npz", f"{solve} data.npz -o result.npz", "stela eval result.npz")
    through_files = sum(best(step).seconds for step in steps)
    yield Row(best(f"{generate} | {solve} | stela eval"), "stela through files", through_files, 1,
              "the largest stage must be under 150 MB")


def regression(job: str, options: str, problem: Problem) -> Iterator[Row]:
    problem.write_dictionary()
    run(f"{problem.gen_data(scaled(problem.count))} -o problem.npz")
    yield Row(best(f"stela solve problem.npz {options} -o result.npz"), "scikit-learn",
              run_peer("regression.py", job), 2)


def regression_job(job: str, options: str, count: int, rows: int, cols: int) -> Job:
    problem = Problem(count, rows=rows, cols=cols, precision="f64")
    return Job(partial(regression, job, options, problem), "sklearn")


PATH = "--lambda " + ",".join(map(str, np.geomspace(1, 0.01, 200)))
BENCH = {"pipeline": Job(pipeline)}
BREADTH = {
    "path-200": regression_job("path", PATH, 64, 250, 500),
    "intercept": regression_job("intercept", f"--intercept --standardize --lambda {0.1 * 250**0.5}",
                                512, 250, 500),
    "intercept-cv": regression_job("cv", "--intercept --standardize --lambda cv", 1, 5000, 200),
}
