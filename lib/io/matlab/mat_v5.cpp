#include <algorithm>
#include <array>
#include <format>

#include "io/entries/element.hpp"
#include "io/entries/sparse.hpp"
#include "io/json.hpp"
#include "io/matlab/mat_frame.hpp"
#include "io/matlab/matio_call.hpp"
#include "io/matlab/versions.hpp"
#include "io/stream/temporary.hpp"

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

/// The element whose `field` has that value.
template <class Key>
Element element_by(Key NumericClass::* field, Key value) {
  const auto* found = std::ranges::find(kNumeric, value, field);
  if (found == kNumeric.end()) throw Error("its numbers cannot be read");
  return found->element;
}

/// `data` is numbers of the variable's type, or their mat_complex_split_t.
Array decode(const matvar_t& variable, void* data, size_t rows, size_t cols) {
  const Element element = element_by(&NumericClass::type, variable.data_type);
  const auto decode_part = [&](void* part) {
    if (part == nullptr) throw Error("its numbers cannot be read");
    Array numbers(element.layout(rows, cols));
    element.decode({static_cast<std::byte*>(part), rows * cols * element.size}, numbers);
    return numbers;
  };
  if (variable.isComplex == 0 || data == nullptr) return decode_part(data);
  const auto& parts = *static_cast<mat_complex_split_t*>(data);
  return join_parts(decode_part(parts.Re), decode_part(parts.Im));
}

/// A variable whose header has been read.
struct Variable {
  std::shared_ptr<mat_t> file;
  std::shared_ptr<matvar_t> header;
  Shape shape;

  MatVariable read() const {
    const MatioCall call;
    MatVariable whole(Mat_VarRead(file.get(), header->name));
    call.check(whole && whole->data != nullptr && whole->class_type == header->class_type &&
               std::ranges::equal(std::span(whole->dims, whole->rank), shape));
    return whole;
  }

  Array dense(const Layout& layout) const {
    require_memory(2 * static_cast<double>(layout.bytes()),
                   std::format("a {} array", shape_text(shape)));
    const MatVariable whole = read();
    return decode(*whole, whole->data, layout.rows, layout.cols)
        .as(layout.precision, layout.complex);
  }

  SparseMatrix sparse(const Layout& layout) const {
    const MatVariable whole = read();
    const auto& parts = *static_cast<const mat_sparse_t*>(whole->data);
    const size_t count = std::min(parts.nir, parts.ndata);
    SparseMatrix matrix{layout, {parts.jc, parts.jc + parts.njc}, {parts.ir, parts.ir + count}, {}};
    if (count > 0) {
      const Array values = decode(*whole, parts.data, count, 1).as(Precision::f64, layout.complex);
      matrix.values.assign_range(values.reals<double>().column(0));
    }
    put_in_order(matrix);
    return matrix;
  }

  /// It is ASCII, though MATLAB saves it with two bytes to a character.
  std::string text() const {
    check_json_size(entry_count(shape));
    if (entry_count(shape) == 0) return {};
    const MatVariable whole = read();
    std::string characters(static_cast<const char*>(whole->data), whole->nbytes);
    std::erase(characters, '\0');
    return characters;
  }
};

/// MATLAB keeps its own data on objects in a variable without a name.
bool is_for_matio(const MatFrame& frame) {
  return frame.matlab_class >= MAT_C_CHAR && frame.matlab_class <= MAT_C_UINT64 &&
         !frame.name.empty();
}

std::string other_description(const MatFrame& frame) {
  if (frame.matlab_class == MAT_C_CELL) return shape_text(frame.shape) + " cell array";
  if (frame.matlab_class == MAT_C_STRUCT) return shape_text(frame.shape) + " struct";
  return frame.matlab_class == MAT_C_FUNCTION ? "a function handle" : "an object";
}

Member describe(const Variable& variable, const Input& input, size_t file_bytes) {
  const matvar_t& header = *variable.header;
  const Shape& shape = variable.shape;
  if (header.class_type == MAT_C_CHAR) {
    return {.name = header.name, .description = shape_text(shape) + " text", .text = [variable] {
              return variable.text();
            }};
  }
  const bool sparse = header.class_type == MAT_C_SPARSE;
  const Element element =
      sparse ? Element{} : element_by(&NumericClass::matlab_class, header.class_type);
  if (shape.size() < 2 || shape.size() > (sparse ? 2 : kMostAxes))
    return {header.name, shape_text(shape) + " " + element.name()};
  if (!sparse) check_plausible(shape, file_bytes);

  Layout layout = reshaped(element.layout(0, 0), shape);
  layout.complex = header.isComplex != 0;
  const std::shared_ptr<Storage> storage =
      sparse ? std::make_shared<SparseStorage>(layout, [=] { return variable.sparse(layout); })
             : loaded_storage(layout, [=] { return variable.dense(layout); });
  return matrix_member(header.name,
                       from_fortran_order({variable_name(input, header.name), storage}, shape),
                       header.isLogical != 0 ? "bool"
                       : layout.complex      ? ""
                                             : element.name());
}

/// matio opens files by name only, and stops at an object, even one inside a cell or a struct. So
/// it gets a copy without them.
std::shared_ptr<mat_t> open_with_matio(Bytes& bytes, const std::vector<MatFrame>& frames) {
  Descriptor copy;
  if (bytes.path().empty() || !std::ranges::all_of(frames, is_for_matio)) {
    copy = TemporaryName().create_private();
    const auto keep = [&](auto block) { write_scratch(copy, block); };
    bytes.for_each_block(keep, "its header", 0, kMatHeaderBytes);
    for (const MatFrame& frame : frames) {
      if (is_for_matio(frame)) bytes.for_each_block(keep, frame.name, frame.offset, frame.size);
    }
  }
  const MatioCall call;
  MatFile file(Mat_Open((copy ? copy.path() : bytes.path()).c_str(), MAT_ACC_RDONLY));
  call.check(file != nullptr);
  return file;
}

}  // namespace

void open_mat_v5(Bytes& bytes, Input& input) {
  const std::vector<MatFrame> frames = list_mat_frames(bytes);
  const std::shared_ptr<mat_t> file = open_with_matio(bytes, frames);
  for (const MatFrame& frame : frames) {
    if (is_for_matio(frame)) {
      const MatioCall call;
      MatVariable header(Mat_VarReadNextInfo(file.get()));
      call.check(header && header->name != nullptr && header->name == frame.name);
      input.members.push_back(
          describe({file, std::move(header), frame.shape}, input, bytes.size()));
    } else if (!frame.name.empty()) {
      input.members.push_back({frame.name, other_description(frame)});
    }
  }
}

}  // namespace stela
