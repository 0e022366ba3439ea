# shellcheck shell=bash disable=SC2034 # the tests use it

# For scripts that check many files in one Python: read(path) is stela's reading of a file.
READ='
import io, subprocess, scipy.io, scipy.sparse
def convert(*arguments, **options):
    return subprocess.run(["stela", "convert", *arguments], capture_output=True, **options)
def read(path, **options):
    done = convert("--to", "npy", path, **options)
    assert done.returncode == 0, (path, done.stderr)
    return np.load(io.BytesIO(done.stdout))
def same(path, expected):
    expected = expected.toarray() if scipy.sparse.issparse(expected) else expected
    assert np.array_equal(read(path), expected), (path, read(path), expected)
    name, _, member = path.partition(":")
    piped = convert("--to", "npy", "--", "-:" + member if member else "-", input=open(name, "rb").read())
    assert np.array_equal(np.load(io.BytesIO(piped.stdout)), expected), (path, piped.stderr)
random = np.random.default_rng(1)
real = random.standard_normal((5, 3))
both = real + 1j * random.standard_normal((5, 3))
'
