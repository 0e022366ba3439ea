#pragma once

#include "io/input.hpp"
#include "io/stream/bytes.hpp"

// The three kinds of MATLAB file, and what their readers share.
namespace stela {

bool is_mat_v4(std::string_view head);
/// Each adds every variable to the members of `input`.
void open_mat_v4(const std::shared_ptr<Bytes>& bytes, Input& input);
void open_mat_v5(Bytes& bytes, Input& input);
void open_mat_v73(Bytes& bytes, Input& input);

/// The 32-bit word at that index.
size_t mat_word(std::string_view bytes, size_t index, bool big_endian);
/// For messages: "data.mat:A".
std::string variable_name(const Input& input, std::string_view variable);
/// Throws an Error if a dense array of that shape could not be packed into so few bytes.
void check_plausible(const Shape& shape, size_t file_bytes);

/// The complex matrix with these parts.
Array join_parts(const Array& real, const Array& imaginary);
/// Text whose characters are stored as numbers.
Member text_member(std::string name, const Reader& codes);

}  // namespace stela
