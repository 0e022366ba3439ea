#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/record.hpp"
#include "io/format.hpp"
#include "io/reader.hpp"

namespace stela {

class Bytes;

/// One array of a file.
struct Member {
  std::string name = {};         ///< empty in formats that hold a single matrix
  std::string description = {};  ///< as stored: "250×500 int16", "2×3×4 float64", "struct"
  Reader matrix = {};            ///< absent unless it is numbers along at most four axes
  std::function<std::string()> text = {};  ///< reads it, if it is one string
  std::shared_ptr<Bytes> raw = {};  ///< in an .npz, its bytes, so that it is passed on unchanged
  std::string raw_suffix = {};      ///< what follows its name there: usually ".npy"
};

/// `type` is how the file stores the entries, if that is not as they are read.
Member matrix_member(std::string name, const Reader& matrix, std::string_view type = {});

/// An open file or pipe of any format, which is recognised from its content.
struct Input {
  std::string name;  ///< for messages: the path, or "standard input"
  Format format = Format::npy;
  std::vector<Member> members;
  /// What each tool that made this bundle recorded, oldest first.
  std::vector<Record> stages;
  /// Whether it is an .npz or .mat opened whole, without :NAME.
  bool container = false;
  /// The JSON text, if the file is a model.
  std::string model;

  /// Null if there is none of that name.
  const Member* member(std::string_view wanted) const;
  /// The array of that name in a container; absent if there is none. Throws an Error if what has
  /// that name is not numbers.
  Reader find(std::string_view wanted) const;
  /// The array that the user means: the one called `preferred`, else the only one (where there
  /// are several, scalars do not count). Otherwise throws an Error that lists the arrays.
  Reader array(std::string_view preferred = {}) const;
  /// The same among the arrays of at most two axes.
  Reader matrix(std::string_view preferred = {}) const;
  /// "A (250×500 float64), b (250×8 float32)".
  std::string contents() const;
};

/// Opens "-", a path, or FILE:NAME for one array of a container. A path that exists as typed wins.
/// A pipe is read to its end; of a binary file only the headers are read.
Input open_input(const std::string& argument);

/// The same for bytes that are already open, which messages call `name`.
Input open_input(const std::shared_ptr<Bytes>& bytes, const std::string& name);

/// The path in such an argument, without :NAME.
std::string input_path(const std::string& argument);

}  // namespace stela
