#include "api/posed_problem.hpp"

#include <cmath>
#include <format>
#include <numbers>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "networks/inference.hpp"
#include "solvers/imaging/imaging.hpp"
#include "solvers/imaging/pictures.hpp"
#include "solvers/segments.hpp"

namespace stela {
namespace {

std::optional<Operator> basis_of(const SolveOptions& options, const Shape& signal, bool complex) {
  if (options.basis.empty()) return std::nullopt;
  return synthesis({options.basis, signal, options.levels}, complex);
}

/// Folds and networks need rows that are the measurements; all else needs them to be independent.
std::optional<Centring> centring_of(const SolveOptions& options) {
  if (!options.intercept) return std::nullopt;
  const bool penalised = std::ranges::contains(solver_names(Option::lambda), method_name(options));
  const bool told_noise = options.noise || options.noise_oracle;
  return options.model || (penalised && !told_noise) ? Centring::all_rows
                                                     : Centring::independent_rows;
}

void check_lengths(const SolveOptions& options, const Operator& a) {
  const auto check = [&](const Array& array, std::string_view option, bool may_be_one) {
    const size_t entries = array.rows() * array.cols();
    if (!array || entries == a.cols() || (may_be_one && entries == 1)) return;
    throw Error(std::format("{} has {} entries but the dictionary is {}; give one for each column",
                            option, entries, a.shape()));
  };
  check(options.weights, "--weights", false);
  check(options.lower, "--lower", true);
  check(options.upper, "--upper", true);
}

/// to = basis·from, or the same with its inverse.
void transform(const Operator& basis, Transpose transpose, const Array& from, const Array& to) {
  parallel_for(from.cols(), [&](size_t col) {
    const auto in = from.visit([&](auto reals) { return Matrix<double>(reals.columns(col, 1)); });
    Matrix<double> out(in.rows(), 1);
    transpose == Transpose::no ? basis.apply<double>(in, out) : basis.adjoint<double>(in, out);
    to.visit([&](auto reals) { copy(out.view(), reals.columns(col, 1)); });
  });
}

Array real_part(const Array& signals) {
  if (!signals.complex()) return signals;
  Array real(Layout{signals.rows(), signals.cols()});
  signals.visit([&](auto parts) {
    for (size_t i = 0; i < real.rows() * real.cols(); ++i) {
      real.reals<double>().data[i] = parts.data[2 * i];
    }
  });
  return real;
}

/// A diverged estimate may hold infinities, which no file may; it is marked, and becomes zero.
void clear_overflows(const Array& x_hat, std::span<const Outcome> outcomes) {
  x_hat.visit([&](auto reals) {
    for (size_t col = 0; col < outcomes.size(); ++col) {
      if (outcomes[col].status != Status::diverged) continue;
      const std::span x = reals.column(col);
      if (!std::ranges::all_of(x, [](auto entry) { return std::isfinite(entry); })) {
        std::ranges::fill(x, 0);
      }
    }
  });
}

}  // namespace

class PosedProblem::PosedMethod final : public Method {
 public:
  PosedMethod(PosedProblem problem, std::unique_ptr<Method> method)
      : problem_(std::move(problem)), method_(std::move(method)) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    const Array unknowns = problem_.basis_ ? Array(x_hat.layout()) : x_hat;
    method_->solve(
        {pose_measurements(batch.b), pose_signals(batch.truth), pose_signals(batch.start),
         pose_observer(batch.observer, x_hat.complex()), batch.probability},
        unknowns, outcomes);
    if (problem_.basis_) transform(*problem_.basis_, Transpose::no, unknowns, x_hat);
    if (problem_.on_reals_) {
      for (Outcome& outcome : outcomes) outcome.noise *= std::numbers::sqrt2;
    }
    clear_overflows(x_hat, outcomes);
  }

 private:
  Array pose_measurements(const Array& b) const {
    if (problem_.centring_) return centred(b, *problem_.centring_);
    if (!problem_.on_reals_) return b;
    return Array::borrow({2 * b.rows(), b.cols(), false, b.precision()}, b.data());
  }

  Array pose_signals(const Array& given) const {
    Array signals = problem_.on_reals_ ? real_part(given) : given;
    if (!signals || !problem_.basis_) return signals;
    Array coefficients(Layout{signals.rows(), signals.cols(), signals.complex()});
    transform(*problem_.basis_, Transpose::yes, signals, coefficients);
    return coefficients;
  }

