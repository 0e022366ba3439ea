#include "engine/adjoints.hpp"
#include "engine/operators.hpp"

namespace stela {
namespace {

constexpr double kLeastNorm = 1e-30;

Tensor add(const Tensor& x, const Tensor& y, double sign) {
  Tape& tape = x.tape();
  Tensor sum = tape.tensor(x.rows());
  tape.each_signal([&]<class T>(T, size_t s) {
    Vectors<T>::combine(1, column<T>(x, s), static_cast<T>(sign), column<T>(y, s),
                        column<T>(sum, s));
  });
  tape.record(sum, x.variable() || y.variable(), [=] {
    add_to_adjoint(x, sum.adjoint(), [](size_t) { return 1; });
    add_to_adjoint(y, sum.adjoint(), [=](size_t) { return sign; });
  });
  return sum;
}

}  // namespace

Tensor operator+(const Tensor& x, const Tensor& y) { return add(x, y, 1); }

Tensor operator-(const Tensor& x, const Tensor& y) { return add(x, y, -1); }

Tensor operator-(const Tensor& x) { return x.tape().scalars(-1) * x; }

Tensor operator*(const Scalars& weight, const Tensor& x) {
  Tape& tape = x.tape();
  Tensor scaled = tape.tensor(x.rows());
  tape.each_signal([&]<class T>(T, size_t s) {
    Vectors<T>::combine(static_cast<T>(weight[s]), column<T>(x, s), 0, column<T>(x, s),
                        column<T>(scaled, s));
  });
  tape.record(scaled, weight.variable() || x.variable(), [=] {
    add_to_adjoint(x, scaled.adjoint(), [&](size_t s) { return weight[s]; });
    x.tape().each_signal([&]<class T>(T, size_t s) {
      weight.add_to_adjoint(s, Vectors<T>::dot(column<T>(x, s), column<T>(scaled.adjoint(), s)));
    });
  });
  return scaled;
}

Tensor interpolate(const Tensor& x, const Tensor& y, const Scalars& step) {
  Tape& tape = x.tape();
  Tensor between = tape.tensor(x.rows());
  tape.each_signal([&]<class T>(T, size_t s) {
    Vectors<T>::interpolate(column<T>(x, s), column<T>(y, s), static_cast<T>(step[s]),
                            column<T>(between, s));
  });
  tape.record(between, x.variable() || y.variable() || step.variable(), [=] {
    add_to_adjoint(x, between.adjoint(), [&](size_t s) { return 1 - step[s]; });
    add_to_adjoint(y, between.adjoint(), [&](size_t s) { return step[s]; });
    x.tape().each_signal([&]<class T>(T, size_t s) {
      // (y − x)·adjoint in one pass: as two dot products it would cancel once the network
      // converges.
      const auto adjoint = column<T>(between.adjoint(), s);
      step.add_to_adjoint(
          s, Vectors<T>::parabola(column<T>(x, s), adjoint, column<T>(y, s), adjoint).slope);
    });
  });
  return between;
}

Scalars l1_norm(const Tensor& x) {
  Tape& tape = x.tape();
  const size_t group = tape.settings().group;
  Scalars norm = tape.scalars();
  tape.each_signal([&]<class T>(T, size_t s) {
    norm[s] = std::max<double>(Vectors<T>::l1_norm(column<T>(x, s), group), kLeastNorm);
  });
  tape.record(norm, x.variable(), [=] {
    const Tensor& adjoint = started_adjoint(x);
    x.tape().each_signal([&]<class T>(T, size_t s) {
      if (norm[s] == kLeastNorm) return;
      Vectors<T>::add_signs(static_cast<T>(norm.adjoint(s)), column<T>(x, s), group,
                            column<T>(adjoint, s));
    });
  });
  return norm;
}

Scalars l0_norm(const Tensor& x) {
  Tape& tape = x.tape();
  const size_t group = tape.settings().group;
  Scalars count = tape.scalars();
  tape.each_signal([&]<class T>(T, size_t s) {
    const auto values = x.sparse() ? x.entries<T>().values(s) : column<T>(x, s);
    size_t nonzeros = 0;
    for (size_t i = 0; i < values.size(); i += group)
      nonzeros += values[i] != 0 || values[i + group - 1] != 0;
    count[s] = static_cast<double>(nonzeros);
  });
  return count;
}

Scalars exact_step(const Tensor& x, const Tensor& gradient_x, const Tensor& y,
                   const Tensor& gradient_y, double low, double high) {
  Tape& tape = x.tape();
  Scalars step = tape.scalars();
  const Scalars curvature = tape.scalars();
  tape.each_signal([&]<class T>(T, size_t s) {
    const auto cost = Vectors<T>::parabola(column<T>(x, s), column<T>(gradient_x, s),
                                           column<T>(y, s), column<T>(gradient_y, s));
    curvature[s] = cost.curvature;
    if (curvature[s] > 0) step[s] = std::clamp(-cost.slope / curvature[s], low, high);
  });
  const bool variable =
      x.variable() || gradient_x.variable() || y.variable() || gradient_y.variable();
  tape.record(step, variable, [=] {
    // step = −d·gx / d·(gy − gx) with d = y − x, so
    // δstep = −(δd·((1 − step)·gx + step·gy) + d·((1 − step)·δgx + step·δgy)) / curvature.
    const auto weight = [&](size_t s) {
      const bool free = curvature[s] > 0 && low < step[s] && step[s] < high;
      return free ? -step.adjoint(s) / curvature[s] : 0;
    };
    const Tensor direction = y - x;
    const Tensor gradient = interpolate(gradient_x, gradient_y, step);
    add_to_adjoint(x, gradient, [&](size_t s) { return -weight(s); });
    add_to_adjoint(y, gradient, weight);
    add_to_adjoint(gradient_x, direction, [&](size_t s) { return weight(s) * (1 - step[s]); });
    add_to_adjoint(gradient_y, direction, [&](size_t s) { return weight(s) * step[s]; });
  });
  return step;
}

}  // namespace stela
