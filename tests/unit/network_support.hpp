#pragma once

#include "networks/inference.hpp"
#include "numeric_support.hpp"
#include "training/start.hpp"

namespace stela::test {

/// A small problem whose columns are not of unit norm.
inline TrainingData small_data(bool complex = false, size_t rows = 20, size_t cols = 40) {
  return {Dictionary(random_array({rows, cols, complex}, 1)), {.nonzeros = 4, .snr = 30}, 2};
}

inline Model untrained(const std::string& method, const TrainingData& data) {
  return starting_model({.method = method, .layers = 4}, data, Start::analytic);
}

inline Array estimates(const Model& model, const Dictionary& a, const Array& b,
                       Precision precision = Precision::f64) {
  Array x(Layout{a.cols(), b.cols(), a.group() == 2});
  std::vector<Outcome> outcomes(b.cols());
  make_network_method(model, a, precision)->solve({b, {}, {}, {}}, x, outcomes);
  return x;
}

}  // namespace stela::test
