#pragma once

#include <matio.h>

#include <string_view>

#include "io/element.hpp"

// From what matio has read to an Array.
namespace stela {

/// An unsupported element if the class is not numeric.
Element element_of(matio_classes matlab_class);
/// The class that MATLAB calls `name`; MAT_C_EMPTY if that is not numeric.
matio_classes numeric_class(std::string_view name);

/// Fills `into` from separate real and imaginary parts.
void decode_parts(const Element& element, const mat_complex_split_t& parts, const Array& into);
/// `data` is numbers of the variable's type, or their mat_complex_split_t.
Array decode_data(const matvar_t& variable, void* data, size_t rows, size_t cols);
/// From a sparse variable, which is compressed by column.
Array densify(const matvar_t& variable, const Layout& layout);

}  // namespace stela
