#include <sys/mman.h>

#include <array>
#include <format>

#include "io/json.hpp"
#include "io/matlab/mat.hpp"
#include "io/matlab/matio_call.hpp"
#include "io/storage.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

constexpr size_t kLargestVariable = (size_t{1} << 31) - 1024;

/// matio needs a file that it can name and seek in, and overlooks a full disk. So it writes to a
/// file in memory, which is then copied to the output.
class MatWriter : public WholeWriter {
 public:
  explicit MatWriter(Output& output) : output_(output), memory_(memfd_create("mat", MFD_CLOEXEC)) {
    const MatioCall call;
    file_.reset(Mat_CreateVer(memory_.path().c_str(), "MATLAB 5.0 MAT-file, written by stela",
                              MAT_FT_MAT5));
    if (!file_) throw_system_error("write", output.name());
  }

  bool pass_on(const Member& member) override {
    return is_identifier(member.name) && Writer::pass_on(member);
  }

  void finish(const std::vector<Record>& stages) override {
    require_complete();
    if (!stages.empty()) {
      std::string json = stages_to_json(stages);
      put_variable(kMatMeta, MAT_C_CHAR, MAT_T_UTF8, {1, json.size()}, json.data(), 0);
    }
    file_.reset();
    open_bytes(memory_.path(), {})
        ->for_each_block([&](auto block) { output_.write(block); }, output_.name());
    output_.commit();
  }

 private:
  void start(const std::string& name, const Arrangement& stored) override {
    const Layout& layout = stored.layout;
    if (!is_identifier(name)) {
      throw Error(std::format("{}: {} is not a valid MATLAB name", output_.name(), excerpt(name)));
    }
    if (layout.bytes() > kLargestVariable) {
      throw Error(std::format("{}: {} ({}) is over the 2 GiB that a .mat variable holds; use .npz",
                              output_.name(), name, layout.shape()));
    }
    require_memory(static_cast<double>((1 + layout.group()) * layout.bytes()), output_.name());
    WholeWriter::start(name, stored);
  }

  void put_whole(const std::string& name, const Array& matrix) override {
    const bool single = matrix.precision() == Precision::f32;
    const auto put_data = [&](void* data, int flags) {
      put_variable(name.c_str(), single ? MAT_C_SINGLE : MAT_C_DOUBLE,
                   single ? MAT_T_SINGLE : MAT_T_DOUBLE, {matrix.rows(), matrix.cols()}, data,
                   flags);
    };
    if (!matrix.complex()) return put_data(matrix.data(), 0);
    const Layout pairs{2, matrix.rows() * matrix.cols(), false, matrix.precision()};
    const Array split = Array::borrow(pairs, matrix.data()).transposed();
    mat_complex_split_t parts{split.data(), split.columns(1, 1).data()};
    put_data(&parts, MAT_F_COMPLEX);
  }

  void put_variable(const char* name, matio_classes matlab_class, matio_types type,
                    std::array<size_t, 2> shape, void* data, int flags) {
    const MatioCall call;
    const MatVariable variable(Mat_VarCreate(name, matlab_class, type, 2, shape.data(), data,
                                             flags | MAT_F_DONT_COPY_DATA));
    naming(output_.name(), [&] {
      call.check(variable && Mat_VarWrite(file_.get(), variable.get(), MAT_COMPRESSION_NONE) == 0);
    });
  }

  Output& output_;
  Descriptor memory_;
  MatFile file_;
};

}  // namespace

std::unique_ptr<Writer> make_mat_writer(Output& output) {
  return std::make_unique<MatWriter>(output);
}

}  // namespace stela