  Observer pose_observer(const Observer& observer, bool complex) const {
    if (!observer || !problem_.basis_) return observer;
    return [this, &observer, complex](size_t signal, size_t step, std::span<const double> reals) {
      const Array x(Layout{problem_.given_.cols(), 1, complex});
      transform(*problem_.basis_, Transpose::no, Array::borrow(x.layout(), reals.data()), x);
      observer(signal, step, x.reals<double>().column(0));
    };
  }

  PosedProblem problem_;
  std::unique_ptr<Method> method_;
};

PenaltyTerms penalty_terms(const Operator& a, const Shape& signal, const SolveOptions& options) {
  check_lengths(options, a);
  PenaltyTerms terms{.joint = options.joint,
                     .weights = options.weights,
                     .ridge = options.ridge.value_or(0),
                     .basis = basis_of(options, signal, a.group() == 2)};
  if (!options.standardize) return terms;
  terms.weights = deviations(terms.basis ? a * *terms.basis : a);
  const std::span<double> weights = terms.weights.reals<double>().column(0);
  if (options.ridge) {
    terms.ridge_weights = terms.weights.clone();
    for (double& weight : terms.ridge_weights.reals<double>().column(0)) weight *= weight;
  }
  if (options.weights) {
    options.weights.visit([&](auto own) {
      for (size_t j = 0; j < weights.size(); ++j) weights[j] *= own.data[j];
    });
  }
  return terms;
}

PosedProblem::PosedProblem(const Operator& a, const Shape& signal, const SolveOptions& options)
    : given_(a),
      signal_(signal),
      on_reals_(options.real && a.group() == 2),
      centring_(centring_of(options)),
      posed_(on_reals_ ? on_real_signals(a) : a),
      penalty_(penalty_terms(a, signal, options)) {
  if (on_reals_ && centring_) {
    throw UsageError(
        "the intercept of complex measurements is complex; drop --real or --intercept");
  }
  const Basis basis{options.basis, signal, options.levels};
  if (!basis.name.empty() && method_name(options) == "auto" && !options.prune &&
      suits_imaging(posed_, basis, options)) {
    image_basis_ = basis;
  } else {
    basis_ = basis_of(options, signal, posed_.group() == 2);
  }
  if (basis_) posed_ = posed_ * *basis_;
  if (centring_) posed_ = centred(posed_, *centring_);
}

Layout PosedProblem::estimates(size_t count, Precision precision) const {
  return {posed_.cols(), count, posed_.group() == 2, precision};
}

std::unique_ptr<Method> PosedProblem::bind(SolveOptions options, Precision measurements) const {
  if (image_basis_)
    return std::make_unique<PosedMethod>(*this, make_imaging(posed_, *image_basis_));
  // Centring would tie a long trace together, so each of its segments is centred instead.
  if (centring_ && !basis_ && method_name(options) == "auto") {
    auto segmented = make_segmented(given_, options.joint, [&](const Operator& segment) {
      return PosedProblem(segment, {segment.cols()}, options).bind(options, measurements);
    });
    if (segmented) return segmented;
  }
  options.weights = penalty_.weights;
  options.ridge_weights = penalty_.ridge_weights;
  if (on_reals_ && options.noise) *options.noise /= std::numbers::sqrt2;  // of each part
  std::unique_ptr<Method> method =
      options.model ? make_network_method(*options.model, posed_,
                                          options.precision.value_or(measurements), options.joint)
                    : make_solver(method_name(options), posed_, options);
  if (method_name(options) == "auto" && !basis_ && !centring_ &&
      may_be_pictures(posed_, signal_, options))
    method = with_pictures(posed_, signal_, std::move(method));
  return std::make_unique<PosedMethod>(*this, std::move(method));
}

Estimate PosedProblem::solve(const Method& method, Batch batch, const SolveOptions& options,
                             const Array& x_hat) const {
  const Layout layout = estimates(batch.b.cols(), batch.b.precision());
  Estimate found{x_hat ? x_hat : Array(layout), {}, {}, std::vector<Outcome>(layout.cols)};
  if (options.probability) {
    batch.probability = found.probability =
        Array(Layout{layout.rows, layout.cols, false, layout.precision});
  }
  method.solve(batch, found.x_hat, found.outcomes);
  if (centring_) found.intercept = intercepts(given_, batch.b, found.x_hat);
  return found;
}

}  // namespace stela
