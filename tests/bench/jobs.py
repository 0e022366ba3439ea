"""The kinds of job that bench.py and breadth.py time. Each runs in an empty folder."""

import json
import os
import shlex
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from harness import CORES, Row, Run, best, nmse, run, run_peer, scaled

SAMSON = Path(__file__).resolve().parents[3] / "shared/data/real"
# Models are kept beside the tools, as training them would take most of a run.
BUILD = Path(shutil.which("stela") or ".").resolve().parents[1]
MODELS = Path(os.environ.get("MODELS", BUILD / "bench-models"))


@dataclass(frozen=True)
class Problem:
    count: int
    peer_count: int = 0  # a slow peer solves only the first so many signals
    rows: int = 250
    cols: int = 500
    dictionary: str = ""  # more options for gen-dict
    precision: str = "f32"
    sparsity: float = 0.1
    through: str = "files"  # or "pipes", or "library"

    @property
    def counts(self) -> tuple[int, int]:
        return scaled(self.count), scaled(self.peer_count or self.count)

    @property
    def signal_options(self) -> str:
        return f"--sparsity {self.sparsity} --snr 20"

    def write_dictionary(self) -> None:
        run(f"stela gen-dict --rows {self.rows} --cols {self.cols} {self.dictionary} "
            f"--precision {self.precision} -o A.npy")

    def gen_data(self, count: int) -> str:
        return (f"stela gen-data A.npy --count {count} {self.signal_options} --seed 1 "
                f"--precision {self.precision}")

    def write(self) -> None:
        """Writes A.npy, all.npz with its b.npy, and the peer's part.npz with its part.npy."""
        self.write_dictionary()
        for count, bundle, b in zip(self.counts, ("all.npz", "part.npz"), ("b.npy", "part.npy")):
            run(f"{self.gen_data(count)} -o {bundle}")
            run(f"stela convert {bundle}:b -o {b}")

    def model(self, method: str, training: str = "") -> str:
        """The quoted path of a network trained for A.npy."""
        name = f"{method}-{self.rows}x{self.cols}-{self.precision}{self.dictionary}{training}"
        path = MODELS / f"{name.replace(' ', '')}.npz"
        if not path.exists():
            MODELS.mkdir(exist_ok=True)
            run(f"stela train A.npy --method {method} {self.signal_options} {training} "
                f"-o {shlex.quote(str(path))}")
        return shlex.quote(str(path))


@dataclass(frozen=True)
class Peer:
    name: str
    script: str
    options: str
    target: float

    def and_parallel(self) -> list["Peer"]:
        """As its users call it, and split by hand over the cores, where twice as fast will do."""
        split = Peer(f"the same, {CORES} processes", self.script,
                     f"{self.options} --processes {CORES}", min(self.target, 2))
        return [self, split] if CORES > 1 else [self]


def time_solve(through: str, options: str) -> Run:
    if through == "library":
        warm = run(f"bench-library A.npy b.npy ours.npy {options}")
        return Run(float(warm.output), warm.megabytes, "")
    if through == "pipes":
        return best(f"cat b.npy | stela solve --dict A.npy {options} -q --to npy | cat >ours.npy")
    return best(f"stela solve b.npy --dict A.npy {options} --quiet -o ours.npy", "ours.npy")


def race(problem: Problem, options: str, peers: list[Peer]) -> Iterator[Row]:
    """`stela solve OPTIONS` beside each peer, on a problem that has been written."""
    count, peer_count = problem.counts
    ours = time_solve(problem.through, options)
    run(f"stela solve part.npy --dict A.npy {options} --quiet -o ours.npy")
    size = f"{count} signal{'s' * (count > 1)}" + f", peer on {peer_count}" * (peer_count < count)
    for peer in peers:
        theirs = run_peer(
            peer.script, f"A.npy part.npy theirs.npy {peer.options}", peer_count / count)
        scores = [nmse(estimate, "part.npz") for estimate in ("ours.npy", "theirs.npy")]
        note = f"{size}; {scores[0]:.1f} dB, peer {scores[1]:.1f}"
        yield Row(ours, peer.name, theirs, peer.target, note)


def solver(problem: Problem, options: str, peers: list[Peer]) -> Iterator[Row]:
    problem.write()
    yield from race(problem, options, peers)


