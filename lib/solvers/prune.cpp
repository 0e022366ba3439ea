#include "solvers/prune.hpp"

#include "metrics/least_squares.hpp"
#include "solvers/tile.hpp"

namespace stela {
namespace {

class Pruned final : public Method {
 public:
  Pruned(std::unique_ptr<Method> method, Operator a, const SolverOptions& options)
      : method_(std::move(method)),
        a_(std::move(a)),
        least_(options.prune.value_or(0)),
        joint_(options.joint),
        nonneg_(options.nonneg) {}

  void solve(const Batch& given, const Array& x_hat, std::span<Outcome> outcomes) const override {
    Batch batch = given;
    if (!batch.probability) {
      batch.probability = Array(Layout{x_hat.rows(), x_hat.cols(), false, x_hat.precision()});
    }
    method_->solve(batch, x_hat, outcomes);
    for_each_tile(
        batch, {1, joint_}, [&] { return Matrix<double>(a_.cols() * a_.group(), joint_); },
        [&](Matrix<double>& x, const Tile& tile) {
          refit(likely(batch.probability, tile.first()), tile.b(), x);
          for (size_t slot = 0; slot < joint_; ++slot) tile.store(slot, x.column(slot), x_hat);
        });
  }

 private:
  std::vector<size_t> likely(const Array& probability, size_t signal) const {
    std::vector<size_t> support;
    probability.visit([&](auto chances) {
      for (size_t j = 0; j < chances.rows; ++j) {
        if (chances(j, signal) >= least_) support.push_back(j);
      }
    });
    return support;
  }

  /// Under --nonneg, the coefficient that the fit makes most negative leaves, until none is.
  void refit(std::vector<size_t> support, View<const double> b, View<double> x) const {
    const auto lowest = [&](size_t j) {
      double least = 0;
      for (size_t col = 0; col < x.cols; ++col) least = std::min(least, x(j, col));
      return least * a_.norms()[j];
    };
    while (true) {
      fit_on_support(a_, support, b, x);
      if (!nonneg_) return;
      const auto worst = std::ranges::min_element(support, {}, lowest);
      if (worst == support.end() || lowest(*worst) == 0) return;
      support.erase(worst);
    }
  }

  std::unique_ptr<Method> method_;
  Operator a_;
  double least_;
  size_t joint_;
  bool nonneg_;
};

}  // namespace

std::unique_ptr<Method> with_pruning(std::unique_ptr<Method> method, const Operator& a,
                                     const SolverOptions& options) {
  return std::make_unique<Pruned>(std::move(method), a, options);
}

}  // namespace stela
