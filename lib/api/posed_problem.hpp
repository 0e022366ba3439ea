#pragma once

#include <memory>
#include <optional>

#include "api/methods.hpp"
#include "metrics/signal_scores.hpp"
#include "model/centred.hpp"
#include "model/kinds.hpp"

namespace stela {

/// The penalty that these options put on signals of that shape, as the scores need it.
PenaltyTerms penalty_terms(const Operator& a, const Shape& signal, const SolveOptions& options);

/// The user's problem as a method sees it. Under --real, --basis and --intercept that is another
/// operator with other signals, and under --standardize it has other weights. What is derived from
/// A is shared by all the methods that are bound to it.
class PosedProblem {
 public:
  /// Throws an Error if the options do not fit A.
  PosedProblem(const Operator& a, const Shape& signal, const SolveOptions& options);

  const Operator& given() const { return given_; }
  const PenaltyTerms& penalty() const { return penalty_; }
  /// The type of `count` estimates, from measurements of that precision.
  Layout estimates(size_t count, Precision precision) const;

  /// A method that takes and gives the user's signals. The options are the constructor's, with one
  /// λ and a number for `joint`. A network runs in the precision of the measurements unless they
  /// set one.
  std::unique_ptr<Method> bind(SolveOptions options, Precision measurements) const;

  /// Runs such a method, for all that the options ask of it. It allocates `x_hat` if that is
  /// absent.
  Estimate solve(const Method& method, Batch batch, const SolveOptions& options,
                 const Array& x_hat = {}) const;

 private:
  class PosedMethod;

  Operator given_;
  Shape signal_;
  bool on_reals_;
  std::optional<Centring> centring_;
  Operator posed_;
  std::optional<Operator> basis_;     ///< whose coefficients are the unknowns
  std::optional<Basis> image_basis_;  ///< in its place, if the method seeks the signal itself
  PenaltyTerms penalty_;
};

}  // namespace stela
