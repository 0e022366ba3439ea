#pragma once

#include <map>
#include <string>

#include "base/array.hpp"
#include "base/record.hpp"

namespace stela {

/// A trained network as plain data.
struct Model {
  std::string method;
  size_t layers = 0;
  /// Real arrays: a number is 1×1 float64, a list n×1 float64, a learned matrix any shape.
  std::map<std::string, Array> parameters;
  /// The shape of the dictionary that it was trained on; 0 if the model does not record it.
  size_t rows = 0;
  size_t cols = 0;
  /// That dictionary itself, in models with learned matrices, which can only be saved as .npz.
  Array dictionary;
  /// The settings and results of the training.
  Record training;
  /// What a checkpoint needs to resume; such a model too can only be saved as .npz.
  std::map<std::string, Array> state;
};

}  // namespace stela
