#include "solvers/bayes/vamp_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/vectors.hpp"
#include "metrics/nmse.hpp"

namespace stela {
namespace {

/// The share of a new message that replaces the old.
constexpr double kDamping = 0.85;
/// The first guesses: the nonzeros over the rank, and the ratio of signal to noise.
constexpr double kFirstLoad = 0.3;
constexpr double kFirstSnr = 10;

/// A weak dense x looks like noise. The first try leans to the noise, as if this many more
/// measurements had found nothing.
constexpr double kEmptyRows = 2;
/// Later tries keep the nonzeros to this share of the rank.
constexpr double kMostLaterLoad = 0.5;
/// The noise may fall by this factor per iteration. A faster fall ends in a dense x that fits it.
constexpr double kNoiseFall = 0.5;

/// It has settled when a step's square is this share of the error that it expects.
constexpr double kSettled = 1e-3;
/// Two tries agree if the square of their difference is this share of it.
constexpr double kAgreement = 0.1;
/// These two are squared errors over ‖x‖².
constexpr double kRestlessChange = 0.01;
constexpr double kLargeError = 0.1;
constexpr double kCrowdedLoad = 0.3;

}  // namespace

template <class T>
void VampEstimate<T>::start(const PackedSvd<T>& spectrum, std::span<const double> b,
                            std::span<const double> y) {
  spectrum_ = &spectrum;
  rows_ = static_cast<double>(b.size());
  cols_ = static_cast<double>(spectrum.cols);
  rank_ = static_cast<double>(y.size());
  energy_ = Vectors<double>::dot(b, b);
  outside_ = rank_ < rows_ ? std::max(0.0, energy_ - Vectors<double>::dot(y, y)) : 0;
  y_.reset(y.size());
  std::ranges::copy(y, y_.begin());
  is_first_try_ = true;
  held_steps_ = 0;
  begin(kFirstSnr, 1);
}

template <class T>
void VampEstimate<T>::start_again(const VampEstimate& first, std::span<const T> guess,
                                  const Restart& restart) {
  spectrum_ = first.spectrum_;
  rows_ = first.rows_;
  cols_ = first.cols_;
  rank_ = first.rank_;
  energy_ = first.energy_;
  outside_ = first.outside_;
  y_.assign(first.y_);
  is_first_try_ = false;
  held_steps_ = restart.held_steps;
  begin(restart.snr, restart.error);
  r2_.assign(guess);
}

template <class T>
void VampEstimate<T>::begin(double snr, double error) {
  for (Vector<T>* vector : {&x_, &r2_}) vector->reset(spectrum_->cols);
  steps_ = 0;
  noise_is_falling_ = false;
  size_ = change_ = expected_error_ = 0;
  if (is_trivial()) return;

  power_ = energy_ / Vectors<T>::dot(spectrum_->s, spectrum_->s);
  least_variance_ = power_ * std::pow(std::numeric_limits<T>::epsilon(), 2);
  tau2_ = error * power_;
  noise_ = energy_ / rows_ / snr;
  const double rate = kFirstLoad * rank_ / cols_;
  prior_ = {rate, power_ / rate, spectrum_->domain};
}

template <class T>
WienerSums VampEstimate<T>::filter(std::span<T> z, std::span<T> out) {
  to_residual(z);
  const WienerSums sums = wiener_filter<T>(z, spectrum_->s, tau2_, noise_, out);
  // Dividing by the mean slope of the filter takes r₂'s own part out of r₁ (the Onsager
  // correction).
  Vectors<T>::combine(static_cast<T>(cols_ / sums.explained), out, 0, out, out);
  tau1_ = std::max(tau2_ * (cols_ - rank_ + sums.unexplained) / sums.explained, least_variance_);
  return sums;
}

template <class T>
void VampEstimate<T>::fit_measurements(std::span<T> z, std::span<T> out) {
  const WienerSums sums = filter(z, out);
  // This has the fixed point of the EM update, and gets there in far fewer steps.
  const double learnt = (sums.misfit + outside_) / (rows_ - rank_ + sums.unexplained);
  const bool held = steps_ < held_steps_;
  noise_is_falling_ = held || (learnt < 0.8 * noise_ && noise_ > least_variance_);
  if (!held) noise_ = std::max({learnt, kNoiseFall * noise_, least_variance_});
}

template <class T>
void VampEstimate<T>::apply_prior(std::span<T> r1) {
  using V = Vectors<T>;
  const Moments sums = denoise<T>(r1, tau1_, prior_, x_);
  const double rate = sums.nonzeros / cols_;
  prior_.rate = std::max(is_first_try_ ? rate * rank_ / (rank_ + kEmptyRows)
                                       : std::min(rate, kMostLaterLoad * rank_ / cols_),
                         0.1 / cols_);
  prior_.variance = std::max(sums.energy / sums.nonzeros, least_variance_);

  const double slope = std::clamp(sums.variance / cols_ / tau1_, 1e-6, 0.99);
  V::combine(static_cast<T>(1 / (1 - slope)), x_, static_cast<T>(-slope / (1 - slope)), r1, r1);
  const double share = steps_++ == 0 ? 1 : kDamping;
  V::interpolate(r2_, r1, static_cast<T>(share), r2_);
  const double deviation = std::sqrt(tau1_ * slope / (1 - slope));
  tau2_ = std::max(std::pow(std::lerp(std::sqrt(tau2_), deviation, share), 2), least_variance_);

  change_ = sums.change;
  size_ = sums.size;
  expected_error_ = sums.variance;
}

// log p(b) ≈ log p(b | r₂, τ₂) + log p(r₁ | τ₁) − log N(r₁ − r₂; τ₁ + τ₂)
template <class T>
void VampEstimate<T>::weigh_measurements(std::span<T> z, std::span<T> out) {
  constexpr double kLeast = 1e-8;  // below it, rounding would sway the result
  tau2_ = std::max(tau2_, kLeast * power_);
  noise_ = std::max(noise_, kLeast * energy_ / rows_);
  filter(z, out);
  double sum = (rows_ - rank_) * std::log(noise_) + outside_ / noise_;
  for (size_t i = 0; i < z.size(); ++i) {
    const double variance = tau2_ * spectrum_->s[i] * spectrum_->s[i] + noise_;
    sum += std::log(variance) + z[i] / variance * z[i];
  }
  sum -= cols_ * std::log(tau1_ + tau2_) + Vectors<T>::dot(out, out) / (tau1_ + tau2_);
  log_evidence_ = -sum / 2;
}

template <class T>
void VampEstimate<T>::weigh_prior(std::span<T> r1) {
  log_evidence_ += log_marginal<T>(r1, tau1_, prior_);
}

template <class T>
bool VampEstimate<T>::has_settled() const {
  constexpr double kRounding = std::max(2.0 * std::numeric_limits<T>::epsilon(), 1e-13);
  return change_ <=
         (noise_is_falling_ ? 0 : kSettled * expected_error_) + kRounding * kRounding * size_;
}

template <class T>
bool VampEstimate<T>::is_restless() const {
  return !(change_ <= kRestlessChange * size_);
}

template <class T>
bool VampEstimate<T>::is_doubtful() const {
  return load() > kCrowdedLoad && expected_error_ > kLargeError * size_;
}

template <class T>
bool VampEstimate<T>::agrees_with(const VampEstimate& other) const {
  return squared_error<T, T>(x_, other.x_).error <=
         kAgreement * std::min(expected_error_, other.expected_error_);
}

// At a fixed point x is the linear estimate, whose residual is within the noise.
template <class T>
bool VampEstimate<T>::surely_fits() const {
  return has_settled() && expected_error_ < kLargeError * size_ && 2 * noise_ * rows_ < energy_;
}

template <class T>
bool VampEstimate<T>::fits(std::span<T> z) const {
  constexpr double kLeeway = 1.001;  // for rounding, where x is all but zero
  to_residual(z);
  return Vectors<T>::dot(z, z) + outside_ <= kLeeway * energy_;
}

/// Turns z = Vᵀx into Uᵀ(b − Ax).
template <class T>
void VampEstimate<T>::to_residual(std::span<T> z) const {
  Vectors<T>::multiply(spectrum_->s, z, z);
  Vectors<T>::combine(1, y_, -1, z, z);
}

template class VampEstimate<float>;
template class VampEstimate<double>;

}  // namespace stela
