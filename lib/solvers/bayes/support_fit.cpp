#include "solvers/bayes/support_fit.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "solvers/bayes/support_fit.cpp"
#include <hwy/foreach_target.h>

#include "solvers/bayes/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

using bayes::Regression;
using bayes::SupportFit;

// The vectors here are as short as the support, so a call to Vectors would cost more than its work.

/// y += factor·x
HWY_INLINE void add_scaled(double factor, const double* x, double* y, size_t size) {
  const Tag<double> d;
  for (size_t i = 0; i < size; i += kLanes<double>)
    hn::Store(hn::MulAdd(hn::Set(d, factor), hn::Load(d, x + i), hn::Load(d, y + i)), d, y + i);
}

/// direction = scale·root·mix, which is zero below the support.
HWY_INLINE void mix_roots(SupportFit& fit, double scale) {
  const Tag<double> d;
  const size_t size = fit.support.size();
  for (size_t i = 0; i <= size; i += kLanes<double>) {
    auto sum = hn::Zero(d);
    for (size_t col = 0; col < size; ++col)
      sum = hn::MulAdd(hn::Set(d, fit.mix[col]), hn::Load(d, &fit.root(i, col)), sum);
    hn::Store(hn::Mul(sum, hn::Set(d, scale)), d, &fit.direction[i]);
  }
}

/// Takes the vector w of AᵀA_S·direction at row i out of the pulls and the unexplained shares.
HWY_INLINE void explain(SupportFit& fit, double sign, size_t i, hn::Vec<Tag<double>> w) {
  const Tag<double> d;
  const auto signed_w = hn::Mul(hn::Set(d, sign), w);
  double* const shares = &fit.unexplained[i];
  hn::Store(hn::NegMulAdd(signed_w, w, hn::Load(d, shares)), d, shares);
  for (size_t col = 0; col < fit.steps.size(); ++col) {
    double* const pulls = &fit.pulls(i, col);
    hn::Store(hn::NegMulAdd(signed_w, hn::Set(d, fit.steps[col]), hn::Load(d, pulls)), d, pulls);
  }
}

/// What follows from C gaining sign·direction·directionᵀ, and x sign·direction·stepsᵀ.
void update(SupportFit& fit, Regression& regression, double sign) {
  const Tag<double> d;
  constexpr size_t kStep = kLanes<double>;
  const size_t size = fit.support.size();
  for (size_t col = 0; col < fit.steps.size(); ++col) {
    add_scaled(sign * fit.steps[col], fit.direction.begin(), &fit.x(0, col), size);
    fit.rest -= sign * fit.steps[col] * fit.steps[col];
  }
  fit.grams.resize(size);
  for (size_t m = 0; m < size; ++m) fit.grams[m] = regression.gram(fit.support[m]);
  const size_t rows = fit.unexplained.size();
  size_t i = 0;
  for (; i + 3 * kStep < rows; i += 4 * kStep) {
    auto first = hn::Zero(d);
    auto second = first;
    auto third = first;
    auto fourth = first;
    for (size_t m = 0; m < size; ++m) {
      const auto factor = hn::Set(d, fit.direction[m]);
      const double* const gram = fit.grams[m] + i;
      first = hn::MulAdd(factor, hn::Load(d, gram), first);
      second = hn::MulAdd(factor, hn::Load(d, gram + kStep), second);
      third = hn::MulAdd(factor, hn::Load(d, gram + 2 * kStep), third);
      fourth = hn::MulAdd(factor, hn::Load(d, gram + 3 * kStep), fourth);
    }
    explain(fit, sign, i, first);
    explain(fit, sign, i + kStep, second);
    explain(fit, sign, i + 2 * kStep, third);
    explain(fit, sign, i + 3 * kStep, fourth);
  }
  for (; i < rows; i += kStep) {
    auto w = hn::Zero(d);
    for (size_t m = 0; m < size; ++m)
      w = hn::MulAdd(hn::Set(d, fit.direction[m]), hn::Load(d, fit.grams[m] + i), w);
    explain(fit, sign, i, w);
  }
}

/// One step of Gram-Schmidt: the root gains a column.
void add_real(SupportFit& fit, Regression& regression, size_t row, double ridge) {
  const Tag<double> d;
  const size_t size = fit.support.size();
  const double* const gram = regression.gram(row);
  for (size_t m = 0; m < size; ++m) fit.direction[m] = gram[fit.support[m]];
  for (size_t col = 0; col < size; ++col) {
    auto sum = hn::Zero(d);
    for (size_t i = 0; i < size; i += kLanes<double>)
      sum = hn::MulAdd(hn::Load(d, &fit.root(i, col)), hn::Load(d, &fit.direction[i]), sum);
    fit.mix[col] = sum_of(sum);
  }
  mix_roots(fit, -1);
  fit.direction[size] = 1;
  // The pivot's rounding error grows with the weights that make this column out of the others. A
  // pivot below it would amplify that error at every later step.
  double weights = 0;
  for (size_t m = 0; m <= size; ++m) weights += fit.direction[m] * fit.direction[m];
  const double pivot =
      std::max(fit.unexplained[row] + ridge, weights * SupportFit::kLeastPivot / 10);
  const double scale = 1 / std::sqrt(pivot);
  for (size_t m = 0; m <= size; ++m) fit.direction[m] *= scale;
  std::copy_n(fit.direction.begin(), size + 1, &fit.root(0, size));
  fit.support.push_back(row);
  for (size_t col = 0; col < fit.steps.size(); ++col) fit.steps[col] = scale * fit.pulls(row, col);
  update(fit, regression, 1);
  fit.log_det += std::log(pivot / ridge);
  fit.least_pivot = std::min(fit.least_pivot, pivot / weights);
}

