#include "metrics/nmse.hpp"

#include <cmath>
#include <functional>
#include <numeric>

#include "base/threads.hpp"

namespace stela {

double decibels(double ratio) { return 10 * std::log10(ratio); }

template <class Estimate, class Truth>
SquaredError squared_error(std::span<const Estimate> x_hat, std::span<const Truth> x) {
  return std::transform_reduce(
      x_hat.begin(), x_hat.end(), x.begin(), SquaredError{},
      [](SquaredError sum, const SquaredError& term) { return sum += term; },
      [](double estimate, double truth) {
        return SquaredError{(estimate - truth) * (estimate - truth), truth * truth};
      });
}

template SquaredError squared_error(std::span<const float>, std::span<const float>);
template SquaredError squared_error(std::span<const float>, std::span<const double>);
template SquaredError squared_error(std::span<const double>, std::span<const float>);
template SquaredError squared_error(std::span<const double>, std::span<const double>);

std::vector<SquaredError> squared_errors(const Array& x_hat, const Array& x) {
  std::vector<SquaredError> errors(x.cols());
  x_hat.visit([&]<class Estimate>(View<Estimate> estimates) {
    x.visit([&]<class Truth>(View<Truth> truths) {
      parallel_blocks(errors.size(), 64, [&](size_t first, size_t count) {
        for (size_t col = first; col < first + count; ++col) {
          errors[col] = squared_error<Estimate, Truth>(estimates.column(col), truths.column(col));
        }
      });
    });
  });
  return errors;
}

double nmse_db(const Array& x_hat, const Array& x) {
  SquaredError total;
  for (const SquaredError& signal : squared_errors(x_hat, x)) total += signal;
  return total.nmse_db();
}

}  // namespace stela
