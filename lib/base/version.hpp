#pragma once

#include <string_view>

namespace stela {

std::string_view version();

}  // namespace stela
