#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "model/columns.hpp"
#include "solvers/bayes/prior.hpp"

namespace stela::bayes {

/// What the fits of one signal on any support share. A has unit or zero columns.
class Regression {
 public:
  /// No support will have more than `most` coefficients.
  Regression(const Columns& columns, Coefficient coefficient, size_t most);
  /// `b` is borrowed. It may have fewer columns than the coefficient's width: see Model.
  void pose(View<const double> b);

  const Columns& columns() const { return columns_; }
  const Coefficient& coefficient() const { return coefficient_; }
  size_t most() const { return most_; }
  View<const double> matched() const { return matched_; }  ///< Aᵀb
  double energy() const { return energy_; }                ///< ‖b‖²
  /// A misfit that every fit is charged beyond its own, as if b held that much more noise.
  double haze() const { return haze_; }
  void set_haze(double share) { haze_ = share * energy_; }  ///< of ‖b‖²
  /// The reals in b.
  double measurements() const { return static_cast<double>(columns_.rows() * coefficient_.width); }

  /// Aᵀaⱼ. The columns last asked for stay in place, as many as a support can have and more.
  const double* gram(size_t col) {
    if (slots_[col] == kNoSlot) fetch(col);
    last_used_[slots_[col]] = ++clock_;
    return kept_[slots_[col]].begin();
  }
  /// ‖b − Ax‖², for an x whose rows are those of `support`.
  double misfit(std::span<const size_t> support, View<const double> x);

 private:
  static constexpr std::uint32_t kNoSlot = UINT32_MAX;
  void fetch(size_t col);

  const Columns& columns_;
  Coefficient coefficient_;
  size_t most_;
  View<const double> b_;
  Matrix<double> matched_;
  double energy_ = 0;
  double haze_ = 0;

  std::vector<std::uint32_t> slots_;  // of each column in the next three
  std::vector<Vector<>> kept_;
  std::vector<size_t> owners_;
  std::vector<size_t> last_used_;
  size_t clock_ = 0;

  Vector<> whole_x_;
  Vector<> residual_;
};

}  // namespace stela::bayes
