#pragma once

#include "networks/inference.hpp"
#include "numeric_support.hpp"
#include "training/recipes.hpp"

namespace stela::test {

/// A small problem whose columns are not of unit norm.
inline TrainingData small_data(bool complex = false, size_t rows = 20, size_t cols = 40,
                               size_t joint = 1) {
  return {Operator(random_array({rows, cols, complex}, 1)),
          {.nonzeros = 4, .snr = 30, .joint = joint},
          2};
}

/// The same kind of signals, as the user's own pairs.
inline TrainingData small_pairs(bool complex = false) {
  const TrainingData drawn = small_data(complex);
  return {drawn.a(), drawn.training(0, 200).range(0, 200), 0};
}

inline Model untrained(const std::string& method, const TrainingData& data) {
  return starting_model({.method = method, .layers = 4}, data, false);
}

inline Array estimates(const Model& model, const Operator& a, const Array& b,
                       Precision precision = Precision::f64, size_t joint = 1) {
  Array x(Layout{a.cols(), b.cols(), a.group() == 2});
  std::vector<Outcome> outcomes(b.cols());
  make_network_method(model, a, precision, joint)->solve({b, {}, {}, {}}, x, outcomes);
  return x;
}

}  // namespace stela::test
