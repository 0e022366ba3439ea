#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "io/text/layout.hpp"
#include "io/writer.hpp"

namespace stela {

/// A table of numbers as programs and spreadsheets write it. The Reader is called `name`.
Reader parse_text_matrix(std::string_view text, const std::string& name);

/// Its rows, as the columns of an array. With `finite`, NaN and infinity are bad cells too.
Array parse_rows(std::string_view text, const TextLayout& layout, bool finite);

/// Writes csv, tsv, txt or mtx, with the fewest digits that read back exactly.
std::unique_ptr<Writer> make_text_writer(Output& output, Format format);

}  // namespace stela
