#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace stela {

/// A kind of file, named after its extension. Any text matrix that is read counts as txt.
enum class Format { npy, npz, mat, mtx, csv, tsv, txt, png, json };

std::string_view format_name(Format format);
/// The names of the formats that hold matrices: all but json.
std::vector<std::string> matrix_format_names();
/// The format that a path's extension names, in either case.
std::optional<Format> format_of_extension(const std::string& path);

/// The format to write: `to` if it is not empty, else the extension of `path`, else `fallback`.
/// Throws a UsageError if the extension is unknown or contradicts `to`.
Format output_format(const std::string& path, std::string_view to, Format fallback);

constexpr bool holds_bundle(Format format) {
  return format == Format::npz || format == Format::mat;
}
constexpr bool is_binary(Format format) {
  return format == Format::npy || format == Format::png || holds_bundle(format);
}

}  // namespace stela