/// A Householder reflection gathers this row of the root in its last column, which then goes.
void remove_real(SupportFit& fit, Regression& regression, size_t place, double ridge) {
  const size_t size = fit.support.size();
  const size_t last = size - 1;
  double spread = 0;
  for (size_t col = 0; col < size; ++col) {
    fit.mix[col] = fit.root(place, col);
    spread += fit.mix[col] * fit.mix[col];
  }
  const double scale = 1 / std::sqrt(spread);
  mix_roots(fit, scale);
  for (size_t col = 0; col < fit.steps.size(); ++col) fit.steps[col] = scale * fit.x(place, col);
  update(fit, regression, -1);
  fit.log_det += std::log(spread * ridge);
  fit.largest_rest = std::max(fit.largest_rest, fit.rest);

  add_scaled(std::copysign(1, fit.mix[last]), &fit.root(0, last), fit.direction.begin(), size);
  const double reflect = -scale / (1 + scale * std::abs(fit.mix[last]));
  for (size_t col = 0; col < last; ++col)
    add_scaled(reflect * fit.mix[col], fit.direction.begin(), &fit.root(0, col), size);
  std::fill_n(&fit.root(0, last), size, 0);
  const auto drop_row = [&](Matrix<double>& matrix, size_t cols) {
    for (size_t col = 0; col < cols; ++col) {
      matrix(place, col) = matrix(last, col);
      matrix(last, col) = 0;
    }
  };
  drop_row(fit.root, last);
  drop_row(fit.x, fit.x.cols());
  fit.support[place] = fit.support[last];
  fit.support.pop_back();
}

void find_spreads(SupportFit& fit) {
  const Tag<double> d;
  const size_t size = fit.support.size();
  const View<const double> root = fit.root.view().columns(0, size);
  for (size_t i = 0; i < size; i += kLanes<double>)
    hn::Store(load_energies(root, i, 1), d, &fit.spreads[i]);
}

/// Copies the first `rows` of each column, and the rest of their last vector.
HWY_INLINE void copy_top(View<const double> from, size_t rows, View<double> to) {
  for (size_t col = 0; col < from.cols; ++col) {
    for (size_t i = 0; i < rows; i += kLanes<double>)
      hn::Store(hn::Load(Tag<double>(), &from(i, col)), Tag<double>(), &to(i, col));
  }
}

void copy_factors(const SupportFit& from, size_t size, SupportFit& to) {
  copy_top(from.root.view().columns(0, size), size, to.root);
  copy_top(from.x, size, to.x);
  copy_top(from.pulls, from.pulls.rows(), to.pulls);
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace stela::bayes {
namespace {

/// The noise is taken to be at least this share of the energy of b and x. Rounding leaves less,
/// unless the support is nearly dependent.
constexpr double kLeastRest = 1e-24;

}  // namespace

void SupportFit::refit(Regression& regression, std::span<const size_t> coefficients,
                       std::span<const double> ridges) {
  const size_t group = regression.coefficient().group;
  const View<const double> matched = regression.matched();
  const size_t room = regression.most() * group + 1;
  if (root.rows() != room) {
    root.reset(room, room);
    for (Vector<>* vector : {&spreads, &mix, &direction}) vector->reset(room);
  }
  for (size_t col = 0; col < support.size(); ++col) std::fill_n(&root(0, col), support.size(), 0);
  support.clear();
  x.reset(room, matched.cols);
  steps.resize(matched.cols);
  pulls.reset(matched.rows, matched.cols);
  copy(matched, pulls.view());
  unexplained.assign(regression.columns().norms());
  for (double& share : unexplained) share = share > 0 ? share * share : -1e300;
  rest = regression.energy() + regression.haze();
  log_det = 0;

  for (const size_t first : coefficients) {
    for (size_t row = first; row < first + group; ++row)
      STELA_DISPATCH(add_real)(*this, regression, row, ridges[row]);
  }
  STELA_DISPATCH(find_spreads)(*this);

  const double size = regression.energy() + energy(0, support.size());
  if (rest < 1e-9 * size) {  // a difference would have lost too many digits
    rest = regression.misfit(support, x) + regression.haze() + kLeastRest * size;
    for (size_t i = 0; i < support.size(); ++i) rest += ridges[support[i]] * energy(i, 1);
  }
  largest_rest = rest;
  least_pivot = 1;
}

void SupportFit::assign(const SupportFit& from) {
  STELA_DISPATCH(copy_factors)(from, std::max(support.size(), from.support.size()), *this);
  support = from.support;
  std::ranges::copy(from.unexplained, unexplained.begin());
  std::copy_n(from.spreads.begin(), support.size(), spreads.begin());
  rest = from.rest;
  log_det = from.log_det;
  least_pivot = from.least_pivot;
  largest_rest = from.largest_rest;
}

void SupportFit::flip(Regression& regression, size_t coefficient, std::span<const double> ridges) {
  const size_t group = regression.coefficient().group;
  const size_t place = std::ranges::find(support, coefficient) - support.begin();
  if (place == support.size()) {
    for (size_t part = 0; part < group; ++part)
      STELA_DISPATCH(add_real)(*this, regression, coefficient + part, ridges[coefficient]);
  } else {
    // The last coefficient takes its place, with its reals in order.
    for (size_t part = group; part-- > 0;)
      STELA_DISPATCH(remove_real)(*this, regression, place + part, ridges[coefficient]);
  }
  STELA_DISPATCH(find_spreads)(*this);
}

}  // namespace stela::bayes
#endif
