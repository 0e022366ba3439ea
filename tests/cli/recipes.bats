#!/usr/bin/env bats
# What stela-recipes(7) claims, read from the page itself.

load helpers

@test "every row of the scikit-learn table gives what scikit-learn does" {
  # shellcheck disable=SC2016 # the backquotes are Markdown
  py '
import re, subprocess
from numpy import arange
from sklearn.decomposition import sparse_encode
from sklearn.linear_model import *
from sklearn.model_selection import PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

page = open(sys.argv[1]).read()
rows = re.findall(r"^\| `(.*)` \| `(.*)` \|$", page, re.M)
assert len(rows) == page.count("\n| ") - 1 >= 12
rng = np.random.default_rng(0)
X, fresh = (rng.standard_normal((2, 50, 12)) + 0.3) * np.geomspace(0.2, 5, 12)
Y = X[:, [0, 3, 6, 11]] @ (np.array([[9, 7], [-3, 2], [1, 1], [0.1, -0.1]])) + 4 + rng.standard_normal((50, 2))
for call, options in rows:
    y = Y if re.search("MultiTask|encode", call) else Y[:, 0]
    np.savez("problem.npz", A=X, b=y)
    tight = [] if "omp" in options else ["--tol", "1e-12"]
    subprocess.run(["stela", "solve", "problem.npz", *options.split(), *tight, "-o", "x.npz"], check=True)
    result, theirs = np.load("x.npz"), eval(call)
    ours = fresh @ result["x_hat"] + result.get("intercept", 0)
    if "path" in call:
        ours, theirs = np.column_stack([fresh @ result["x_hat_1"], ours]), fresh @ theirs[1]
    elif "encode" in call:
        theirs = fresh @ theirs.T
    else:
        theirs = theirs.fit(X, y).predict(fresh)
    assert abs(ours - theirs).max() < 2e-3, (call, abs(ours - theirs).max())
' "$ROOT/man/stela-recipes.7.md"
}

@test "the snapshots give their two directions" {
  mkdir python && ln -s /usr/bin/python3 python/python3
  awk '/^```$/ { exit } inside; /^```sh/ { inside = 1 }' "$ROOT/man/stela-recipes.7.md" >recipe.sh
  [[ $(PATH=$PWD/python:$PATH bash -e recipe.sh) == "[-2  3]" ]]
}
