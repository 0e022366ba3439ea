// The two curves by which the sizes of some coefficients sway the thresholds of others. Both are
// algebraic, so that their loops vectorise.

#include <cmath>

#include "engine/adjoints.hpp"
#include "engine/operators.hpp"

namespace stela {

Tensor activity(const Tensor& z, const Scalars& sigma) {
  Tape& tape = z.tape();
  const size_t group = tape.settings().group;
  Tensor result = tape.like(z);
  tape.each_signal([&]<class T>(T, size_t s) {
    const std::span<T> out = column<T>(result, s);
    Vectors<T>::moduli(column<T>(z, s), group, out);
    const auto knee = static_cast<T>(2 * sigma[s]);
    for (T& size : out) size = 4 - 4 / (1 + (size / knee) * (size / knee));
  });
  // With u = |z|²/σ² and e = u/(1 + u/4), de/du = (1 − e/4)² and u·de/du = e·(1 − e/4).
  tape.record(result, z.variable() || sigma.variable(), [=] {
    z.tape().each_signal([&]<class T>(T, size_t s) {
      const std::span<T> values = column<T>(z, s);
      const std::span<T> sizes = column<T>(result, s);
      const std::span<T> from = column<T>(result.adjoint(), s);
      const std::span<T> to = column<T>(started_adjoint(z), s);
      const double per_sigma = 1 / sigma[s];
      double by_sigma = 0;
      for (size_t i = 0; i < to.size(); ++i) {
        const double rest = 1 - sizes[i] / 4;
        const double both = group == 2 ? from[i] + from[i ^ 1] : from[i];
        to[i] += static_cast<T>(2 * both * (rest * per_sigma) * (rest * per_sigma) * values[i]);
        by_sigma -= 2 * from[i] * sizes[i] * rest * per_sigma;
      }
      sigma.add_to_adjoint(s, by_sigma);
    });
  });
  return result;
}

Tensor swell(const Tensor& c) {
  Tape& tape = c.tape();
  Tensor result = tape.zeros(c.rows());
  tape.each_signal([&]<class T>(T, size_t s) {
    std::ranges::transform(column<T>(c, s), column<T>(result, s).begin(),
                           [](T entry) { return entry + std::sqrt(entry * entry + 1); });
  });
  tape.record(result, c.variable(), [=] {
    c.tape().each_signal([&]<class T>(T, size_t s) {
      const std::span<T> values = column<T>(c, s);
      const std::span<T> factors = column<T>(result, s);
      const std::span<T> from = column<T>(result.adjoint(), s);
      const std::span<T> to = column<T>(started_adjoint(c), s);
      for (size_t i = 0; i < to.size(); ++i)
        to[i] += from[i] * factors[i] / (factors[i] - values[i]);
    });
  });
  return result;
}

}  // namespace stela
