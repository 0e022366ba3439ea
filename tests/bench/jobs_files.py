"""A pipeline beside the same stages through files, and reading files beside Python."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import PEERS, Job, Row, best, run, run_peer, scaled
from jobs import Problem


def pipeline() -> Iterator[Row]:
    problem = Problem(200_000, precision="f64")
    problem.write_dictionary()
    count = problem.counts[0]
    generate, solve = problem.gen_data(count), f"stela solve --model {problem.model('lstela')}"
    stages = f"{generate} -o data.npz", f"{solve} data.npz -o result.npz", "stela eval result.npz"
    files = sum(run(stage).seconds for stage in stages)
    for path in Path().glob("*.npz"):
        path.unlink()
    piped = run(f"{generate} | {solve} | stela eval")
    yield Row(piped, "stela, through files", files, 1, f"{count} signals; each stage under 150 MB")


def loading() -> Iterator[Row]:
    run(f"{shlex.join([sys.executable, str(PEERS / 'loading.py')])} samples {scaled(20_000)}")
    for tool, source, suffix, peer in (
        ("sparse", "csc.npz", "npz", "scipy.sparse.load_npz"),
        ("sparse", "csr.npz", "npz", "scipy.sparse.load_npz"),
        ("sparse", "a.mtx", "npz", "scipy.io.mmread"),
        ("table", "table.csv", "npy", "pandas.read_csv"),
        ("picture", "picture.png", "npy", "Pillow"),
    ):
        ours = best(f"stela convert {source} --to {suffix} -o /dev/null")
        theirs = run_peer("loading.py", f"{tool} {source}")
        yield Row(ours, peer, theirs, 1, f"{source}, {Path(source).stat().st_size / 1e6:.0f} MB")


BENCH = {"pipeline": Job(pipeline)}
BREADTH = {"loading": Job(loading, needs="pandas")}
