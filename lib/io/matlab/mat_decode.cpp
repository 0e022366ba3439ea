#include "io/matlab/mat_decode.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"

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
Element element_by(Key NumericClass::* field, Key value) {
  for (const NumericClass& numeric : kNumeric) {
    if (numeric.*field == value) return numeric.element;
  }
  return {'V', 0};
}

}  // namespace

Element element_of(matio_classes matlab_class) {
  return element_by(&NumericClass::matlab_class, matlab_class);
}

matio_classes numeric_class(std::string_view name) {
  if (name == "double") return MAT_C_DOUBLE;
  if (name == "single") return MAT_C_SINGLE;
  if (name == "logical") return MAT_C_UINT8;
  for (const NumericClass& numeric : kNumeric) {
    if (numeric.element.name() == name) return numeric.matlab_class;
  }
  return MAT_C_EMPTY;
}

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

}  // namespace stela
