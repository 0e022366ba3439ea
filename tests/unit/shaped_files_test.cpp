#include <hdf5.h>
#include <matio.h>

#include <csignal>
#include <future>
#include <numeric>

#include "io/spill.hpp"
#include "io/stream/temporary.hpp"
#include "io/writer.hpp"
#include "io_support.hpp"

using namespace stela;
using namespace stela::test;

namespace {

using Numbers = std::vector<double>;

Array counting(size_t rows, size_t cols) {
  Array array(Layout{rows, cols});
  std::iota(array.reals<double>().data, array.reals<double>().data + rows * cols, 0);
  return array;
}

Numbers numbers(const Array& array) {
  const View<double> reals = array.reals<double>();
  return {reals.data, reals.data + reals.rows * reals.cols};
}

Reader saved(const std::string& path, const Array& columns, const Shape& shape, bool batch_first) {
  Output output(path);
  const auto writer = make_writer(output, output_format(path, "", Format::npy));
  writer->begin("b", columns.layout(), shape, batch_first);
  for (size_t col = 0; col < columns.cols(); ++col) writer->append(columns.columns(col, 1));
  writer->finish({});
  return open_input(path).array();
}

/// A 2×3×2 array and a sparse matrix, on either side of a function handle.
void write_version_73(const std::string& path) {
  mat_t* file = Mat_CreateVer(path.c_str(), nullptr, MAT_FT_MAT73);
  const auto put = [&](const char* name, matio_classes kind, Shape shape, void* data) {
    matvar_t* variable = Mat_VarCreate(name, kind, MAT_T_DOUBLE, static_cast<int>(shape.size()),
                                       shape.data(), data, 0);
    REQUIRE(Mat_VarWrite(file, variable, MAT_COMPRESSION_NONE) == 0);
    Mat_VarFree(variable);
  };
  put("cube", MAT_C_DOUBLE, {2, 3, 2}, counting(12, 1).data());
  std::array<mat_uint32_t, 2> rows{2, 0};
  std::array<mat_uint32_t, 3> starts{0, 1, 2};
  std::array values{5.0, 7.0};
  mat_sparse_t sparse{2, rows.data(), 2, starts.data(), 3, 2, values.data()};
  put("thin", MAT_C_SPARSE, {3, 2}, &sparse);
  Mat_Close(file);

  const std::string_view name = "function_handle";
  const hid_t root = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
  const hid_t group = H5Gcreate2(root, "f", H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  const hid_t type = H5Tcreate(H5T_STRING, name.size());
  const hid_t space = H5Screate(H5S_SCALAR);
  const hid_t attribute = H5Acreate2(group, "MATLAB_class", type, space, H5P_DEFAULT, H5P_DEFAULT);
  REQUIRE(H5Awrite(attribute, type, name.data()) >= 0);
  for (const hid_t id : {attribute, space, type, group, root}) H5Idec_ref(id);
}

}  // namespace

TEST_CASE("files: signals of any shape read back in C order, with the batch last or first") {
  const Folder folder;
  for (const char* name : {"b.npy", "b.npz", "b.mat"}) {
    for (const Shape& signal : {Shape{6}, Shape{2, 3}, Shape{3, 3}, Shape{2, 3, 4}}) {
      CAPTURE(shape_text(signal) + name);
      const Array batch = counting(entry_count(signal), 3);
      Shape shape = signal;
      shape.push_back(3);
      for (const bool first : {false, true}) {
        const Reader signals = saved(folder / name, batch, shape, first).signals(signal, first);
        REQUIRE(signals.shape() == shape);
        CHECK(numbers(signals.read(1, 2)) == numbers(batch.columns(1, 2)));
      }
      const Reader one = saved(folder / name, batch.columns(1, 1), signal, false);
      CHECK(numbers(one.signals(signal, false).read()) == numbers(batch.columns(1, 1)));
      CHECK_FALSE(one.signals({5, 2}, false));
    }
  }
  CHECK(Reader("flat", counting(6, 4)).signals({2, 3}, false).shape() == Shape{2, 3, 4});
  CHECK_FALSE(Reader("turned", counting(3, 2)).signals({2, 3}, false));
}

TEST_CASE("files: version 7.3 gives its arrays beside a function handle, to two threads at once") {
  const Folder folder;
  write_version_73(folder / "a.mat");
  saved(folder / "b.mat", counting(3, 2), {3, 2}, false);
  const auto read_often = [&] {
    bool right = true;
    for (int round = 0; round < 20; ++round) {
      const Input input = open_input(folder / "a.mat");
      right = right && input.member("f")->description == "a function handle" &&
              numbers(input.find("cube").read(1, 1)) == Numbers{6, 8, 10, 7, 9, 11} &&
              input.find("thin").is_sparse() &&
              numbers(input.find("thin").read()) == Numbers{0, 0, 5, 7, 0, 0} &&
              numbers(open_input(folder / "b.mat").matrix().read()) == numbers(counting(3, 2));
    }
    return right;
  };
  std::future<bool> other = std::async(std::launch::async, read_often);
  CHECK(read_often());
  CHECK(other.get());
}

TEST_CASE("files: version 5 gives the matrix that follows an object") {
  const Folder folder;
  saved(folder / "b.mat", counting(3, 2), {3, 2}, false);
  // Tags and data: a matrix, flags of the opaque class, and the names "t", "MCOS" and "Grid".
  const std::array<std::uint32_t, 12> object{
      14, 40, 6, 8, 17, 0, 0x10001, 't', 0x40001, 0x534f434d, 0x40001, 0x64697247};
  std::string file = contents_of(folder / "b.mat");
  file.insert(128, reinterpret_cast<const char*>(object.data()), sizeof object);
  const Input input = input_of(file);
  CHECK(input.contents() == "t (an object), b (3×2 float64)");
  CHECK(numbers(input.matrix().read()) == numbers(counting(3, 2)));
}

TEST_CASE("files: a spill gives back its columns from memory and from its file") {
  const Array columns = counting(1000, 700);
  Spill spill(columns.layout());
  for (int round = 0; round < 4; ++round) spill.append(columns);
  const Reader reader = spill.reader();
  REQUIRE(reader.cols() == 2800);
  for (const size_t first : {2100, 0, 1400}) {
    CHECK((bytes_of(reader.read(first, 700)) == bytes_of(columns)));
  }
}

TEST_CASE("files: the library leaves signal handlers alone") {
  const auto previous = std::signal(SIGTERM, SIG_DFL);
  TemporaryName().create_private();
  CHECK((std::signal(SIGTERM, previous) == SIG_DFL));
}
