#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace stela {

/// In characters.
double text_width(std::string_view text);

/// Breaks the text after `separator`, which ends in a space, into lines of at most that width where
/// its parts allow. An empty text has no lines.
std::vector<std::string> wrap(std::string_view text, double width,
                              std::string_view separator = " ");

}  // namespace stela
