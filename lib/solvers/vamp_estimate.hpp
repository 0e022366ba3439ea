#pragma once

#include <span>

#include "linalg/posterior.hpp"
#include "linalg/vector.hpp"

namespace stela {

/// What EM-VAMP knows of a dictionary with unit columns, A = U·diag(s)·Vᵀ. Sizes count reals.
template <class T>
struct Spectrum {
  Vector<T> s;
  size_t cols = 0;
  Domain domain = Domain::real;
};

/// The state of one signal in EM-VAMP, and all of its arithmetic but the products with U and V.
/// Each half of an iteration hands the other a message: x is r plus Gaussian noise of variance τ.
template <class T>
class VampEstimate {
 public:
  /// How it starts, which decides between the fixed points of a hard signal.
  enum class Attitude {
    open,      ///< it learns the noise from the first iteration
    noiseless  ///< it assumes a sparse x and little noise until it is sure of x
  };

  /// y = Uᵀb.
  void start(const Spectrum<T>& spectrum, std::span<const double> b, std::span<const double> y,
             Attitude attitude);
  /// The linear estimate. Given z = Vᵀr₂, which it overwrites, it writes Vᵀ(r₁ − r₂).
  void fit_measurements(std::span<T> z, std::span<T> out);
  /// The sparse estimate, given r₁, which it overwrites.
  void apply_prior(std::span<T> r1);

  const Vector<T>& x() const { return x_; }
  const Vector<T>& r2() const { return r2_; }
  size_t steps() const { return steps_; }

  bool is_trivial() const { return energy_ == 0 || rank_ == 0; }
  bool has_settled() const;
  bool is_restless() const;
  /// It explains b by a dense x, and expects a large error.
  bool is_vague() const;
  /// It explains b by a sparse x, and expects a small error.
  bool is_sure() const;
  /// True if ‖b − Ax‖ ≤ ‖b‖, given z = Vᵀx, which it overwrites.
  bool fits(std::span<T> z) const;

 private:
  void subtract_from_y(std::span<T> z) const;
  /// The expected nonzeros over the rank.
  double load() const { return prior_.rate * cols_ / rank_; }

  const Spectrum<T>* spectrum_ = nullptr;
  Attitude attitude_ = Attitude::open;
  double rows_ = 0;
  double cols_ = 0;
  double rank_ = 0;
  double energy_ = 0;          // ‖b‖²
  double outside_ = 0;         // the part of it that A cannot reach
  double least_variance_ = 0;  // that T resolves
  Vector<T> y_;

  Vector<T> x_;
  Vector<T> r2_;
  double tau1_ = 0;
  double tau2_ = 0;
  double noise_ = 0;
  SpikeAndSlab prior_;

  size_t steps_ = 0;
  Vector<T> last_x_;
  double size_ = 0;            // ‖x‖²
  double change_ = 0;          // ‖x − last x‖²
  double expected_error_ = 0;  // the posterior's E‖x − truth‖²
  bool noise_is_falling_ = false;
};

}  // namespace stela
