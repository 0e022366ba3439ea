// It uses std::aligned_storage, which C++23 deprecates.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
#include <rapidcheck.h>
#pragma GCC diagnostic pop

#include <array>
#include <bit>
#include <cmath>
#include <limits>
#include <random>

#include "io/writer.hpp"
#include "io_support.hpp"

using namespace stela;
using namespace stela::test;

namespace {

/// Finite numbers of every magnitude, and the small whole ones that resemble pandas' labels.
Array any_matrix(const Layout& layout, std::uint64_t seed) {
  std::mt19937_64 bits(seed);
  Array matrix(layout);
  matrix.visit([&]<class T>(View<T> reals) {
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    for (T& number : std::span(reals.data, reals.rows * reals.cols)) {
      number = std::bit_cast<T>(static_cast<Bits>(bits()));
      if (!std::isfinite(number) || bits() % 2 == 0) number = static_cast<T>(bits() % 3);
    }
  });
  return matrix;
}

void write_in_two_parts(const Array& matrix, const std::string& path, bool transposed) {
  Output output(path);
  const auto writer = make_writer(output, output_format(path, "", Format::npy));
  writer->begin("b", matrix.layout(), {matrix.rows(), matrix.cols()}, transposed);
  const size_t half = matrix.cols() / 2;
  writer->append(matrix.columns(0, half));
  writer->append(matrix.columns(half, matrix.cols() - half));
  writer->finish({});
}

}  // namespace

TEST_CASE("files: any matrix reads back bit for bit from every format") {
  const Folder folder;
  const auto property = [&](bool complex, bool single, bool transposed, std::uint64_t seed) {
    const auto size = rc::gen::inRange<size_t>(1, 40);
    const Array matrix =
        any_matrix({*size, *size, complex, single ? Precision::f32 : Precision::f64}, seed);
    for (const std::string& format : matrix_format_names()) {
      if (format == "png") continue;  // which rounds
      const std::string path = folder / ("b." + format);
      write_in_two_parts(matrix, path, transposed);
      const Input input = open_input(path);
      const Array expected = is_binary(input.format) ? matrix : matrix.as(Precision::f64, complex);
      const Array read = (transposed ? input.matrix().transposed() : input.matrix()).read();
      RC_ASSERT(read.layout().shape() + read.layout().type() ==
                expected.layout().shape() + expected.layout().type());
      RC_ASSERT(bytes_of(read) == bytes_of(expected));
    }
  };
  setenv("RC_PARAMS", "seed=1", /*replace=*/0);
  CHECK(rc::check(property));
}

TEST_CASE("files: any range of columns can be read, in any order and from either order") {
  const Folder folder;
  const Array matrix = any_matrix({70, 3000}, 2);
  for (const char* name : {"b.npy", "b.npz", "b.mat"}) {
    for (const bool transposed : {false, true}) {
      write_in_two_parts(matrix, folder / name, transposed);
      const Reader stored = open_input(folder / name).matrix();
      const Reader reader = transposed ? stored.transposed() : stored;
      for (const size_t first : {1000, 2, 1700}) {
        CHECK(bytes_of(reader.read(first, 1300)) == bytes_of(matrix.columns(first, 1300)));
      }
      CHECK(bytes_of(reader.transposed().read(5, 33)) ==
            bytes_of(matrix.transposed().columns(5, 33)));
      CHECK_THROWS_AS(reader.read(2999, 2), Error);
    }
  }
}

TEST_CASE("files: an entry that is not finite is reported where the file has it") {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    const Array matrix = Array::zeros({100, 7, true, precision});
    matrix.visit(
        []<class T>(View<T> reals) { reals(2 * 40 + 1, 5) = -std::numeric_limits<T>::infinity(); });
    const Reader reader("b.npy", matrix);
    const std::string message =
        "b.npy: row 41, column 6 (counting from 1) is infinite; every entry must be finite";
    CHECK(error_of([&] { reader.read(3, 4); }) == message);
    CHECK(error_of([&] { reader.transposed().read(30, 20); }) == message);
    CHECK_NOTHROW(reader.read(0, 5));
    CHECK_NOTHROW(reader.unchecked().read());
  }
}

TEST_CASE("files: a bundle keeps its stages") {
  const Folder folder;
  const std::vector<Record> stages{
      {{"tool", "gen-data"},
       {"seed", integer(0x7fffffffffffffff)},
       {"snr", std::numeric_limits<double>::infinity()}},
      {{"label", "λ = \"1\""}, {"lambda", 2.0}, {"nonneg", true}, {"noise", {}}}};
  for (const Format format : {Format::npz, Format::mat}) {
    Output output(folder / "bundle");
    const auto writer = make_writer(output, format);
    writer->write("b", any_matrix({3, 2}, 3));
    writer->write("x", Array(Layout{4, 0}));
    writer->finish(stages);
    const Input input = open_input(folder / "bundle");
    CHECK(input.stages == stages);
    CHECK(input.contents() == "b (3×2 float64), x (4×0 float64)");
  }
}

TEST_CASE("files: the stored samples still open") {
  const std::string samples = STELA_SOURCE_DIR "/data/samples/";
  const std::string expected = bytes_of(open_input(samples + "matrix.csv").matrix().read());
  for (const char* name : {"matrix.npy", "bundle.npz:A", "bundle.mat:A", "hdf5.mat:A"}) {
    CHECK(bytes_of(open_input(samples + name).matrix().read()) == expected);
  }
  const std::array parts{1.0F, 2.0F, 3.0F, -4.0F};
  CHECK(bytes_of(open_input(samples + "hdf5.mat:z").matrix().read()) ==
        bytes_of(Array::borrow({2, 1, true, Precision::f32}, parts.data())));
  for (const char* name : {"bundle.npz", "bundle.mat"}) {
    CHECK(to_text(open_input(samples + name).stages.at(0).get("tool")) == "convert");
  }
}
