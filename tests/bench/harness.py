"""Times our tools as whole processes beside warm peers, files included, and prints the table."""

import importlib.util
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from unittest.mock import patch

from report import Table, pick

PEERS = Path(__file__).resolve().parent / "peers"
CORES = len(os.sched_getaffinity(0))
# SCALE shrinks the counts of signals, to try the benchmark itself.
SCALE = float(os.environ.get("SCALE", 1))
RUNS = int(os.environ.get("RUNS", 5))
# What holds each side to an instruction set, named as STELA_SIMD names it.
INSTRUCTION_SETS = {
    "native": {},
    "avx2": {"STELA_SIMD": "avx2", "OPENBLAS_CORETYPE": "Haswell", "ATEN_CPU_CAPABILITY": "avx2",
             "MKL_ENABLE_INSTRUCTIONS": "AVX2", "ONEDNN_MAX_CPU_ISA": "AVX2",
             "NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "",
             "PYTHONWARNINGS": "ignore:During parsing",  # each NumPy knows only some of these
             "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512F AVX512CD AVX512_SKX AVX512_CLX "
                                         "AVX512_CNL AVX512_ICL AVX512_SPR"},
}
UNCONVERGED = 3  # the exit status of a result in which some signals missed the tolerance
HOW_TO_GET = {
    "torch": "pip install torch, or apt-get install python3-torch",
    "sklearn": "pip install scikit-learn, or apt-get install python3-sklearn",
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
    note: str = ""

    def cells(self) -> list[str]:
        ratio = self.theirs / self.ours.seconds
        target = f"{self.target:g}×" + ("" if ratio >= self.target else " MISSED")
        note = self.note + ("" if self.ours.converged else "; SOME UNCONVERGED")
        return [f"{self.ours.seconds:.3g}", f"{self.ours.megabytes:.0f}", self.peer,
                f"{self.theirs:.3g}", f"{ratio:.1f}×", target, note]


@dataclass
class Job:
    rows: Callable[[], Iterator[Row]]
    needs: str = "numpy"


def scaled(count: int) -> int:
    return max(1, round(count * SCALE))


def run(command: str) -> Run:
    """A command with " | " in it runs in the shell, and its memory is that of its largest stage."""
    words = ["bash", "-o", "pipefail", "-c", command] if " | " in command else shlex.split(command)
    with tempfile.TemporaryFile("w+") as output:
        start = time.perf_counter()
        process = subprocess.Popen(words, stdout=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode not in (0, UNCONVERGED):
            raise subprocess.CalledProcessError(process.returncode, command)
        output.seek(0)
        return Run(seconds, usage.ru_maxrss / 1024, output.read(), process.returncode == 0)


def best(command: str, output: str = "") -> Run:
    """The fastest of up to RUNS runs, begun within three seconds of the end of the first, which
    warms the machine as a peer's untimed run does.

    `output` is removed before each, as replacing a file waits for the disk, which no peer does.
    """
    runs: list[Run] = []
    while len(runs) < RUNS and sum(each.seconds for each in runs[1:]) < 3:
        if output:
            Path(output).unlink(missing_ok=True)
        runs.append(run(command))
    return min(runs, key=lambda each: each.seconds)


def run_peer(script: str, arguments: str, share: float = 1) -> float:
    """A warm peer's seconds for the whole job, from a run on a `share` of it.

    A peer times itself, with driver.report(), so that Python's start and its imports are left out.
    Only its time on the signals is scaled up: a factorisation counts once, as in a full run.
    """
    printed = run(f"{shlex.join([sys.executable, str(PEERS / script)])} {arguments}").output
    preparing, work = map(float, printed.splitlines()[-1].split())
    return preparing + work / share


def nmse(estimate: str, truth: str) -> float:
    scores = run(f"stela eval {estimate} --truth {truth} --format json").output
    return float(json.loads(scores)["nmse_db"])


def subject_jobs(kind: str) -> dict[str, Job]:
    """The dicts called `kind`, BENCH or BREADTH, of every jobs_SUBJECT.py beside this file."""
    modules = [importlib.import_module(path.stem) for path in sorted(PEERS.parent.glob("jobs_*.py"))]
    return {name: job for module in modules for name, job in getattr(module, kind).items()}


def instruction_sets() -> list[str]:
    """Those that SIMD names; else the CPU's own and, if that is AVX-512, AVX2 as well."""
    wide = "avx512f" in Path("/proc/cpuinfo").read_text()
    return pick(INSTRUCTION_SETS, os.environ.get("SIMD", "*" if wide else "native").split())


def time_job(name: str, job: Job, simd: str, table: Table) -> None:
    if importlib.util.find_spec(job.needs) is None:
        how = HOW_TO_GET.get(job.needs, f"it needs Python's {job.needs}")
        raise FileNotFoundError(f"{how}; PYTHON=... picks the interpreter")
    with tempfile.TemporaryDirectory() as folder, patch.dict(os.environ, INSTRUCTION_SETS[simd]):
        os.chdir(folder)
        for row in job.rows():
            table.row(name, simd, *row.cells())


def main(jobs: dict[str, Job]) -> None:
    """Times the jobs named on the command line, or all."""
    names = pick(jobs, sys.argv[1:])
    # Let OpenBLAS choose its best kernel, for both sides.
    for setting in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(setting, None)
    print(f"{CORES} cores. Seconds for stela's whole process, and for a warm peer in "
          f"{sys.executable}.\n")
    table = Table({"Job": 16, "SIMD": 6, "stela": 7, "MB": 4, "Peer": 28, "Its time": 7,
                   "Ratio": 6, "Target": 10, "Notes": 52})
    skipped, failed = set(), []
    for name, simd in product(names, instruction_sets()):
        try:
            time_job(name, jobs[name], simd, table)
        except FileNotFoundError as lack:
            skipped.add(f"skipped {name}: {lack}")
        except subprocess.CalledProcessError as failure:
            failed.append(f"FAILED {name}: {failure}")
    print("", *sorted(skipped), *failed, sep="\n")
    sys.exit(1 if failed else 0)
