#include "solvers/bayes/basis_pursuit.hpp"

#include <cmath>

#include "linalg/vectors.hpp"

namespace stela {
namespace {

constexpr double kRidge = 1e-5;     // in A†, so that noise in weak directions does not swamp x
constexpr double kThreshold = 1.3;  // over ‖A†b‖/√rank
constexpr double kRelaxation = 1.5;

/// All the columns with their padding.
template <class T>
std::span<T> whole(Matrix<T>& matrix) {
  return {matrix.view().data, matrix.view().stride * matrix.cols()};
}

}  // namespace

template <class T>
void BasisPursuit<T>::start(const PackedSvd<T>& spectrum, View<const double> y,
                            std::span<const size_t> signals) {
  spectrum_ = &spectrum;
  for (Matrix<T>* matrix : {&targets_, &gains_, &spectra_}) matrix->reset(y.rows, signals.size());
  for (Matrix<T>* matrix : {&x_, &z_, &step_}) matrix->reset(spectrum.cols, signals.size());
  thresholds_.clear();
  for (size_t place = 0; place < signals.size(); ++place) {
    const std::span<T> target = targets_.column(place);
    for (size_t i = 0; i < y.rows; ++i) {
      const double s = spectrum.s[i];
      const double inverse = s / (s * s + kRidge);
      target[i] = static_cast<T>(inverse * y(i, signals[place]));
      gains_(i, place) = static_cast<T>(inverse * s);
    }
    const double size = std::sqrt(Vectors<T>::dot(target, target) / static_cast<double>(y.rows));
    thresholds_.push_back(static_cast<T>(size > 0 ? kThreshold * size : 1));
    Vectors<T>::combine(1 / thresholds_.back(), target, 0, target, target);
  }
}

// z ← z + ρ·(P(2x − z) − x) and x = S(z), where P(r) = r + A†(b − Ar).
template <class T>
void BasisPursuit<T>::advance(size_t iterations) {
  using V = Vectors<T>;
  constexpr auto rho = static_cast<T>(kRelaxation);
  for (size_t iteration = 0; iteration < iterations; ++iteration) {
    V::combine(2, whole(x_), -1, whole(z_), whole(step_));
    spectrum_->v_transposed.multiply(step_, spectra_);
    V::multiply(whole(gains_), whole(spectra_), whole(spectra_));
    V::combine(rho, whole(targets_), -rho, whole(spectra_), whole(spectra_));
    V::interpolate(whole(z_), whole(x_), rho, whole(z_));
    spectrum_->v.multiply(spectra_, z_, z_);
    V::shrink(whole(z_), 1, spectrum_->domain, whole(x_));
  }
}

template <class T>
void BasisPursuit<T>::estimate(size_t place, std::span<T> x) const {
  Vectors<T>::combine(thresholds_[place], x_.column(place), 0, x_.column(place), x);
}

template class BasisPursuit<float>;
template class BasisPursuit<double>;

}  // namespace stela
