#!/usr/bin/env bats
# Sparse matrices, operators, arrays of several axes and pictures in files.

load helpers
load reading

@test "the tables as pandas, R and SciPy saved them" {
  py "$READ"'
import glob
table = np.load(sys.argv[1] + "/table.npy")
paths = glob.glob(sys.argv[1] + "/*")
assert len(paths) == 7
for path in paths:
    same(path, table[:, :1] if "vector" in path else table)' "$ROOT/tests/tables"
}

@test "every layout of save_npz, with unsorted and repeated entries" {
  py "$READ"'
dense = random.standard_normal((6, 9)) * (random.random((6, 9)) < 0.4)
for array in dense, dense * (1 + 2j), dense.astype("f4"), (dense * 9).astype("i4"), dense > 0, dense * 0:
    coo = scipy.sparse.coo_matrix(array)
    for matrix in coo, coo.tocsr(), coo.tocsc(), coo.tobsr((2, 3)), coo.todia():
        scipy.sparse.save_npz("a.npz", matrix)
        assert np.array_equal(read("a.npz"), array), (matrix.format, array.dtype)
untidy = [1., 2, 4, 8], [2, 0, 2, 1], [0, 3, 3, 4]
for matrix in scipy.sparse.csr_matrix(untidy, (3, 3)), scipy.sparse.csc_matrix(untidy, (3, 3)):
    scipy.sparse.save_npz("a.npz", matrix, compressed=False)
    same("a.npz", matrix)
np.savez("a.npz", format=b"coo", shape=(2, 3), data=[5, 7], coords=[[1, 0], [0, 2]], _is_array=True)
same("a.npz", [[0, 0, 7], [5, 0, 0]])
np.savez("a.npz", format=b"csr", shape=(3,), data=[5], indices=[1], indptr=[0, 1], _is_array=True)
same("a.npz", [0, 5, 0])
for wrong in dict(indices=[3]), dict(indices=[-1]), dict(indptr=[0, 2]), dict(data=[5, 6]):
    np.savez("a.npz", **dict(format=b"csr", shape=(1, 3), data=[5], indices=[1], indptr=[0, 1]) | wrong)
    assert convert("a.npz").returncode == 1, wrong'
}

@test "a sparse matrix too large to be dense passes through every format that can hold it" {
  py "$READ"'
places = random.integers(0, 10**6, (2, 50))
for values in real.ravel()[:1] + np.arange(50), both.ravel()[:1] + np.arange(50):
    matrix = scipy.sparse.csc_matrix((values, places), (10**6, 10**6))
    scipy.sparse.save_npz("a.npz", matrix)
    for step in "a.npz -o A.mtx", "A.mtx -o A.mat", "A=A.mat -o bundle.npz", "bundle.npz:A -o back.npz":
        assert convert(*step.split()).returncode == 0, step
    piped = io.BytesIO(convert("--transpose", "A.mtx").stdout)
    for copy in (scipy.io.mmread("A.mtx"), scipy.io.loadmat("A.mat")["A"],
                 scipy.sparse.load_npz("back.npz"), scipy.sparse.load_npz(piped).T):
        assert (copy != matrix).nnz == 0'
  [[ $(stela info bundle.npz --format csv | column type) == "sparse complex128" ]]
  fails 1 "stays small only in .npz or .mat" stela convert A.mat -o A.npy
}

@test "an operator that NumPy describes turns into its matrix, from .npz and .mat" {
  py "$READ"'
import scipy.signal
mask, kernel = random.random((3, 4)) < 0.6, both[:2]
units = np.eye(12).reshape(12, 3, 4)
for parts, apply in (
    (dict(A_kind="fourier", A_mask=mask), lambda x: np.fft.fftn(x, norm="ortho")[mask]),
    (dict(A_kind="fourier", A_mask=mask, A_centred=True),
     lambda x: np.fft.fftshift(np.fft.fftn(np.fft.ifftshift(x), norm="ortho"))[mask]),
    (dict(A_kind="convolution", A_kernel=kernel), lambda x: scipy.signal.convolve(x, kernel, "same").ravel()),
):
    np.savez("A.npz", A_shape=(3, 4), **parts)
    assert convert("A.npz", "-o", "A.mat").returncode == convert("A.mat", "-o", "back.npz").returncode == 0
    for path in "A.npz", "A.mat", "back.npz":
        np.testing.assert_allclose(read(path), np.array([apply(x) for x in units]).T, atol=1e-14)
np.savez("wrong.npz", A_kind="dct", A_shape=(4, 3), A_mask=mask)'
  [[ $(stela info back.npz --format json) == *'"convolution on 3×4, kernel 2×3"'* ]]
  fails 1 "its mask is 3×4 but its shape is 4×3" stela info wrong.npz
}

