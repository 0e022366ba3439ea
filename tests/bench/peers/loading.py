"""Converting files as Python does it: TOOL INPUT. It prints the seconds of its work."""

import io
import sys
import warnings

import driver
import numpy as np
import scipy.io
import scipy.sparse


class Discard(io.RawIOBase):
    """An output that costs nothing, as /dev/null does for stela."""

    def write(self, data: bytes) -> int:
        return memoryview(data).nbytes


def write_samples(m: int) -> None:
    """A sparse matrix with ten entries a column, a table with dates, and a picture."""
    import pandas
    from PIL import Image

    random = np.random.default_rng(1)
    places = random.integers(m, size=100 * m), np.arange(100 * m) // 10
    a = scipy.sparse.csc_matrix((random.standard_normal(100 * m), places), (m, 10 * m))
    scipy.sparse.save_npz("csc.npz", a)
    scipy.sparse.save_npz("csr.npz", a.tocsr())
    scipy.io.mmwrite("a.mtx", a)
    dates = pandas.date_range("2024-01-01", periods=5 * m, freq="min", name="date")
    pandas.DataFrame(random.standard_normal((5 * m, 20)), dates).add_prefix("v").to_csv("table.csv")
    Image.fromarray(random.normal(128, 9, (m // 10, m // 10)).astype("u1")).save("picture.png")


def sparse(source: str) -> None:
    load = scipy.io.mmread if source.endswith(".mtx") else scipy.sparse.load_npz
    scipy.sparse.save_npz(Discard(), load(source).tocsc(), compressed=False)


def table(source: str) -> None:
    import pandas

    np.save(Discard(), pandas.read_csv(source, index_col=0).to_numpy())


def picture(source: str) -> None:
    from PIL import Image

    np.save(Discard(), np.asarray(Image.open(source), float))


if __name__ == "__main__":
    warnings.simplefilter("ignore", DeprecationWarning)
    if sys.argv[1] == "samples":
        write_samples(int(sys.argv[2]))
    else:
        tool = {"sparse": sparse, "table": table, "picture": picture}[sys.argv[1]]
        driver.report(lambda: sys.argv[2], tool)
