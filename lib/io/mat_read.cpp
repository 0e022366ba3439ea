#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <climits>

#include "io/element.hpp"
#include "io/json.hpp"
#include "io/mat.hpp"
#include "io/mat_frame.hpp"
#include "io/matio_call.hpp"
#include "io/npy.hpp"
#include "io/storage.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

struct NumericClass {
  matio_classes matlab_class;
  matio_types type;
  Element element;
};

constexpr std::array<NumericClass, 10> kNumeric{{
    {MAT_C_DOUBLE, MAT_T_DOUBLE, {'f', 8}},
    {MAT_C_SINGLE, MAT_T_SINGLE, {'f', 4}},
    {MAT_C_INT8, MAT_T_INT8, {'i', 1}},
    {MAT_C_UINT8, MAT_T_UINT8, {'u', 1}},
    {MAT_C_INT16, MAT_T_INT16, {'i', 2}},
    {MAT_C_UINT16, MAT_T_UINT16, {'u', 2}},
    {MAT_C_INT32, MAT_T_INT32, {'i', 4}},
    {MAT_C_UINT32, MAT_T_UINT32, {'u', 4}},
    {MAT_C_INT64, MAT_T_INT64, {'i', 8}},
    {MAT_C_UINT64, MAT_T_UINT64, {'u', 8}},
}};

/// The element whose `field` has that value; an unsupported one if there is none.
template <class Key>
Element element_by(Key NumericClass::*field, Key value) {
  for (const NumericClass& numeric : kNumeric) {
    if (numeric.*field == value) return numeric.element;
  }
  return {'V', 0};
}

/// Fills `into` from matio's separate real and imaginary parts.
void decode_parts(const Element& element, const mat_complex_split_t& parts, const Array& into) {
  const size_t count = into.rows() * into.cols();
  const auto raw = [&](void* part) {
    return std::span(static_cast<std::byte*>(part), count * element.size);
  };
  if (!into.complex()) return element.decode(raw(parts.Re), into);
  const Array both(element.layout(count, 2));
  element.decode(raw(parts.Re), both.columns(0, 1));
  element.decode(raw(parts.Im), both.columns(1, 1));
  std::copy_n(both.transposed().data(), into.layout().bytes(), into.data());
}

Array decode_data(const matvar_t& variable, void* data, size_t rows, size_t cols) {
  const Element element = element_by(&NumericClass::type, variable.data_type);
  if (!element.supported() || data == nullptr) throw Error("its numbers cannot be read");
  Layout layout = element.layout(rows, cols);
  layout.complex = variable.isComplex != 0;
  Array result(layout);
  decode_parts(element,
               layout.complex ? *static_cast<mat_complex_split_t*>(data)
                              : mat_complex_split_t{data, nullptr},
               result);
  return result;
}

/// MATLAB's sparse matrices are compressed by column.
Array densify(const matvar_t& variable, const Layout& layout) {
  const auto& sparse = *static_cast<const mat_sparse_t*>(variable.data);
  const auto require = [](bool sound) {
    if (!sound) throw Error("the sparse matrix is damaged");
  };
  require(sparse.njc == layout.cols + 1);
  Array dense = Array::zeros(layout);
  const size_t count = sparse.jc[layout.cols];
  if (count == 0) return dense;
  require(count <= sparse.nir && count <= sparse.ndata);
  const Array values =
      decode_data(variable, sparse.data, 1, count).as(Precision::f64, layout.complex);
  for (size_t col = 0; col < layout.cols; ++col) {
    require(sparse.jc[col] <= sparse.jc[col + 1] && sparse.jc[col + 1] <= count);
    for (size_t k = sparse.jc[col]; k < sparse.jc[col + 1]; ++k) {
      require(sparse.ir[k] < layout.rows);
      for (size_t part = 0; part < layout.group(); ++part) {
        dense.reals<double>()(sparse.ir[k] * layout.group() + part, col) +=
            values.reals<double>()(part, k);
      }
    }
  }
  return dense;
}

/// A variable whose header has been read.
struct Variable {
  std::shared_ptr<mat_t> file;
  std::shared_ptr<matvar_t> header;

  MatVariable read() const {
    const MatioCall call;
    MatVariable whole(Mat_VarRead(file.get(), header->name));
    call.check(whole && whole->data != nullptr && whole->class_type == header->class_type &&
               whole->rank == 2 && std::equal(whole->dims, whole->dims + 2, header->dims));
    return whole;
  }

  Array load(const Layout& layout) const {
    const double entries = static_cast<double>(layout.rows) * static_cast<double>(layout.cols);
    const bool sparse = header->class_type == MAT_C_SPARSE;
    require_memory((sparse ? 1 : 2) * entries * static_cast<double>(reshaped(layout, 1, 1).bytes()),
                   fmt::format("a {} matrix", layout.shape()));
    const MatVariable whole = read();
    if (sparse) return densify(*whole, layout);
    return decode_data(*whole, whole->data, layout.rows, layout.cols)
        .as(layout.precision, layout.complex);
  }
};

/// Version 7.3 is HDF5, from which any block can be read.
class BlockStorage : public Storage {
 public:
  BlockStorage(const Layout& layout, Variable variable, const Element& element)
      : Storage({layout}), variable_(std::move(variable)), element_(element) {}

