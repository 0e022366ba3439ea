"""Looks for cliffs: other sizes, counts, types and interfaces. No job may lose to its peer."""

from dataclasses import replace
from functools import partial

import jobs
from harness import Job, main, subject_jobs
from jobs import Peer, Problem

USUAL = Problem(16384, 4096)
PROBLEMS = {
    "17x43": Problem(262144, 65536, 17, 43),
    "64x256": Problem(65536, 16384, 64, 256, sparsity=0.05),
    "333x777": Problem(8192, 2048, 333, 777),
    "2000x4000": Problem(256, 128, 2000, 4000),
    "tall": replace(USUAL, rows=500, cols=250),
    "1": Problem(1),
    "100": Problem(100),
    "1e5": Problem(10**5, 16384, 64, 256, sparsity=0.05),
    "1e6": Problem(10**6, 16384, 64, 256, sparsity=0.05),
    "pipes": replace(USUAL, through="pipes"),
    "library": replace(USUAL, through="library"),
    "library-1": Problem(1, through="library"),
    "library-100": Problem(100, through="library"),
    "f64": replace(USUAL, precision="f64"),
    "complex": Problem(4096, 1024, dictionary="--complex"),
}


def lighter(problem: Problem, ours: int, theirs: int) -> Problem:
    """The problem with so many times fewer signals; a count that is the point of it stays."""
    if problem.count in (1, 100, 10**5, 10**6):
        return replace(problem, peer_count=problem.peer_count // theirs)
    return replace(problem, count=problem.count // ours, peer_count=problem.peer_count // theirs)


def jobs_for(name: str, problem: Problem) -> dict[str, Job]:
    def solver(options: str, peer: Peer, fewer: int, needs: str) -> Job:
        smaller = lighter(problem, 4, fewer)
        return Job(partial(jobs.solver, smaller, options, [peer]), needs)

    found = {
        f"lstela-{name}": Job(partial(jobs.network, problem, "lstela", 1, "--steps 20"), "torch"),
        f"lamp-{name}": Job(partial(jobs.network, problem, "lamp", 1, "--layers 8 --steps 120"),
                            "torch"),
        f"vamp-{name}": solver("--method vamp", Peer("EM-VAMP in NumPy", "vamp.py", "", 1), 4,
                               "numpy"),
    }
    if "--complex" not in problem.dictionary:  # which scikit-learn does not take
        for method, option in (("lasso", "--lambda-ratio 0.02"),
                               ("omp", f"--nonzeros {round(problem.sparsity * problem.cols)}")):
            options = f"--method {method} {option}"
            peer = Peer("scikit-learn", "scikit.py", options, 1)
            found[f"{method}-{name}"] = solver(options, peer, 16, "sklearn")
    return found


if __name__ == "__main__":
    ours = {key: job for item in PROBLEMS.items() for key, job in jobs_for(*item).items()}
    main(ours | subject_jobs("BREADTH"))
