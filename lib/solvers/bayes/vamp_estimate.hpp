#pragma once

#include <span>

#include "solvers/bayes/posterior.hpp"
#include "solvers/bayes/spectrum.hpp"

namespace stela {

/// How a further try starts.
struct Restart {
  double snr;         ///< the ratio of signal to noise that it assumes
  size_t held_steps;  ///< before it learns the noise
  double error;       ///< the squared error that it expects of its guess, over ‖x‖²
};

/// The state of one signal in EM-VAMP, and all of its arithmetic but the products with U and V.
/// Each half of an iteration hands the other a message: x is r plus Gaussian noise of variance τ.
template <class T>
class VampEstimate {
 public:
  /// From x = 0 and much noise, which keeps it from fitting the noise with a dense x. y = Uᵀb.
  void start(const PackedSvd<T>& spectrum, std::span<const double> b, std::span<const double> y);
  /// On the signal of `first`, from a guess at x and little noise. x stays sparse.
  void start_again(const VampEstimate& first, std::span<const T> guess, const Restart& restart);

  /// The linear estimate. Given z = Vᵀr₂, which it overwrites, it writes Vᵀ(r₁ − r₂).
  void fit_measurements(std::span<T> z, std::span<T> out);
  /// The sparse estimate, given r₁, which it overwrites.
  void apply_prior(std::span<T> r1);

  /// These two take the place of the last two, to find log_evidence(). No iteration may follow.
  void weigh_measurements(std::span<T> z, std::span<T> out);
  void weigh_prior(std::span<T> r1);
  /// The log of the density of b under the prior and noise that it has learned, as the messages
  /// approximate it: minus their Bethe free energy.
  double log_evidence() const { return log_evidence_; }

  const Vector<T>& x() const { return x_; }
  const Vector<T>& r2() const { return r2_; }

  bool is_trivial() const { return energy_ == 0 || rank_ == 0; }
  bool has_settled() const;
  bool is_restless() const;
  /// Another fixed point may well explain b better, even though the dictionary is large.
  bool is_doubtful() const;
  bool agrees_with(const VampEstimate& other) const;

  /// True if ‖b − Ax‖ ≤ ‖b‖, given z = Vᵀx, which it overwrites.
  bool fits(std::span<T> z) const;
  /// True if that needs no checking.
  bool surely_fits() const;

 private:
  /// What both starts share. `error` is the variance of r₂ as a share of that of x.
  void begin(double snr, double error);
  void to_residual(std::span<T> z) const;
  WienerSums filter(std::span<T> z, std::span<T> out);
  /// The expected nonzeros over the rank.
  double load() const { return prior_.rate * cols_ / rank_; }

  const PackedSvd<T>* spectrum_ = nullptr;

  double rows_ = 0;
  double cols_ = 0;
  double rank_ = 0;
  double energy_ = 0;          // ‖b‖²
  double outside_ = 0;         // the part of it that A cannot reach
  double power_ = 0;           // of an entry of x, as b suggests it
  double least_variance_ = 0;  // that T resolves
  Vector<T> y_;

  Vector<T> x_;
  Vector<T> r2_;
  double tau1_ = 0;
  double tau2_ = 0;
  double noise_ = 0;
  SpikeAndSlab prior_;
  bool is_first_try_ = true;
  size_t held_steps_ = 0;

  size_t steps_ = 0;

  double size_ = 0;            // ‖x‖²
  double change_ = 0;          // ‖x − last x‖²
  double expected_error_ = 0;  // the posterior's E‖x − truth‖²
  bool noise_is_falling_ = false;
  double log_evidence_ = 0;
};

}  // namespace stela
