#include "io/matlab/mat_decode.hpp"

#include <array>

#include "base/error.hpp"
#include "io/entries/sparse.hpp"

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

Array join_parts(const Array& real, const Array& imaginary) {
  Array whole(Layout{real.rows(), real.cols(), true, real.precision()});
  whole.visit([&]<class T>(View<T> pairs) {
    for (size_t i = 0; i < real.rows() * real.cols(); ++i) {
      pairs.data[2 * i] = real.reals<T>().data[i];
      pairs.data[2 * i + 1] = imaginary.reals<T>().data[i];
    }
  });
  return whole;
}

Array decode_data(const Element& element, bool complex, void* data, size_t rows, size_t cols) {
  if (!element.supported() || data == nullptr) throw Error("its numbers cannot be read");
  const auto decode = [&](void* part) {
    Array numbers(element.layout(rows, cols));
    element.decode({static_cast<std::byte*>(part), rows * cols * element.size}, numbers);
    return numbers;
  };
  if (!complex) return decode(data);
  const auto& parts = *static_cast<mat_complex_split_t*>(data);
  return join_parts(decode(parts.Re), decode(parts.Im));
}

Array decode_data(const matvar_t& variable, void* data, size_t rows, size_t cols) {
  return decode_data(element_by(&NumericClass::type, variable.data_type), variable.isComplex != 0,
                     data, rows, cols);
}

SparseMatrix decode_sparse(const matvar_t& variable, const Layout& layout) {
  const auto& sparse = *static_cast<const mat_sparse_t*>(variable.data);
  const auto require = [](bool sound) {
    if (!sound) throw Error("the sparse matrix is damaged");
  };
  require(sparse.njc == layout.cols + 1);
  const size_t count = sparse.jc[layout.cols];
  require(count <= sparse.nir && count <= sparse.ndata);
  const Array values =
      count == 0 ? Array()
                 : decode_data(variable, sparse.data, count, 1).as(Precision::f64, layout.complex);
  return compress(layout, [&](const AddEntry& add) {
    for (size_t col = 0; col < layout.cols; ++col) {
      require(sparse.jc[col] <= sparse.jc[col + 1] && sparse.jc[col + 1] <= count);
      for (size_t k = sparse.jc[col]; k < sparse.jc[col + 1]; ++k)
        add(sparse.ir[k], col, entry_at(values, k));
    }
  });
}

}  // namespace stela
