#pragma once

#include <matio.h>

#include <string>

namespace stela {

/// Completes the header of a numeric variable in a version 7.3 file that Python wrote. matio drops
/// the last letter of a class name that is stored without a terminator, and then knows no class.
void recover_class(const std::string& path, matvar_t& header);

}  // namespace stela
