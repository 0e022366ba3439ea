#pragma once

#include "io/writer.hpp"

namespace stela {

/// The grey levels of a PNG, from 0 to 255 or to 65535, with its top row first. Throws an Error if
/// a pixel has colour or is not opaque.
Member open_png(Bytes& bytes, const std::string& name);

/// Writes entries, or their moduli if they are complex, as grey levels: rounded and clipped, and
/// never scaled.
std::unique_ptr<Writer> make_png_writer(Output& output);

}  // namespace stela
