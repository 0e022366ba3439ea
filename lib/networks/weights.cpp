#include "networks/weights.hpp"

#include <cmath>
#include <numeric>

#include "linalg/single.hpp"

namespace stela {
namespace {

constexpr size_t kBalancingRounds = 40;

double inverse_or_zero(double value) { return value > 1e-12 ? 1 / value : 0; }

}  // namespace

const Weighting kAdjoint{[](const Problem& problem) { return adjoint_of(problem.entries()); },
                         true};
const Weighting kPseudoinverse{
    [](const Problem& problem) { return regularised_inverse(problem, 0); }, true, true};

Array regularised_inverse(const Dictionary& a, double epsilon) {
  if (epsilon == 0) return a.pinv();
  Factors factors = a.factors();
  for (double& value : factors.values) value /= value * value + epsilon;
  return product(scale_columns(factors.v, factors.values), adjoint_of(factors.u));
}

Array regularised_inverse(const Problem& problem, double epsilon) {
  const Array& a = problem.entries();
  const Array quick = a.precision() == Precision::f32 ? single_inverse(a, epsilon) : Array();
  return quick ? quick : regularised_inverse(problem.unit().dense(), epsilon);
}

Array with_unit_diagonal(const Array& w, const Array& a) {
  const Array result = adjoint_of(w);
  result.visit([&]<class T>(View<T> columns) {
    const Array alike = a.as(w.precision(), a.complex());
    for (size_t col = 0; col < columns.cols; ++col) {
      const std::span<T> column = columns.column(col);
      const double factor = inverse_or_zero(
          std::inner_product(column.begin(), column.end(), &alike.reals<T>()(0, col), 0.0));
      for (T& entry : column) entry = static_cast<T>(entry * factor);
    }
  });
  return adjoint_of(result);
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
