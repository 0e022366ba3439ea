#include "solvers/omp/omp_basis.hpp"

#include <cmath>

#include "linalg/gathered.hpp"

namespace stela {
namespace {

/// A column with less than this share of its energy outside the others' span depends on them.
constexpr double kDependent = 1e-13;

}  // namespace

void OmpBasis::clear() {
  for (const size_t col : prepared_) head_starts_[col] = {};
  prepared_.clear();
  chosen_.clear();
}

bool OmpBasis::add(size_t col) {
  const HeadStart& head = head_starts_[col];
  const double square = a_.norms()[col] * a_.norms()[col];
  double outside = square;
  terms_.assign({a_.gram_column(col, scratch_)});
  factors_.assign({1});
  if (head.sum != nullptr) {
    terms_.push_back(head.sum);
    factors_.push_back(1);
    outside += head.sum[col];
  }
  for (size_t i = head.images; i < size(); ++i) {
    terms_.push_back(images_[i].begin());
    factors_.push_back(-images_[i][col]);
    outside -= images_[i][col] * images_[i][col];
  }
  if (outside <= kDependent * square) return false;

  const double inverse_pivot = 1 / std::sqrt(outside);
  for (double& factor : factors_) factor *= inverse_pivot;
  if (images_.size() == size()) images_.emplace_back(a_.cols());
  Vector<>& image = images_[size()];
  linear_combination(terms_, factors_, {image.begin(), padded<double>(a_.cols())});
  chosen_.push_back(col);
  return true;
}

void OmpBasis::prepare(const std::array<size_t, 4>& cols) {
  terms_.resize(size());
  factors_.resize(4 * size());
  for (size_t i = 0; i < size(); ++i) {
    terms_[i] = images_[i].begin();
    for (size_t k = 0; k < 4; ++k) factors_[4 * i + k] = -terms_[i][cols[k]];
  }
  std::array<double*, 4> sums{};
  for (size_t k = 0; k < 4; ++k) {
    if (sums_.size() == prepared_.size()) sums_.emplace_back(a_.cols());
    sums[k] = sums_[prepared_.size()].begin();
    head_starts_[cols[k]] = {sums[k], size()};
    prepared_.push_back(cols[k]);
  }
  four_combinations(terms_, factors_, padded<double>(a_.cols()), sums);
}

void OmpBasis::solve(std::span<const double> y, std::span<double> x) const {
  for (size_t i = size(); i-- > 0;) {
    const double* const row = images_[i].begin();
    double sum = y[i];
    for (size_t k = size() - 1; k > i; --k) sum -= row[chosen_[k]] * x[chosen_[k]];
    x[chosen_[i]] = sum / row[chosen_[i]];
  }
}

}  // namespace stela
