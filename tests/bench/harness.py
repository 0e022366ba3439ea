"""Times our tools and their peers as whole processes, files included, and prints the table."""

import importlib.util
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from report import Table, pick

PEERS = Path(__file__).resolve().parent / "peers"
CORES = len(os.sched_getaffinity(0))
# SCALE shrinks the counts of signals, to try the benchmark itself.
SCALE = float(os.environ.get("SCALE", 1))
UNCONVERGED = 3  # the exit status of a result in which some signals missed the tolerance
HOW_TO_GET = {
    "torch": "pip install torch, or apt-get install python3-torch",
    "sklearn": "pip install scikit-learn, or apt-get install python3-sklearn",
    "numpy": "pip install numpy",
}


@dataclass
class Run:
    seconds: float
    megabytes: float
    output: str
    converged: bool = True


@dataclass
class Row:
    """One comparison. `theirs` is for the same amount of work as `ours`."""

    ours: Run
    peer: str
    theirs: float
    target: float
    imports: float = 0  # the part of `theirs` that starts Python and loads its modules
    note: str = ""

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours.seconds
        warm_ratio = (self.theirs - self.imports) / self.ours.seconds
        target = f"{self.target:g}×" + ("" if ratio >= self.target else " MISSED")
        note = self.note + ("" if self.ours.converged else "; SOME UNCONVERGED")
        return [f"{self.ours.seconds:.3g}", f"{self.ours.megabytes:.0f}", self.peer,
                f"{self.theirs:.3g}", f"{ratio:.1f}×", target, f"{warm_ratio:.1f}×", note]


@dataclass
class Job:
    rows: Callable[[], Iterator[Row]]
    needs: str = "numpy"
    environment: dict[str, str] = field(default_factory=dict)


def scaled(count: int) -> int:
    return max(1, round(count * SCALE))


def run(command: str) -> Run:
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(shlex.split(command), stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, UNCONVERGED):
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, output.read(), process.returncode == 0)


def best(command: str) -> Run:
    """The fastest of up to five runs, begun within three seconds. Peers get the same."""
    runs = [run(command)]
    while len(runs) < 5 and sum(each.seconds for each in runs) < 3:
        runs.append(run(command))
    return min(runs, key=lambda each: each.seconds)


def run_peer(script: str, arguments: str, share: float = 1) -> tuple[float, float]:
    """A peer's seconds for the whole job, and for its imports, from a run on a `share` of the job.

    A peer prints the seconds that it spent preparing, and on the signals. Only the latter are
    scaled up: imports, factorisations and warming up count once, as they would in a full run.
    """
    command = f"{shlex.join([sys.executable, str(PEERS / script)])} {arguments}"
    timed = best(command + (" --warm-up" if share < 1 else ""))
    preparing, work = map(float, timed.output.split())
    return timed.seconds - work + work / share, timed.seconds - preparing - work


def nmse(estimate: str, truth: str) -> float:
    scores = run(f"stela eval {estimate} --truth {truth} --format json").output
    return float(json.loads(scores)["nmse_db"])


def time_job(name: str, job: Job, table: Table) -> None:
    outside = dict(os.environ)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(job.environment)
        try:
            for row in job.rows():
                table.row(name, *row.cells())
        finally:
            os.environ.clear()
            os.environ.update(outside)


def main(jobs: dict[str, Job]) -> None:
    """Times the jobs named on the command line, or all."""
    names = pick(jobs, sys.argv[1:])
    # Let OpenBLAS choose its best kernel, for both sides.
    for setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(setting, None)
    print(f"{CORES} cores. Seconds for the whole process; peers run by {sys.executable}.\n"
          "Warm is the ratio if starting Python and its imports were free.\n")
    table = Table({"Job": 16, "stela": 7, "MB": 4, "Peer": 28, "Its time": 7, "Ratio": 6,
                   "Target": 10, "Warm": 6, "Notes": 52})
    skipped, failed = [], []
    for name in names:
        module = jobs[name].needs
        try:
            if importlib.util.find_spec(module) is None:
                raise FileNotFoundError(f"{HOW_TO_GET[module]}; PYTHON=... picks the interpreter")
            time_job(name, jobs[name], table)
        except FileNotFoundError as lack:
            skipped.append(f"skipped {name}: {lack}")
        except subprocess.CalledProcessError as failure:
            failed.append(f"FAILED {name}: {failure}")
    print("", *skipped, *failed, sep="\n")
    sys.exit(1 if failed else 0)
