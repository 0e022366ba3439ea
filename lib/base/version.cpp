#include "base/version.hpp"

namespace stela {

std::string_view version() { return STELA_VERSION; }

}  // namespace stela
