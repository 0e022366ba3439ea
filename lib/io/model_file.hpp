#pragma once

#include "io/input.hpp"
#include "io/model.hpp"
#include "io/stream/output.hpp"

namespace stela {

/// Reads a JSON or .npz model. It checks the file's form; check_model() checks it against its
/// network.
Model read_model(const Input& input);

/// Whether the model has learned matrices, a dictionary or state, which JSON does not hold.
bool needs_npz(const Model& model);

/// Writes Format::json or Format::npz, and commits the output.
void write_model(const Model& model, Output& output, Format format);

}  // namespace stela
