#include "networks/weights.hpp"

#include <cmath>
#include <numeric>

namespace stela {
namespace {

constexpr size_t kBalancingRounds = 40;

/// diag(factors)·a
Array scale_rows(const Array& a, std::span<const double> factors) {
  return scale_columns(a.transposed(), factors).transposed();
}

double inverse_or_zero(double value) { return value > 1e-12 ? 1 / value : 0; }

/// The reciprocals of the real part of the diagonal of w·a; 0 for a zero column of a.
std::vector<double> diagonal_reciprocals(const Array& w, const Array& a) {
  const Array w_adjoint = adjoint_of(w);
  std::vector<double> result;
  for (size_t col = 0; col < a.cols(); ++col) {
    const auto column = a.reals<double>().column(col);
    result.push_back(inverse_or_zero(
        std::inner_product(column.begin(), column.end(), &w_adjoint.reals<double>()(0, col), 0.0)));
  }
  return result;
}

}  // namespace

Array adjoint_weights(const Dictionary& a) { return adjoint_of(a.entries()); }

Array pinv_weights(const Dictionary& a) { return a.pinv(); }

Array analytic_weights(const Dictionary& a) {
  return scale_rows(a.pinv(), diagonal_reciprocals(a.pinv(), a.entries()));
}

Array symmetric_weights(const Dictionary& a) {
  // With P = A†A, the optimum has WᴴA = P·diag(λ)·P for the λ that makes its diagonal 1. Rescaling
  // λ by that diagonal converges to it, and keeps λ positive and so GᴴG a true square.
  const Array projector = product(a.pinv(), a.entries());
  const View<double> p = projector.reals<double>();
  const size_t group = projector.layout().group();
  std::vector<double> lambda(a.cols(), 1);
  for (size_t round = 0; round < kBalancingRounds; ++round) {
    std::vector<double> per_real;
    for (const double value : lambda) per_real.insert(per_real.end(), group, value);
    for (size_t col = 0; col < p.cols; ++col) {
      const auto column = p.column(col);
      lambda[col] *= inverse_or_zero(std::transform_reduce(
          column.begin(), column.end(), per_real.begin(), 0.0, std::plus(),
          [](double entry, double weight) { return entry * entry * weight; }));
    }
  }
  return product(scale_columns(projector, lambda), a.pinv());
}

Array whitening_matrix(const Dictionary& a, double epsilon) {
  Factors factors = a.factors();
  for (double& value : factors.values) value = 1 / std::sqrt(value * value + epsilon);
  return product(scale_columns(factors.u, factors.values), adjoint_of(factors.u));
}

}  // namespace stela
