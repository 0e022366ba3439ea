#pragma once

#include <matio.h>

#include <string_view>

#include "base/sparse_matrix.hpp"
#include "io/entries/element.hpp"

// From what matio has read to an Array.
namespace stela {

/// An unsupported element if the class is not numeric.
Element element_of(matio_classes matlab_class);
/// The class that MATLAB calls `name`; MAT_C_EMPTY if that is not numeric.
matio_classes numeric_class(std::string_view name);

/// The complex matrix with these parts.
Array join_parts(const Array& real, const Array& imaginary);
/// `data` is numbers of that type, or their mat_complex_split_t if `complex`.
Array decode_data(const Element& element, bool complex, void* data, size_t rows, size_t cols);
/// The same for numbers of the variable's type.
Array decode_data(const matvar_t& variable, void* data, size_t rows, size_t cols);
SparseMatrix decode_sparse(const matvar_t& variable, const Layout& layout);

}  // namespace stela
