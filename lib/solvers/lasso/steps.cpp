#include "solvers/lasso/steps.hpp"

#include "linalg/vectors.hpp"

namespace stela::lasso {

ProximalStep::ProximalStep(const Problem& problem, double size)
    : domain_(problem.domain), sizes_(problem.a.cols()), thresholds_(problem.a.cols()) {
  for (size_t j = 0; j < sizes_.size(); ++j) {
    const double norm = problem.a.norms()[j];
    sizes_[j] = norm > 0 ? size / (norm * norm) : 0;
    thresholds_[j] = sizes_[j] * problem.weights[j];
  }
}

void ProximalStep::operator()(std::span<const double> x, std::span<const double> correlation,
                              double lambda, std::span<double> out) const {
  Vectors<double>::multiply(sizes_, correlation, out);
  Vectors<double>::combine(1, x, 1, out, out);
  soft_threshold(out, lambda, thresholds_, domain_);
}

}  // namespace stela::lasso
