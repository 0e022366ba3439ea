"""The speed targets: 250×500, sparsity 0.1, 20 dB and float32, unless a job says otherwise."""

from functools import partial

import jobs
from harness import SCALE, Job, main, subject_jobs
from jobs import Peer, Problem

MANY = Problem(65536, 8192)
OTHER_NETWORKS = ("alista", "alista-d", "hyperlista", "tilista", "lista", "lista-cp", "lista-ss",
                  "lista-cpss")
# How sparse a network's layers are, and so its speed, depends on its training. A trial cuts it short.
TRAINING = "--steps 160" if SCALE < 1 else ""
LASSO = Peer("scikit-learn Lasso, Gram", "scikit.py", "--method lasso --lambda 0.035", 8)
LARGE = Peer("scikit-learn Lasso", "scikit.py", "--method lasso --lambda-ratio 0.02", 3)
OMP = Peer("scikit-learn sparse_encode", "scikit.py", "--method omp --nonzeros 50", 32)
LASSO_CV = Peer("scikit-learn LassoCV", "scikit.py", "--method cv", 10)
VAMP = Peer("EM-VAMP in NumPy", "vamp.py", "", 4)


def solver(problem: Problem, options: str, peers: list[Peer]) -> Job:
    needs = "sklearn" if peers[0].script == "scikit.py" else "numpy"
    return Job(partial(jobs.solver, problem, options, peers), needs)


JOBS = {
    "lstela": Job(partial(jobs.network, MANY, "lstela", 10), "torch"),
    "l-lstela": Job(partial(jobs.network, MANY, "l-lstela", 10), "torch"),
    "lstela-large": Job(partial(jobs.network, Problem(256, 128, 2000, 4000), "lstela", 4,
                                "--steps 20"), "torch"),
    "lamp": Job(partial(jobs.lamp, 3), "torch"),
    **{name: Job(partial(jobs.network, MANY, name, 4, TRAINING), "torch")
       for name in OTHER_NETWORKS},
    "step-lstela": Job(partial(jobs.training_step, "lstela", 6), "torch"),
    "step-lista-cpss": Job(partial(jobs.training_step, "lista-cpss", 2), "torch"),
    "lasso": solver(Problem(8192, 1024, precision="f64"), "--lambda 0.035", LASSO.and_parallel()),
    "lasso-large": solver(Problem(1, rows=2000, cols=10000, precision="f64", sparsity=0.02),
                          "--lambda-ratio 0.02", [LARGE]),
    "lasso-samson": Job(partial(jobs.samson, 8), "sklearn"),
    "omp": solver(Problem(32768, 2048, precision="f64"), "--method omp --nonzeros 50",
                  OMP.and_parallel()),
    "auto": solver(Problem(16384, 2048), "", VAMP.and_parallel()),
    "auto-cosine": solver(Problem(128, 8, dictionary="--kind cosine", precision="f64"), "",
                          LASSO_CV.and_parallel()),
    "gen-data": Job(partial(jobs.gen_data, Problem(65536, precision="f64"), 2)),
    "eval": Job(partial(jobs.evaluate, Problem(65536, 1), 2)),
    "text": Job(partial(jobs.read_text, Problem(16384, 1, precision="f64"), 2)),
    "one-signal": Job(partial(jobs.one_signal, 4)),
    "threads": Job(partial(jobs.threads, 1.8)),
}

if __name__ == "__main__":
    main(JOBS | subject_jobs("BENCH"))
