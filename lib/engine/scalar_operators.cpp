#include <cmath>

#include "engine/operators.hpp"

namespace stela {
namespace {

/// A function's value and its derivatives.
struct Dual {
  double value;
  double by_a;
  double by_b = 0;
};

template <class Function>
Scalars for_each_signal(const Scalars& a, const Scalars& b, Function function) {
  Tape& tape = a.tape();
  Scalars result = tape.scalars();
  for (size_t signal = 0; signal < tape.signals(); ++signal) {
    result[signal] = function(a[signal], b[signal]).value;
  }
  tape.record(result, a.variable() || b.variable(), [=] {
    for (size_t signal = 0; signal < a.tape().signals(); ++signal) {
      const Dual dual = function(a[signal], b[signal]);
      a.add_to_adjoint(signal, result.adjoint(signal) * dual.by_a);
      b.add_to_adjoint(signal, result.adjoint(signal) * dual.by_b);
    }
  });
  return result;
}

template <class Function>
Scalars for_each_signal(const Scalars& a, Function function) {
  return for_each_signal(a, a, [=](double x, double) { return function(x); });
}

}  // namespace

Scalars operator+(const Scalars& a, const Scalars& b) {
  return for_each_signal(a, b, [](double x, double y) { return Dual{x + y, 1, 1}; });
}

Scalars operator*(const Scalars& a, const Scalars& b) {
  return for_each_signal(a, b, [](double x, double y) { return Dual{x * y, y, x}; });
}

Scalars operator*(const Scalars& a, double factor) {
  return for_each_signal(a, [=](double x) { return Dual{x * factor, factor}; });
}

Scalars operator/(const Scalars& a, const Scalars& b) {
  return for_each_signal(a, b, [](double x, double y) { return Dual{x / y, 1 / y, -x / (y * y)}; });
}

Scalars log(const Scalars& a) {
  return for_each_signal(a, [](double x) { return Dual{std::log(x), 1 / x}; });
}

Scalars clip(const Scalars& a, double low, double high) {
  return for_each_signal(a, [=](double x) {
    return Dual{std::clamp(x, low, high), low <= x && x <= high ? 1.0 : 0.0};
  });
}

}  // namespace stela
