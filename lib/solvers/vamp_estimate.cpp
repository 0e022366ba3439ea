#include "solvers/vamp_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "linalg/vectors.hpp"

namespace stela {
namespace {

/// The share of a new message that replaces the old.
constexpr double kDamping = 0.85;
/// The first guesses: the nonzeros over the rank, and for each attitude the ratio of signal to
/// noise.
constexpr double kFirstLoad = 0.3;
constexpr double kOpenSnr = 1e2;
constexpr double kNoiselessSnr = 1e4;
/// The noise may fall by this factor per iteration. A faster fall ends in a dense x that fits it.
constexpr double kNoiseFall = 0.5;

/// It has settled when a step's square is this share of the error that it expects.
constexpr double kSettled = 1e-3;
/// These three are squared errors over ‖x‖².
constexpr double kRestlessChange = 0.01;
constexpr double kSureError = 0.01;
constexpr double kVagueError = 0.1;
/// These two are nonzeros over the rank.
constexpr double kSureLoad = 0.55;
constexpr double kVagueLoad = 0.3;
/// With so few measurements, a wrong support can pass for a sparse x in moderate noise.
constexpr double kSmallRank = 48;

}  // namespace

template <class T>
void VampEstimate<T>::start(const Spectrum<T>& spectrum, std::span<const double> b,
                            std::span<const double> y, Attitude attitude) {
  spectrum_ = &spectrum;
  attitude_ = attitude;
  rows_ = static_cast<double>(b.size());
  cols_ = static_cast<double>(spectrum.cols);
  rank_ = static_cast<double>(y.size());
  energy_ = Vectors<double>::dot(b, b);
  outside_ = rank_ < rows_ ? std::max(0.0, energy_ - Vectors<double>::dot(y, y)) : 0;
  y_.reset(y.size());
  std::ranges::copy(y, y_.begin());
  for (Vector<T>* vector : {&x_, &last_x_, &r2_}) vector->reset(spectrum.cols);
  steps_ = 0;
  noise_is_falling_ = false;
  size_ = change_ = expected_error_ = 0;
  if (is_trivial()) return;

  tau2_ = energy_ / Vectors<T>::dot(spectrum.s, spectrum.s);
  least_variance_ = tau2_ * std::pow(std::numeric_limits<T>::epsilon(), 2);
  noise_ = energy_ / rows_ / (attitude == Attitude::open ? kOpenSnr : kNoiselessSnr);
  const double rate = kFirstLoad * rank_ / cols_;
  prior_ = {rate, tau2_ / rate, spectrum.domain};
}

template <class T>
void VampEstimate<T>::fit_measurements(std::span<T> z, std::span<T> out) {
  subtract_from_y(z);
  const WienerSums sums = wiener_filter<T>(z, spectrum_->s, tau2_, noise_, out);
  // Dividing by the mean slope of the filter takes r₂'s own part out of r₁ (the Onsager
  // correction).
  Vectors<T>::combine(static_cast<T>(cols_ / sums.explained), out, 0, out, out);
  tau1_ = std::max(tau2_ * (cols_ - rank_ + sums.unexplained) / sums.explained, least_variance_);

  // This has the fixed point of the EM update, and gets there in far fewer steps.
  const double learnt = (sums.misfit + outside_) / (rows_ - rank_ + sums.unexplained);
  if (attitude_ == Attitude::open || is_sure()) {
    noise_is_falling_ = learnt < 0.8 * noise_ && noise_ > least_variance_;
    noise_ = std::max({learnt, kNoiseFall * noise_, least_variance_});
  }
}

template <class T>
void VampEstimate<T>::apply_prior(std::span<T> r1) {
  using V = Vectors<T>;
  std::swap(x_, last_x_);
  const Moments sums = denoise<T>(r1, tau1_, prior_, x_);
  const double densest = attitude_ == Attitude::open ? 0.999 : 0.9 * kSureLoad * rank_ / cols_;
  prior_.rate = std::clamp(sums.nonzeros / cols_, 0.1 / cols_, densest);
  prior_.variance = std::max(sums.energy / sums.nonzeros, least_variance_);

  const double slope = std::clamp(sums.variance / cols_ / tau1_, 1e-6, 0.99);
  V::combine(static_cast<T>(1 / (1 - slope)), x_, static_cast<T>(-slope / (1 - slope)), r1, r1);
  const double share = steps_++ == 0 ? 1 : kDamping;
  V::interpolate(r2_, r1, static_cast<T>(share), r2_);
  const double deviation = std::sqrt(tau1_ * slope / (1 - slope));
  tau2_ = std::max(std::pow(std::lerp(std::sqrt(tau2_), deviation, share), 2), least_variance_);

  V::combine(1, x_, -1, last_x_, last_x_);
  change_ = V::dot(last_x_, last_x_);
  size_ = V::dot(x_, x_);
  expected_error_ = sums.variance;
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
bool VampEstimate<T>::is_vague() const {
  if (rank_ <= kSmallRank) return expected_error_ > kSureError * size_;
  return expected_error_ > kVagueError * size_ && load() > kVagueLoad;
}

template <class T>
bool VampEstimate<T>::is_sure() const {
  return expected_error_ < kSureError * size_ && load() < kSureLoad;
}

template <class T>
bool VampEstimate<T>::fits(std::span<T> z) const {
  constexpr double kLeeway = 1.001;  // for rounding, where x is all but zero
  subtract_from_y(z);
  return Vectors<T>::dot(z, z) + outside_ <= kLeeway * energy_;
}

/// z ← y − s ⊙ z
template <class T>
void VampEstimate<T>::subtract_from_y(std::span<T> z) const {
  Vectors<T>::multiply(spectrum_->s, z, z);
  Vectors<T>::combine(1, y_, -1, z, z);
}

template class VampEstimate<float>;
template class VampEstimate<double>;

}  // namespace stela