  bool prepare(bool /*whole_columns*/) override { return false; }
  /// Each read unpacks every compressed chunk that it touches.
  size_t strip_bytes() const override { return 32 << 20; }

  void read(size_t top, size_t left, const Array& block) override {
    std::array start{static_cast<int>(top), static_cast<int>(left)};
    std::array stride{1, 1};
    std::array edge{static_cast<int>(block.rows()), static_cast<int>(block.cols())};
    const size_t part = block.rows() * block.cols() * element_.size;
    const auto raw = allocate(part * block.layout().group());
    mat_complex_split_t parts{raw.get(), raw.get() + part};
    const MatioCall call;
    call.check(Mat_VarReadData(variable_.file.get(), variable_.header.get(),
                               block.complex() ? &parts : parts.Re, start.data(), stride.data(),
                               edge.data()) == 0);
    decode_parts(element_, parts, block);
  }

 private:
  Variable variable_;
  Element element_;
};

std::string other_class_name(matio_classes matlab_class) {
  if (matlab_class == MAT_C_CELL) return "cell array";
  if (matlab_class == MAT_C_STRUCT) return "struct";
  return matlab_class == MAT_C_CHAR ? "text" : "object";
}

Member describe(const Variable& variable, const Input& input, size_t file_size) {
  const matvar_t& header = *variable.header;
  const bool sparse = header.class_type == MAT_C_SPARSE;
  const Element element =
      sparse ? Element{} : element_by(&NumericClass::matlab_class, header.class_type);
  const std::vector<size_t> shape(header.dims, header.dims + (header.dims ? header.rank : 0));
  Member member;
  member.name = header.name;
  member.description = fmt::format("{} {}{}{}", shape_text(shape), sparse ? "sparse " : "",
                                   header.isComplex != 0 ? "complex " : "",
                                   !element.supported()    ? other_class_name(header.class_type)
                                   : header.isLogical != 0 ? "bool"
                                                           : element.name());
  if (!element.supported() || shape.size() != 2) return member;

  Layout layout = element.layout(shape[0], shape[1]);
  layout.complex = header.isComplex != 0;
  const double entries = static_cast<double>(shape[0]) * static_cast<double>(shape[1]);
  constexpr double best_compression = 1100;  // deflate packs at most 1032 bytes into one
  if (std::max(shape[0], shape[1]) > INT_MAX ||
      (!sparse && entries > best_compression * static_cast<double>(file_size))) {
    throw Error(fmt::format("{} claims to be {}, which the file is too small to hold",
                            printable(member.name), member.description));
  }
  const bool in_blocks = !sparse && Mat_GetVersion(variable.file.get()) == MAT_FT_MAT73;
  member.matrix =
      Reader(input.name + ":" + printable(member.name),
             in_blocks ? std::make_shared<BlockStorage>(layout, variable, element)
                       : loaded_storage({layout}, [=] { return variable.load(layout); }));
  return member;
}

/// The text is ASCII, though MATLAB saves it again with two bytes to a character.
std::string read_meta(const Variable& variable) {
  check_json_size(std::max(variable.header->dims[0], variable.header->dims[1]));
  const MatVariable whole = variable.read();
  std::string text(static_cast<const char*>(whole->data), whole->nbytes);
  std::erase(text, '\0');
  return text;
}

/// matio opens files by name only.
std::shared_ptr<mat_t> open_file(Bytes& bytes) {
  const MatioCall call;
  std::optional<TemporaryName> copy;
  if (bytes.path().empty()) {
    const Descriptor file = copy.emplace().create_private();
    bytes.for_each_block([&](auto block) { file.write(block, "a copy of it to TMPDIR"); },
                         "its copy");
  }
  MatFile file(Mat_Open((copy ? copy->path() : bytes.path()).c_str(), MAT_ACC_RDONLY));
  call.check(file != nullptr);
  return file;
}

}  // namespace

void open_mat(const std::shared_ptr<Bytes>& bytes, Input& input) {
  const MatVersion version = mat_version(bytes->text(0, 128));
  const size_t expected = version == MatVersion::v73 ? 0 : count_mat_variables(*bytes, version);
  const std::shared_ptr<mat_t> file = open_file(*bytes);
  std::vector<Variable> variables;
  const MatioCall call;
  while (MatVariable header{Mat_VarReadNextInfo(file.get())}) {
    variables.push_back({file, std::move(header)});
  }
  call.check(variables.size() >= expected);

  for (Variable& variable : variables) {
    // Version 4 keeps a sparse matrix's shape among its entries.
    if (version == MatVersion::v4 && variable.header->class_type == MAT_C_SPARSE) {
      variable.header = MatVariable(Mat_VarRead(file.get(), variable.header->name));
      call.check(variable.header != nullptr);
    }
    const matvar_t& header = *variable.header;
    if (header.name == nullptr || *header.name == '\0') continue;  // MATLAB's own data on objects
    if (header.name == std::string_view(kMatMeta) && header.class_type == MAT_C_CHAR &&
        header.rank == 2) {
      input.stages = stages_from_json(read_meta(variable));
    } else {
      input.members.push_back(describe(variable, input, bytes->size()));
    }
  }
}

}  // namespace stela
