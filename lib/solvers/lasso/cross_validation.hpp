#pragma once

#include <deque>

#include "solvers/lasso/search.hpp"

namespace stela::lasso {

/// True if a typical column rests on so few rows that holding them out hides its coefficient, as in
/// the identity. Cross-validation then has nothing to predict from.
bool has_localised_columns(View<const double> a, size_t group);

/// The measurements, shuffled once and split in ten, and the problem that is left without each
/// part.
class Folds {
 public:
  Folds(View<const double> a, Domain domain, std::span<const double> weights);

  struct Fold {
    size_t first_held;  ///< a row of the layout; the rows to fit follow the held ones
    DenseColumns held;
    Problem rest;
    Fold(View<const double> laid_out, size_t first, size_t count, Domain domain,
         std::span<const double> weights);
  };

  const std::deque<Fold>& all() const { return folds_; }
  /// The rows in shuffled order, twice over, so that the rest of each fold is one range of them.
  Matrix<double> lay_out(View<const double> matrix) const;

 private:
  size_t group_;
  std::vector<size_t> order_;
  Matrix<double> a_;
  std::deque<Fold> folds_;
};

/// The error in predicting each part of the measurements from the others.
std::unique_ptr<Criterion> prediction_error(const Folds& folds);

}  // namespace stela::lasso
