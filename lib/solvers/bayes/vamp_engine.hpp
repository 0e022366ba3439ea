#pragma once

#include <vector>

#include "solvers/bayes/signal.hpp"
#include "solvers/bayes/vamp_estimate.hpp"

namespace stela::bayes {

/// Iterates the estimates of a tile of signals in step, so that they share each product.
template <class T>
class VampEngine {
 public:
  /// Places in the tile's list of signals.
  using Places = std::vector<size_t>;

  explicit VampEngine(const Model& model);

  void start(std::span<const Signal> signals, const Places& places, bool wants_probability);
  /// One iteration.
  void step(const Places& places);
  /// Those whose x fits b worse than zero does.
  Places misfits(Places places);

  VampEstimate<T>& operator[](size_t place) { return estimates_[place]; }

 private:
  /// The columns of the ith signal that is gathered in `matrix`.
  template <class U>
  View<U> part(Matrix<U>& matrix, size_t i) const {
    return matrix.view().columns(i * model_.columns, model_.columns);
  }
  void step(const Places& places, Digits digits);
  /// Gathers a vector of each signal in messages_, and Vᵀ times it in spectra_.
  void reduce(const Places& places, View<const T> (VampEstimate<T>::*vector)() const,
              Digits digits);
  double outside(View<const double> b, View<const double> y) const;

  const Model& model_;
  const Spectrum<T>& spectrum_;
  Vector<T> values_;
  std::vector<VampEstimate<T>> estimates_;
  Matrix<double> b_;
  Matrix<double> y_;
  Matrix<T> messages_;
  Matrix<T> spectra_;
  Matrix<T> corrections_;
};

/// Writes the x of least norm among those that fit b best, given y = Uᵀb.
void least_norm_fit(const Operator& a, View<const double> y, View<double> x);

}  // namespace stela::bayes
