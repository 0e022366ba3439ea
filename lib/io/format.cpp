#include "io/format.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <format>

#include "base/error.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

constexpr std::array<std::string_view, 9> kNames{"npy", "npz", "mat", "mtx", "csv",
                                                 "tsv", "txt", "png", "json"};

std::optional<Format> format_named(std::string_view name) {
  const auto* found = std::find(kNames.begin(), kNames.end(), lowercase(name));
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Format>(found - kNames.begin());
}

std::string extension_of(const std::string& path) {
  const std::string dotted = std::filesystem::path(path).extension();
  return dotted.empty() ? dotted : dotted.substr(1);
}

}  // namespace

std::string_view format_name(Format format) { return kNames.at(static_cast<size_t>(format)); }

std::vector<std::string> matrix_format_names() { return {kNames.begin(), kNames.end() - 1}; }

std::optional<Format> format_of_extension(const std::string& path) {
  return format_named(extension_of(path));
}

Format output_format(const std::string& path, std::string_view to, Format fallback) {
  const std::optional<Format> implied = format_of_extension(path);
  const std::string known = join(matrix_format_names(), ", ");
  if (!to.empty()) {
    const std::optional<Format> asked = format_named(to);
    if (!asked) throw UsageError(std::format("--to {} is not one of {}", to, known));
    if (implied && implied != asked) {
      throw UsageError(std::format("--to {} contradicts the name {}; drop --to", to, path));
    }
    return *asked;
  }
  if (implied) return *implied;
  std::error_code ignored;
  if (extension_of(path).empty() || std::filesystem::is_other(path, ignored)) return fallback;
  throw UsageError(
      std::format("the extension of {} names no format; use one of {}, or add --to", path, known));
}

}  // namespace stela
