"""The LASSO's certificate on steering vectors, whose neighbours are nearly parallel."""

import subprocess
from collections.abc import Iterator

from findings import Finding, Lab


def steering(lab: Lab) -> Iterator[Finding]:
    for rows, cols in (16, 300), (10, 361):
        for penalty in "1e-2", "1e-3", "1e-4":
            command = (f"stela gen-dict --rows {rows} --cols {cols} --kind steering | "
                       "stela gen-data --count 2000 --nonzeros 4 --snr 20 | "
                       f"stela solve --lambda {penalty} --allow-unconverged --quiet "
                       "--report report.csv -o estimate.npy")
            subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=lab.work, check=True)
            missed = (lab.work / "report.csv").read_text().count("unconverged")
            yield Finding(f"lasso, steering {rows}×{cols}, λ = {penalty}", missed, 0, "uncertified")


ROWS = {"steering": steering}
