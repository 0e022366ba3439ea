#include "networks/inference.hpp"

#include <cmath>
#include <format>
#include <ranges>

#include "base/error.hpp"
#include "networks/pass.hpp"

namespace stela {
namespace {

// A residual is unfamiliar at this multiple of the level that training recorded.
constexpr double kUnfamiliarFactor = 2;
constexpr double kNegligibleResidual = 1e-3;
// Matrices are kept in 16 bits only if that changed the estimates this little in training, beside
// the model's own error.
constexpr double kMostNarrowDb = -20;

/// Whether two dictionaries agree, allowing for a copy saved in float32 or as six-digit text.
bool same_dictionary(const Array& own, const Dictionary& given) {
  const Array precise = own.as(Precision::f64, false);
  const View<const double> a = precise.reals<double>();
  const View<const double> b = given.entries().reals<double>();
  for (size_t col = 0; col < a.cols; ++col) {
    for (size_t row = 0; row < a.rows; ++row) {
      if (std::abs(a(row, col) - b(row, col)) > 1e-5 * given.norms()[col]) return false;
    }
  }
  return true;
}

void check_fit(const Model& model, const Operator& a, size_t joint) {
  const Layout own = model.dictionary ? model.dictionary.layout() : Layout{model.rows, model.cols};
  if (own.rows != 0 && (own.rows != a.rows() || own.cols != a.cols())) {
    throw Error(std::format(
        "the model was trained on a {} dictionary but this one is {}; train a model for it",
        own.shape(), a.shape()));
  }
  find_network(model.method).require_support_for(a, joint, model.parameters.contains(kWhitening));
  if (model.dictionary && !same_dictionary(model.dictionary, a.dense())) {
    throw Error(
        std::format("the matrices of this {} model were learned for another dictionary; train a "
                    "model for this one",
                    model.method));
  }
}

class NetworkMethod : public Method {
 public:
  NetworkMethod(const Model& model, const Operator& a, Precision precision, size_t joint)
      : bound_(model, a, precision, joint),
        narrow_(may_narrow(bound_.problem()) &&
                model.training.number("narrow_db").value_or(0) <= kMostNarrowDb) {
    if (const auto seen = model.training.number("residual")) {
      familiar_residual_ = std::max(kUnfamiliarFactor * *seen, kNegligibleResidual);
    }
    rehearse(bound_, narrow_);
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    bound_.each_tile(batch.b.cols() / bound_.joint(), narrow_, [&](size_t first, size_t size) {
      std::vector<size_t> columns(
          std::from_range,
          std::views::iota(first * bound_.joint(), (first + size) * bound_.joint()));
      if (narrow_ && !batch.observer)
        columns = solve_columns(batch, columns, true, x_hat, outcomes);
      if (!columns.empty()) solve_columns(batch, columns, false, x_hat, outcomes);
    });
  }

 private:
  /// Returns the columns that have too little noise to hide the rounding of `narrow` matrices.
  std::vector<size_t> solve_columns(const Batch& batch, std::span<const size_t> columns,
                                    bool narrow, const Array& x_hat,
                                    std::span<Outcome> outcomes) const {
    Pass pass(bound_, batch.b.pick(columns), nullptr, narrow);
    batch.observer ? run_observed(pass, batch.observer, columns) : pass.run();
    const std::vector<Fit> fits = pass.fits();
    std::vector<size_t> left;
    for (const auto [index, col] : std::views::enumerate(columns)) {
      const Fit& fit = fits[index / bound_.joint()];
      if (narrow && !hides_rounding(fit, bound_.problem())) {
        left.push_back(col);
        continue;
      }
      x_hat.visit([&](auto x) { store(pass, index, fit, x.column(col)); });
      outcomes[col] = {
          .method = bound_.network().name,
          .iterations = bound_.depth(),
          .status = fit.residual > familiar_residual_ ? Status::unfamiliar : Status::completed};
      if (!fit.diverged()) continue;
      outcomes[col].status = Status::diverged;
      outcomes[col].cause =
          "the network does not suit these measurements; train one on data like them, or solve "
          "without --model";
    }
    return left;
  }

  /// An estimate that has overflowed becomes zeros, as no tool would read it.
  template <class T>
  static void store(const Pass& pass, size_t col, const Fit& fit, std::span<T> x) {
    pass.estimate(col, x);
    if (fit.diverged() && !std::ranges::all_of(x, [](T entry) { return std::isfinite(entry); }))
      std::ranges::fill(x, 0);
  }

  void run_observed(Pass& pass, const Observer& observer, std::span<const size_t> columns) const {
    std::vector<double> x(bound_.problem().to_user().size());
    pass.run([&](size_t layer) {
      for (const auto [index, col] : std::views::enumerate(columns)) {
        pass.estimate(index, std::span(x));
        observer(col, layer, x);
      }
    });
  }

  BoundNetwork bound_;
  bool narrow_;
  double familiar_residual_ = INFINITY;
};

}  // namespace

std::unique_ptr<Method> make_network_method(const Model& model, const Operator& a,
                                            Precision precision, size_t joint) {
  check_model(model);
  check_fit(model, a, joint);
  return std::make_unique<NetworkMethod>(model, a, precision, joint);
}

}  // namespace stela
