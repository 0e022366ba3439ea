"""Held-out R² of `solve --intercept` on scikit-learn's tables, beside a standardised LassoCV."""

import subprocess
import warnings
from collections.abc import Iterator

import numpy as np
from findings import Finding, Lab

MOST_SHORTFALL = 0.02


def tables(lab: Lab) -> Iterator[Finding]:
    from sklearn import datasets
    from sklearn.linear_model import LassoCV
    from sklearn.metrics import r2_score
    from sklearn.model_selection import KFold, cross_val_predict
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    folds = KFold(5, shuffle=True, random_state=0)
    for name in ("diabetes", "breast_cancer", "wine"):
        a, b = getattr(datasets, f"load_{name}")(return_X_y=True)
        ours = np.empty(len(b))
        for train, test in folds.split(a):
            np.savez(lab.work / "table.npz", A=a[train], b=b[train])
            command = "stela solve table.npz --intercept --quiet -o fit.npy"
            subprocess.run(command.split(), cwd=lab.work, check=True)
            fit = np.load(lab.work / "fit.npy")
            ours[test] = a[test] @ fit[:-1] + fit[-1]
        with warnings.catch_warnings(action="ignore"):  # LassoCV stops short at its smallest λ
            theirs = cross_val_predict(make_pipeline(StandardScaler(), LassoCV()), a, b, cv=folds)
        shortfall = r2_score(b, theirs) - r2_score(b, ours)
        yield Finding(f"{name}: R² below LassoCV's", 100 * shortfall, 100 * MOST_SHORTFALL, "%")


ROWS = {"tables": tables}
