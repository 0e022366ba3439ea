#!/usr/bin/env bats
# Files as NumPy, SciPy, pandas, MATLAB and Octave save them, and ours as they read them.

load helpers
load reading

@test "npy of every type, order, byte order and version" {
  py "$READ"'
for number, kind in enumerate("? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split()):
    values = both if kind[0] == "c" else np.round(abs(real) * 40) if kind[0] in "u?" else real * 40
    for order, endian in ("C", "<"), ("F", ">"):
        array = values.astype(np.dtype(kind).newbyteorder(endian), order=order)
        with open("a.npy", "wb") as file:
            np.lib.format.write_array(file, array, version=(1 + number % 3, 0))
        same("a.npy", array)
    assert read("a.npy").dtype == {"f2": "f4", "f4": "f4", "c8": "c8", "c16": "c16"}.get(kind, "f8")
halves = np.arange(65536, dtype="u2").view("f2")
np.save("halves.npy", halves)
assert np.array_equal(read("halves.npy"), halves, equal_nan=True)'
}

@test "npz stored, compressed, or written to a pipe" {
  py 'np.savez(sys.stdout.buffer, b=np.arange(6000.).reshape(20, 300))' | cat >piped.npz
  py "$READ"'
same("piped.npz", np.arange(6000.).reshape(20, 300))
wide = random.standard_normal((40, 30000))
for save in np.savez, np.savez_compressed:
    save("a.npz", A=both, b=wide, **{"Größe": real})
    same("a.npz:A", both)
    same("a.npz:b", wide)
    same("a.npz:Größe", real)'
}

@test "a pipe longer than the memory set aside for it" {
  py "$READ"'
long = random.standard_normal((50, 50000))
np.save("a.npy", long), np.savez("a.npz", b=long)
same("a.npy", long)
same("a.npz", long)'
}

@test "mat of versions 4 and 5: dense, sparse, complex and integer, beside cells and structs" {
  py "$READ"'
arrays = dict(dense=real, both=both, whole=(real * 99).astype("i2"), single=both.astype("c8"),
              sparse=scipy.sparse.csc_matrix(real * (real > 0)),
              sparse_both=scipy.sparse.csc_matrix(both * (real > 0)))
for options in dict(format="4"), dict(), dict(do_compression=True):
    scipy.io.savemat("a.mat", arrays, **options)
    for name, array in arrays.items():
        same("a.mat:" + name, array)
scipy.io.savemat("a.mat", dict(notes={"rate": 8}, names=np.array(["a", 1], object), snr=20, Y=real))
same("a.mat", real)
for array in real > 0, scipy.sparse.csc_matrix(real > 0), scipy.sparse.csc_matrix((3, 2)):
    scipy.io.savemat("a.mat", dict(mask=array))
    same("a.mat", array)'
}

@test "MatrixMarket with each symmetry" {
  py "$READ"'
square = np.round(both[:3], 6)
for array in real.round(6), square, square + square.T, square + square.conj().T, (square - square.T).real:
    for stored in array, scipy.sparse.coo_matrix(array):
        scipy.io.mmwrite("a.mtx", stored)
        np.testing.assert_allclose(read("a.mtx"), array, rtol=1e-14)'
}

@test "text as NumPy writes it" {
  py "$READ"'
for array in real, both:
    for delimiter in " ", ",", "\t", ";":
        np.savetxt("a.txt", array, delimiter=delimiter, header="made by a test")
        same("a.txt", array)'
}

@test "NumPy and SciPy read every format that is written" {
  py "$READ"'
for array in real, both, both.astype("c8"):
    np.save("b.npy", array)
    for suffix, load in dict(
        npz=lambda path: np.load(path)["b"], mat=lambda path: scipy.io.loadmat(path)["b"],
        mtx=scipy.io.mmread, csv=lambda path: np.loadtxt(path, complex, delimiter=","),
        tsv=lambda path: np.loadtxt(path, complex), txt=lambda path: np.loadtxt(path, complex),
    ).items():
        assert convert("b.npy", "-o", "out." + suffix).returncode == 0
        assert np.array_equal(load("out." + suffix), array), suffix'
}

@test "Octave reads a bundle, and what it saves is read" {
  command -v octave-cli || skip "no Octave"
  printf '1,2,3\n4,5,6.5\n' >A.csv
  printf '1+2i\n3-4i\n' >b.csv
  stela convert A=A.csv b=b.csv -o data.mat
  octave-cli --no-history --eval "load data.mat
    assert(A, [1 2 3; 4 5 6.5]); assert(b, [1+2i; 3-4i]); assert(ischar(meta_json));
    save -v7 again.mat A b meta_json; save -ascii plain.txt A; save own.txt A b"
  stela convert again.mat -o again.npz
  stela convert data.mat --to npz | cmp - again.npz
  [[ $(stela convert plain.txt --to csv) == $'1.0,2.0,3.0\n4.0,5.0,6.5' ]]
  fails 1 "save -v7" stela convert own.txt -o out.npy
}

@test "the shared samples read as NumPy and SciPy read them" {
  need_shared
  py "$READ"'
import glob
paths = glob.glob(sys.argv[1] + "/data/[fbr]*/*")
assert len(paths) > 15
for path in paths:
    if path.endswith(".npy"):
        same(path, np.load(path))
    elif path.endswith(".mtx"):
        same(path, scipy.io.mmread(path))
    elif path.endswith("/function_handles.mat"):
        assert b"it is a function handle" in convert(path + ":sin").stderr
    elif path.endswith("/user_defined_classdefs.mat"):
        assert b"it is an object" in convert(path + ":obj_array").stderr
    elif not path.endswith(("/array.mat", "/complex.mat")):  # version 7.3, which SciPy refuses
        for name, array in (np.load if path.endswith(".npz") else scipy.io.loadmat)(path).items():
            if name.startswith("__"):
                continue
            if array.ndim <= 4 and array.dtype.kind in "iufc":
                same(path + ":" + name, array)
            else:
                assert name + " is not a matrix" in convert(path + ":" + name).stderr.decode()
same(sys.argv[1] + "/data/formats/array.mat:a2x2", [[1, 3], [4, 2]])
same(sys.argv[1] + "/data/formats/complex.mat", [[1, -1, 1+1j, 1-1j, -1+1j, -1-1j, 1j]])' "$SHARED"
}

@test "what is not a matrix is refused by name" {
  py 'np.save("objects.npy", np.array([{}, 1], object)); np.save("five.npy", np.ones((2, 3, 4, 1, 2)))
np.save("records.npy", np.zeros(2, [("a]", "f8")])); np.save("empty.npy", np.ones((3, 0)))
np.savez("two.npz", P=np.ones((2, 3)), Q=np.ones(4, "i2"))'
  fails 1 "objects.npy is not a matrix of numbers: it is 2 pickled" stela convert objects.npy -o out.npy
  fails 1 "2×3×4×1×2 float64" stela convert five.npy -o out.npy
  fails 1 "structured" stela convert records.npy -o out.npy
  fails 1 "empty.npy is empty" stela convert empty.npy -o out.npy
  fails 1 "P (2×3 float64), Q (4 int16); pick one as two.npz:NAME" stela convert two.npz -o out.npy
  fails 1 "has no array 'R'" stela convert two.npz:R -o out.npy
  fails 1 "standard input is empty" stela convert -o out.npy </dev/null
  [[ ! -e out.npy ]]
}

@test "a file that is cut short or corrupted is refused" {
  py "$READ"'
np.save("b.npy", random.standard_normal((30, 400)))
scipy.io.savemat("packed.mat", dict(b=np.load("b.npy")), do_compression=True)
scipy.io.savemat("old.mat", dict(b=np.load("b.npy")), format="4")
convert("b.npy", "-o", "b.npz"), convert("b.npy", "-o", "b.mat"), convert("b.npy", "-o", "b.mtx")
for path in "b.npy", "b.npz", "b.mat", "packed.mat", "old.mat", "b.mtx":
    whole = open(path, "rb").read()
    for length in 9, 131, len(whole) // 2, len(whole) - 30:
        assert convert(input=whole[:length]).returncode == 1, (path, length)
for path in "b.npz", "packed.mat":
    flipped = bytearray(open(path, "rb").read())
    flipped[50000] ^= 1
    assert b"damaged" in convert(input=flipped).stderr, path'
  py 'mat = bytearray(open("b.mat", "rb").read()); mat[160] += 1; open("taller.mat", "wb").write(mat)'
  fails 1 "claims to be 31×400" stela convert taller.mat -o out.npy
  cat b.npy b.npy >twice.npy
  fails 1 "exactly one array" stela convert twice.npy -o out.npy
}

@test "sizes are checked before memory is taken" {
  py 'import zipfile
def header(file, rows, cols):
    np.lib.format.write_array_header_1_0(file, dict(descr="<f8", fortran_order=True, shape=(rows, cols)))
header(open("huge.npy", "wb"), 10**6, 10**6)
open("huge.mtx", "w").write("%%MatrixMarket matrix coordinate real general\n1000000 1000000 1\n1 1 1\n")
open("deep.json", "w").write("[" * 100000 + "]" * 100000)
with zipfile.ZipFile("bomb.npz", "w", zipfile.ZIP_DEFLATED) as bomb:
    with bomb.open("b.npy", "w") as file:
        header(file, 10**6, 10**6)
        file.write(bytes(8192))
    bomb.filelist[0].file_size = 128 + 8 * 10**12'
  fails 1 "the header promises 1000000×1000000" stela convert huge.npy -o out.npy
  fails 1 "GB of memory" stela convert huge.mtx -o out.npy
  fails 1 "nested" stela convert deep.json -o out.npz
  fails 1 "bomb.npz" stela convert bomb.npz -o /dev/null
}

@test "NumPy can save a bundle again, with arrays of its own" {
  printf '1,2\n3,4\n' >A.csv
  stela convert A=A.csv b=A.csv -o data.npz
  py 'np.savez("again.npz", **np.load("data.npz"), cube=np.ones((2, 2, 2)), note="mine")'
  stela convert again.npz -o passed.npz
  py 'bundle = np.load("passed.npz")
assert bundle["cube"].shape == (2, 2, 2) and bundle["note"] == "mine"
assert json.loads(bundle["meta.json"])["stages"][0]["tool"] == "convert"'
}
