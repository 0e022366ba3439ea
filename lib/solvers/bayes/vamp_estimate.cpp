#include "solvers/bayes/vamp_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "linalg/narrow.hpp"
#include "linalg/vectors.hpp"
#include "solvers/bayes/signal.hpp"
#include "solvers/bayes/wiener.hpp"

namespace stela::bayes {
namespace {

/// The share of a new message that replaces the old.
constexpr double kDamping = 0.85;
/// The first guess at the nonzeros over the rank.
constexpr double kFirstLoad = 0.25;
/// The noise may fall by this factor per iteration, as a faster fall ends in a dense x that fits
/// it. Once x has proved sparse, it may fall as fast as the error of x can.
constexpr double kNoiseFall = 0.5;
constexpr double kSparseNoiseFall = 0.1;
constexpr double kSparseLoad = 1.0 / 3;

/// It has settled when a step's square is this share of the error that it expects.
constexpr double kSettled = 1e-3;
/// The square of the relative error that the products leave in x. It is not white, so VAMP must
/// stop before it takes that for noise. The SVD is good to fewer digits than float64 has.
template <class T>
constexpr double kRounding = std::is_same_v<T, float> ? 1e-12 : 1e-26;

}  // namespace

template <class T>
void VampEstimate<T>::start(Coefficient coefficient, std::span<const T> s, size_t rows, size_t cols,
                            View<const double> y, double outside, bool wants_probability) {
  s_ = s;
  y_.reset(y.rows, y.cols);
  copy(y, y_.view());
  x_.reset(cols, y.cols);
  r2_.reset(cols, y.cols);
  nonzero_.reset(wants_probability ? cols : 0);

  Beliefs& now = beliefs_ = {};
  now.rows = static_cast<double>(rows);
  now.cols = static_cast<double>(cols);
  now.rank = static_cast<double>(s.size());
  now.width = static_cast<double>(coefficient.width);
  const double inside = energy_of(y);
  now.outside = outside / now.width;
  now.energy = (inside + outside) / now.width;
  now.noise = now.energy / now.rows;
  if (inside == 0) return;

  now.tau2 = now.power = now.energy / Vectors<T>::dot(s, s);
  // From too little noise it fits the noise with a dense x. From too much it takes a crowded x for
  // noise, but only where A is wide and snapshots are few. So the first SNR is 10 to 20 dB.
  now.noise /= std::pow(10, 1 + std::min(2 - 2 * now.rank / now.cols, 1.0) / now.width);
  now.prior.start(coefficient, now.energy, now.energy / now.rank, kFirstLoad * now.rank / now.cols);
}

template <class T>
void VampEstimate<T>::resume(const VampEstimate<float>& rough) {
  const double outside = beliefs_.outside;
  beliefs_ = rough.beliefs();
  beliefs_.outside = outside;
  copy(rough.x(), x_.view());
  copy(rough.r2(), r2_.view());
}

template <class T>
double VampEstimate<T>::least_variance() const {
  return beliefs_.power * kRounding<T> / 64;
}

template <class T>
void VampEstimate<T>::fit_measurements(View<T> z, View<T> out) {
  Beliefs& now = beliefs_;
  to_residual(z);
  WienerSums sums;
  double misfit = 0;
  for (size_t col = 0; col < z.cols; ++col) {
    sums = wiener_filter<T>(z.column(col), s_, now.tau2, now.noise, out.column(col));
    misfit += sums.misfit / now.width;
    // Dividing by the filter's mean slope takes r₂'s own part out of r₁: the Onsager correction.
    Vectors<T>::combine(static_cast<T>(now.cols / sums.explained), out.column(col), 0,
                        out.column(col), out.column(col));
  }
  const double tau1 = std::max(now.tau2 * (now.cols - now.rank + sums.unexplained) / sums.explained,
                               least_variance());
  // This has the fixed point of the EM update, and gets there in far fewer steps.
  const double learnt = (misfit + now.outside) / (now.rows - now.rank + sums.unexplained);
  const bool is_sparse = now.steps > 3 && now.prior.rate() * now.cols < kSparseLoad * now.rank;
  const double fall = is_sparse ? kSparseNoiseFall : kNoiseFall;
  const double noise = std::max({learnt, fall * now.noise, least_variance()});
  now.noise_is_falling = noise < 0.8 * now.noise;
  now.tau_is_moving = std::abs(tau1 - now.tau1) > 0.03 * tau1;
  now.tau1 = tau1;
  now.noise = noise;
}

template <class T>
void VampEstimate<T>::apply_prior(View<T> r1) {
  using V = Vectors<T>;
  Beliefs& now = beliefs_;
  now.moments = now.prior.denoise<T>(r1, now.tau1, x_, nonzero_);
  const double slope =
      std::clamp(now.moments.variance / (now.width * now.cols * now.tau1), 1e-9, 0.99);
  const double share = now.steps++ == 0 ? 1 : kDamping;
  for (size_t col = 0; col < r1.cols; ++col) {
    const std::span r = r1.column(col);
    V::combine(static_cast<T>(1 / (1 - slope)), x_.column(col),
               static_cast<T>(-slope / (1 - slope)), r, r);
    V::interpolate(r2_.column(col), r, static_cast<T>(share), r2_.column(col));
  }
  const double deviation = std::sqrt(now.tau1 * slope / (1 - slope));
  now.tau2 =
      std::max(std::pow(std::lerp(std::sqrt(now.tau2), deviation, share), 2), least_variance());
}

template <class T>
void VampEstimate<T>::give_up() {
  x_.reset(x_.rows(), x_.cols());
  nonzero_.reset(nonzero_.size());
  beliefs_.noise = beliefs_.energy / beliefs_.rows;
}

template <class T>
bool VampEstimate<T>::has_settled() const {
  const Beliefs& now = beliefs_;
  const Moments& last = now.moments;
  if (last.variance + last.change <= kRounding<T> * last.size) return true;
  if (now.noise_is_falling || now.tau_is_moving) return false;
  return last.change <= (now.noise > least_variance() ? kSettled : 1) * last.variance;
}

template <class T>
bool VampEstimate<T>::trembles(bool closely) const {
  const Moments& last = beliefs_.moments;
  return last.change <= 0.01 * last.size && (!closely || last.change <= 0.1 * last.variance);
}

template <class T>
bool VampEstimate<T>::has_diverged() const {
  return !(beliefs_.tau1 < 1e6 * beliefs_.energy && beliefs_.moments.size < 1e30);
}

// τ₁ is at least what the null space leaves of τ₂, and the noise over the largest singular value.
template <class T>
bool VampEstimate<T>::hides_rounding() const {
  const Beliefs& now = beliefs_;
  const double least_tau1 =
      std::max(now.tau2 * (now.cols - now.rank) / now.rank, now.noise / s_[0] / s_[0]);
  const double energy = now.moments.size / now.width + now.cols * now.tau2;  // of r₂
  return std::is_same_v<T, float> && least_tau1 >= std::pow(100 * NarrowMatrix::kError, 2) * energy;
}

template <class T>
bool VampEstimate<T>::lacks_digits() const {
  if (beliefs_.moments.variance >= 100 * kRounding<T> * beliefs_.moments.size) return false;
  const std::span first = x_.column(0);
  const T large = Vectors<T>::max_norm(first, 1) / 100;
  const auto count = std::ranges::count_if(first, [=](T entry) { return std::abs(entry) > large; });
  return static_cast<double>(count) < beliefs_.rank / 8;
}

// At a fixed point x is the linear estimate, whose residual is within the noise.
template <class T>
bool VampEstimate<T>::surely_fits() const {
  const Beliefs& now = beliefs_;
  return has_settled() && now.moments.variance < 0.1 * now.moments.size &&
         2 * now.noise * now.rows < now.energy;
}

template <class T>
bool VampEstimate<T>::fits(View<T> z) const {
  constexpr double kLeeway = 1.001;  // for rounding, where x is all but zero
  to_residual(z);
  double misfit = 0;
  for (size_t col = 0; col < z.cols; ++col) misfit += Vectors<T>::dot(z.column(col), z.column(col));
  return misfit / beliefs_.width + beliefs_.outside <= kLeeway * beliefs_.energy;
}

/// Turns z = Vᵀx into Uᵀ(b − Ax).
template <class T>
void VampEstimate<T>::to_residual(View<T> z) const {
  for (size_t col = 0; col < z.cols; ++col) {
    Vectors<T>::multiply(s_, z.column(col), z.column(col));
    Vectors<T>::combine(1, y_.column(col), -1, z.column(col), z.column(col));
  }
}

template class VampEstimate<float>;
template class VampEstimate<double>;

}  // namespace stela::bayes
