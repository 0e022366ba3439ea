#pragma once

#include <string>

#include "io/model.hpp"

// Whole files, named as on the command line: a path, FILE:NAME or "-".
namespace stela {

/// The file's matrix, which must be finite.
Array load_array(const std::string& file);
/// In the format of the extension. In an .npz or .mat file it is called `name`.
void save_array(const Array& array, const std::string& path, const std::string& name);

/// Throws an Error unless the file holds a complete model of a known network.
Model load_model(const std::string& file);
/// As .json, or as .npz, which a model with learned matrices needs.
void save_model(const Model& model, const std::string& path);

}  // namespace stela
