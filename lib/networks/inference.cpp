#include "networks/inference.hpp"

#include <cmath>
#include <format>

#include "base/error.hpp"
#include "base/threads.hpp"
#include "networks/pass.hpp"

namespace stela {
namespace {

// A residual is unfamiliar at this multiple of the level that training recorded.
constexpr double kUnfamiliarFactor = 2;
constexpr double kNegligibleResidual = 1e-3;

/// Whether two dictionaries agree, allowing for a copy saved in float32 or as six-digit text.
bool same_dictionary(const Array& own, const Dictionary& given) {
  const Array precise = own.as(Precision::f64, false);
  const View<const double> a = precise.reals<double>();
  const View<const double> b = given.matrix();
  for (size_t col = 0; col < a.cols; ++col) {
    for (size_t row = 0; row < a.rows; ++row) {
      if (std::abs(a(row, col) - b(row, col)) > 1e-5 * given.norms()[col]) return false;
    }
  }
  return true;
}

void check_fit(const Model& model, const Dictionary& dictionary) {
  const Layout own = model.dictionary ? model.dictionary.layout() : Layout{model.rows, model.cols};
  if (own.rows != 0 && (own.rows != dictionary.rows() || own.cols != dictionary.cols())) {
    throw Error(std::format(
        "the model was trained on a {} dictionary but this one is {}; train a model for it",
        own.shape(), dictionary.array().layout().shape()));
  }
  if (model.dictionary && dictionary.group() == 1 &&
      !same_dictionary(model.dictionary, dictionary)) {
    throw Error(
        std::format("the matrices of this {} model were learned for another dictionary; train a "
                    "model for this one",
                    model.method));
  }
}

class NetworkMethod : public Method {
 public:
  NetworkMethod(const Model& model, const Dictionary& dictionary, Precision precision)
      : bound_(model, dictionary, precision, BoundNetwork::Use::inference) {
    if (const auto seen = model.training.number("residual")) {
      familiar_residual_ = std::max(kUnfamiliarFactor * *seen, kNegligibleResidual);
    }
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    // Learned matrices come from beyond the cache, so in a long batch more signals share the trip.
    const size_t matrices =
        std::ranges::count_if(bound_.network().parameters, &Parameter::is_matrix);
    const size_t tiles = matrices > 0 && batch.b.cols() >= 16 * kTileWidth ? 2 * matrices : 1;
    parallel_blocks(batch.b.cols(), tiles * kTileWidth, [&](size_t first, size_t count) {
      Pass pass(bound_, batch.b.columns(first, count));
      batch.observer ? run_observed(pass, batch.observer, first, count) : pass.run();
      const Scalars residuals = pass.relative_residuals();
      for (size_t signal = 0; signal < count; ++signal) {
        if (!std::isfinite(residuals[signal])) {
          throw Error(std::format(
              "the {} model diverges on these measurements; train one on data like them",
              bound_.network().name));
        }
        x_hat.visit([&](auto x) { pass.estimate(signal, x.column(first + signal)); });
        outcomes[first + signal] = {.method = bound_.network().name,
                                    .iterations = bound_.depth(),
                                    .status = residuals[signal] > familiar_residual_
                                                  ? Status::unfamiliar
                                                  : Status::completed};
      }
    });
  }

 private:
  void run_observed(Pass& pass, const Observer& observer, size_t first, size_t count) const {
    std::vector<double> x(bound_.problem().to_user().size());
    pass.run([&](size_t layer) {
      for (size_t signal = 0; signal < count; ++signal) {
        pass.estimate(signal, std::span(x));
        observer(first + signal, layer, x);
      }
    });
  }

  BoundNetwork bound_;
  double familiar_residual_ = INFINITY;
};

}  // namespace

std::unique_ptr<Method> make_network_method(const Model& model, const Dictionary& dictionary,
                                            Precision precision) {
  check_model(model);
  check_fit(model, dictionary);
  return std::make_unique<NetworkMethod>(model, dictionary, precision);
}

}  // namespace stela