@test "arrays of three and four axes, in either order" {
  py "$READ"'
for shape in (2, 3, 4), (3, 1, 4, 2), (2, 3, 1):
    array = random.standard_normal(shape) + 1j * random.standard_normal(shape)
    for order in "CF":
        np.save("a.npy", array.astype("c16", order=order))
        same("a.npy", array)
        assert convert("a.npy", "-o", "a.mat").returncode == 0
        assert np.array_equal(scipy.io.loadmat("a.mat")["a"], array)
        same("a.mat", array)'
  fails 2 "a 2×3×1 array needs .npy" stela convert a.npy -o a.csv
}

@test "greyscale PNG is read as stored and written without scaling" {
  py "$READ"'
import struct, zlib
def png(rows, width, depth, colour, palette=b""):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))
    header = struct.pack(">IIBBBBB", width, len(rows), depth, colour, 0, 0, 0)
    open("a.png", "wb").write(b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"gAMA", b"\0\0\xb1\x8f")
        + (chunk(b"PLTE", palette) if palette else b"")
        + chunk(b"IDAT", zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))) + chunk(b"IEND", b""))
    return "a.png"
same(png([[0, 7, 255], [1, 2, 3]], 3, 8, 0), [[0, 7, 255], [1, 2, 3]])
same(png([[1, 2, 255, 255]], 2, 16, 0), [[258, 65535]])
same(png([[0b10100000]], 3, 1, 0), [[255, 0, 255]])
same(png([[9, 9, 9, 255, 4, 4, 4, 255]], 2, 8, 6), [[9, 4]])
same(png([[1, 0]], 2, 8, 3, bytes([5, 5, 5, 80, 80, 80])), [[80, 5]])
assert b"row 1, column 2 has colour" in convert(png([[9, 9, 9, 4, 5, 4]], 2, 8, 2)).stderr
assert b"transparent" in convert(png([[9, 0]], 1, 8, 4)).stderr
assert b"cut short" in convert(input=open("a.png", "rb").read()[:-15]).stderr
for array, expected in (([[-3, 7.4], [7.6, 280]], [[0, 7], [8, 255]]), ([[0, 256]], [[0, 256]]),
                        ([[3 + 4j, 40000.2]], [[5, 40000]]), ([[0, 1]], [[0, 1]])):
    np.save("a.npy", array)
    assert convert("a.npy", "-o", "b.png").returncode == 0
    same("b.png", expected)
np.save("dim.npy", [[0.1, 0.9]])'
  fails 1 "run from 0.1 to 0.9" stela convert dim.npy -o dim.png
  [[ ! -e dim.png ]]
}

@test "notes in meta.json never keep the data from being read" {
  py "$READ"'
import zipfile
stage = {"format": "stela-bundle", "version": 1, "stages": [{"tool": "mine", "snr": np.inf, "note": "\"NaN", "gain": np.nan}]}
for notes in "{broken", "[" * 999, b"\xff\x00", " " * 5000000, json.dumps({"snr": -np.inf}), json.dumps(stage):
    np.savez("a.npz", b=real)
    with zipfile.ZipFile("a.npz", "a") as archive:
        archive.writestr("meta.json", notes)
    same("a.npz", real)'
  [[ $(stela info a.npz --format json) == *'"mine.snr":"inf","mine.note":"\"NaN","mine.gain":null'* ]]
}
