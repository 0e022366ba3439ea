#pragma once

#include <string>
#include <string_view>

#include "io/bytes.hpp"
#include "io/format.hpp"

namespace stela {

/// npy, npz, mat, or txt for any text, from the first bytes. Throws an Error for other binary data.
Format recognise(Bytes& bytes);

/// All of a text file, without its byte-order mark.
std::string read_text(Bytes& bytes);

/// json, mtx or txt.
Format recognise_text(std::string_view text);

}  // namespace stela