def network(problem: Problem, method: str, target: float, training: str = "") -> Iterator[Row]:
    problem.write()
    model = f"--model {problem.model(method, training)}"
    yield from race(problem, model, [Peer("PyTorch", "networks.py", model, target)])


def lamp(target: float) -> Iterator[Row]:
    """Eight layers, beside PyTorch and beside LSTELA's sixteen, which are no more accurate."""
    problem = Problem(65536, 8192)
    rows = list(network(problem, "lamp", 10, "--layers 8"))
    yield from rows
    lstela = best(f"stela solve b.npy --dict A.npy --model {problem.model('lstela')} -q -o x.npy",
                  "x.npy")
    yield Row(rows[0].ours, "stela's LSTELA", lstela.seconds, target)


def one_signal(target: float) -> Iterator[Row]:
    problem = Problem(1)
    problem.write()
    model = f"--model {problem.model('lstela')}"
    yield from race(problem, model, [Peer("NumPy", "lstela_numpy.py", model, target)])


def threads(target: float) -> Iterator[Row]:
    problem = Problem(65536, 1)
    problem.write()
    solve = f"stela solve b.npy --dict A.npy --model {problem.model('lstela')} --quiet -o x.npy"
    two, one = best(f"{solve} --threads 2"), best(f"{solve} --threads 1")
    yield Row(two, "stela on one thread", one.seconds, target, note="lstela on two threads")


def training_step(method: str, target: float) -> Iterator[Row]:
    """The difference between a long and a short run, so that only steps count, on both sides."""
    problem, few, more = Problem(4096, 1), 10, 10 + scaled(200)
    problem.write()
    train = f"stela train all.npz --method {method} --recipe paper --batch 64 --quiet -o model.npz"
    short, long = best(f"{train} --steps {few}"), best(f"{train} --steps {more}")
    ours = Run((long.seconds - short.seconds) / (more - few), long.megabytes, "")
    steps = scaled(40)
    total = run_peer("training.py", f"all.npz {method} {steps}")
    yield Row(ours, "PyTorch", total / steps, target, note="one step of 64 signals")


def samson(target: float) -> Iterator[Row]:
    if not SAMSON.exists():
        raise FileNotFoundError(f"it needs the Samson scene and its library in {SAMSON}")
    run(f"stela convert {shlex.quote(str(SAMSON))}/spectral_library_samson.mat:A -o A.npy")
    run(f"stela convert {shlex.quote(str(SAMSON))}/samson_1.mat:V -o b.npy")
    ours = best("stela solve b.npy --dict A.npy --nonneg --lambda 0.01 -o ours.npy")
    lars = Peer("scikit-learn LassoLars", "scikit.py", "--method lars --lambda 0.01", target)
    for peer in lars.and_parallel():
        theirs = run_peer(peer.script, f"A.npy b.npy theirs.npy {peer.options}")
        note = f"9025 signals; estimates differ by {nmse('ours.npy', 'theirs.npy'):.0f} dB"
        yield Row(ours, peer.name, theirs, peer.target, note)


def gen_data(problem: Problem, target: float) -> Iterator[Row]:
    problem.write_dictionary()
    count = problem.counts[0]
    ours = best(f"{problem.gen_data(count)} -o ours.npz")
    theirs = run_peer("numpy_tools.py", f"gen-data A.npy {count} theirs.npz")
    yield Row(ours, "NumPy", theirs, target, f"{count} signals")


def evaluate(problem: Problem, target: float) -> Iterator[Row]:
    problem.write()
    run("stela solve all.npz --method fista --lambda 0.035 --iterations 16 -o result.npz")
    ours = best("stela eval result.npz --format json")
    theirs = run_peer("numpy_tools.py", "eval result.npz theirs.json")
    texts = ours.output, Path("theirs.json").read_text()
    figures = [json.loads(text)["nmse_db"] for text in texts]
    note = f"{problem.counts[0]} signals; {figures[0]:.2f} dB, peer {figures[1]:.2f}"
    yield Row(ours, "NumPy", theirs, target, note)


def read_text(problem: Problem, target: float) -> Iterator[Row]:
    problem.write()
    run("stela convert b.npy -o b.csv")
    ours = best("stela convert b.csv -o ours.npy")
    theirs = run_peer("numpy_tools.py", "loadtxt b.csv theirs.npy")
    note = f"{os.path.getsize('b.csv') / 1e6:.0f} MB of CSV to .npy"
    yield Row(ours, "numpy.loadtxt", theirs, target, note)
