#include <sys/mman.h>

#include <format>

#include "base/sparse_matrix.hpp"
#include "base/transpose.hpp"
#include "io/bundle/parts.hpp"
#include "io/json.hpp"
#include "io/matlab/mat.hpp"
#include "io/matlab/matio_call.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

constexpr size_t kLargestVariable = (size_t{1} << 31) - 1024;

/// Entries as matio takes them: the real parts of complex ones apart from the imaginary parts.
class SplitParts {
 public:
  explicit SplitParts(const Array& entries) : complex_(entries.complex()), entries_(entries) {
    if (!complex_) return;
    const Layout pairs{2, entries.rows() * entries.cols(), false, entries.precision()};
    entries_ = Array::borrow(pairs, entries.data()).transposed();
    parts_ = {entries_.data(), entries_.columns(1, 1).data()};
  }

  void* data() { return complex_ ? static_cast<void*>(&parts_) : entries_.data(); }
  int flags() const { return complex_ ? MAT_F_COMPLEX : 0; }

 private:
  bool complex_;
  Array entries_;
  mat_complex_split_t parts_{};
};

/// matio needs a file that it can name and seek in, and overlooks a full disk. So it writes to a
/// file in memory, which is then copied to the output.
class MatWriter : public WholeWriter {
 public:
  explicit MatWriter(Output& output)
      : WholeWriter(output, Format::mat), memory_(memfd_create("mat", MFD_CLOEXEC)) {
    const MatioCall call;
    file_.reset(Mat_CreateVer(memory_.path().c_str(), "MATLAB 5.0 MAT-file, written by stela",
                              MAT_FT_MAT5));
    if (!file_) throw_system_error("write", output.name());
  }

  bool pass_on(const Member& member) override {
    return is_identifier(member.name) && Writer::pass_on(member);
  }

  void write_raw(const std::string& name, const RawArray& array, const void* entries) override {
    announce(name);
    void* data = const_cast<void*>(entries);
    if (array.element.kind == 'S') {
      return put_variable(name, MAT_C_CHAR, MAT_T_UTF8, {1, array.element.size}, data, 0);
    }
    const Array numbers(array.element.layout(entry_count(array.shape), 1));
    array.element.decode({static_cast<std::byte*>(data), array.bytes()}, numbers);
    const Array ordered = array.fortran_order ? numbers : to_fortran_order(numbers, array.shape);
    if (array.element.kind != 'b') return put_whole(name, ordered, array.shape);
    const std::span<double> values = ordered.reals<double>().column(0);
    std::vector<std::uint8_t> flags(values.begin(), values.end());
    put_variable(name, MAT_C_UINT8, MAT_T_UINT8, array.shape, flags.data(), MAT_F_LOGICAL);
  }

 private:
  void check_variable(const std::string& name, const Shape& shape, size_t bytes) const {
    if (!is_identifier(name)) {
      throw Error(std::format("{}: {} is not a valid MATLAB name", output().name(), excerpt(name)));
    }
    if (bytes > kLargestVariable) {
      throw Error(std::format("{}: {} ({}) is over the 2 GiB that a .mat variable holds; use .npz",
                              output().name(), name, shape_text(shape)));
    }
  }

  void start(const std::string& name, const RawArray& array) override {
    check_variable(name, array.shape, array.bytes());
    const size_t copies = array.element.kind == 'c' ? 3 : 2;
    require_memory(static_cast<double>(copies * array.bytes()), output().name());
    WholeWriter::start(name, array);
  }

  void put_whole(const std::string& name, const Array& matrix, const Shape& shape) override {
    const bool single = matrix.precision() == Precision::f32;
    SplitParts parts(matrix);
    put_variable(name, single ? MAT_C_SINGLE : MAT_C_DOUBLE, single ? MAT_T_SINGLE : MAT_T_DOUBLE,
                 shape, parts.data(), parts.flags());
  }

  bool put_sparse(const std::string& name, const SparseMatrix& matrix) override {
    const Shape shape{matrix.layout.rows, matrix.layout.cols};
    announce(name);
    check_variable(name, shape,
                   4 * (matrix.nonzeros() + matrix.starts.size()) + 8 * matrix.values.size());
    SplitParts parts(
        Array::borrow({matrix.nonzeros(), 1, matrix.layout.complex}, matrix.values.data()));
    std::vector<mat_uint32_t> starts(matrix.starts.begin(), matrix.starts.end());
    const auto count = static_cast<mat_uint32_t>(matrix.nonzeros());
    mat_sparse_t sparse{.nzmax = std::max(count, 1U),  // MATLAB refuses 0
                        .ir = const_cast<mat_uint32_t*>(matrix.rows.data()),
                        .nir = count,
                        .jc = starts.data(),
                        .njc = static_cast<mat_uint32_t>(starts.size()),
                        .ndata = count,
                        .data = parts.data()};
    put_variable(name, MAT_C_SPARSE, MAT_T_DOUBLE, shape, &sparse, parts.flags());
    return true;
  }

  void end(const std::vector<Record>& stages) override {
    if (!stages.empty()) write_label(*this, kMatMeta, stages_to_json(stages));
    file_.reset();
    open_bytes(memory_.path())
        ->for_each_block([&](auto block) { output().write(block); }, output().name());
  }

  void put_variable(const std::string& name, matio_classes matlab_class, matio_types type,
                    Shape shape, void* data, int flags) {
    shape.resize(std::max(shape.size(), 2UZ), 1);
    const MatioCall call;
    const MatVariable variable(Mat_VarCreate(name.c_str(), matlab_class, type,
                                             static_cast<int>(shape.size()), shape.data(), data,
                                             flags | MAT_F_DONT_COPY_DATA));
    naming(output().name(), [&] {
      call.check(variable && Mat_VarWrite(file_.get(), variable.get(), MAT_COMPRESSION_NONE) == 0);
    });
  }

  Descriptor memory_;
  MatFile file_;
};

}  // namespace

std::unique_ptr<Writer> make_mat_writer(Output& output) {
  return std::make_unique<MatWriter>(output);
}

}  // namespace stela
