"""What the rows of accuracy.py are given, and what they yield."""

import argparse
import csv
import math
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

EXPERIMENT = Path(__file__).resolve().parents[2] / "data/figures/experiment.mk"


@dataclass
class Finding:
    what: str
    value: float
    most: float
    unit: str = "dB"
    seconds: int | None = None
    most_seconds: float = math.inf

    @property
    def met(self) -> bool:
        """The time of training is shown but not judged, as it depends on the machine."""
        return self.value <= self.most

    def cells(self) -> list[str]:
        training = ""
        if self.seconds is not None:
            verdict = "within" if self.seconds <= self.most_seconds else "OVER"
            training = f"{self.seconds} s, {verdict} {self.most_seconds}"
        limit, met = f"{self.most:g}", "yes" if self.met else "NO"
        if self.most == math.inf:
            limit = met = ""
        return [self.what, f"{round(self.value, 2):g} {self.unit}", limit, training, met]


class Lab:
    """Runs experiments in one folder."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.work: Path = options.work.resolve()
        self.work.mkdir(parents=True, exist_ok=True)
        self.dict = os.path.abspath(options.dict) if options.dict else "gaussian.npz"
        self.signals = os.path.abspath(options.signals) if options.signals else ""

    def sweep(self, name: str, **settings: object) -> list[dict[str, str]]:
        """The rows of the table. By default it is of the benchmark's dictionary and signals."""
        given = {"DICT": self.dict, "SIGNALS": "" if "DICT" in settings else self.signals}
        words = [f"{key}={value}" for key, value in (given | settings).items()]
        command = ["make", "-s", "-f", EXPERIMENT, f"NAME=accuracy-{name}", *words]
        subprocess.run(command, cwd=self.work, check=True, stdout=subprocess.DEVNULL)
        with open(self.work / f"accuracy-{name}.csv", newline="") as table:
            return list(csv.DictReader(table))

    def nmse(self, name: str, **settings: object) -> list[float]:
        return [float(row["nmse_db"]) for row in self.sweep(name, **settings)]

    def training_seconds(self, method: str, snr: object) -> int:
        folder = self.work / "models" / Path(self.dict).stem
        return int((folder / f"{method}_snr{snr}_p0.1.npz.seconds").read_text())
