#include "engine/adjoints.hpp"
#include "engine/operators.hpp"

namespace stela {
namespace {

constexpr Tensor Point::* kParts[] = {&Point::x, &Point::gradient, &Point::error};

/// Storage for a point like `old`: its own, if nothing else holds it and no gradient needs it.
Point storage_for(const Point& old) {
  Point fresh;
  for (const auto part : kParts) {
    if (old.*part) fresh.*part = old.x.tape().reuse(old.*part);
  }
  return fresh;
}

struct Search {
  Point from;
  Line line;
  Point to;
  Scalars step = line.through.x.tape().scalars();
  Scalars curvature = line.through.x.tape().scalars();

  double choose(size_t s, double slope, double bend) const {
    curvature[s] = bend;
    if (bend > 0) step[s] = std::clamp(-slope / bend, line.low, line.high);
    return step[s];
  }

  void record() const {
    Tape& tape = from.x.tape();
    const bool variable = from.x.variable() || line.through.x.variable();
    tape.record(step, variable, [*this] { step_backward(); });
    for (const auto part : kParts) {
      if (to.*part) tape.record(to.*part, variable, [*this, part] { part_backward(part); });
    }
  }

  void part_backward(Tensor Point::* part) const {
    const Tensor& amount = (to.*part).adjoint();
    add_to_adjoint(from.*part, amount, [&](size_t s) { return 1 - step[s]; });
    add_to_adjoint(line.through.*part, amount, [&](size_t s) { return step[s]; });
    step.tape().each_signal([&]<class T>(T, size_t s) {
      step.add_to_adjoint(
          s, Vectors<T>::difference_dot(column<T>(from.*part, s), column<T>(line.through.*part, s),
                                        column<T>(amount, s)));
    });
  }

  // step = −d·gx / d·(gy − gx) with d = y − x, so
  // δstep = −(δd·((1 − step)·gx + step·gy) + d·((1 − step)·δgx + step·δgy)) / curvature.
  void step_backward() const {
    const auto weight = [&](size_t s) {
      const bool free = curvature[s] > 0 && line.low < step[s] && step[s] < line.high;
      return free ? -step.adjoint(s) / curvature[s] : 0;
    };
    const Tensor direction = line.through.x - from.x;
    add_to_adjoint(from.x, to.gradient, [&](size_t s) { return -weight(s); });
    add_to_adjoint(line.through.x, to.gradient, weight);
    add_to_adjoint(from.gradient, direction, [&](size_t s) { return weight(s) * (1 - step[s]); });
    add_to_adjoint(line.through.gradient, direction, [&](size_t s) { return weight(s) * step[s]; });
  }
};

}  // namespace

// Both lines lie in one plane, so one pass over the vectors finds both steps and another takes
// them. Only the gradient needs the point in between.
Point line_searches(const Point& from, Line first, const Line& second) {
  Tape& tape = from.x.tape();
  const bool recording = tape.settings().recording;
  const Point end = storage_for(first.through);
  const Point halfway = recording ? storage_for(first.through) : Point();
  const Search one{from, first, halfway};
  const Search two{halfway, second, end};
  tape.each_signal([&]<class T>(T, size_t s) {
    using V = Vectors<T>;
    const auto corners = [&](Tensor Point::* part) {
      return typename V::Triangle{column<T>(from.*part, s), column<T>(first.through.*part, s),
                                  column<T>(second.through.*part, s)};
    };
    const auto [d_slope, e_slope, dd, de, ed, ee] =
        V::quadratic(corners(&Point::x), corners(&Point::gradient));
    // The second line runs along e − a·d.
    const double a = one.choose(s, d_slope, dd);
    const double b =
        two.choose(s, e_slope - a * (d_slope + a * dd - ed), ee + a * (a * dd - de - ed));
    for (const auto part : kParts) {
      if (!(end.*part)) continue;
      const auto points = corners(part);
      if (recording)
        V::interpolate(points.x, points.y, static_cast<T>(a), column<T>(halfway.*part, s));
      V::interpolate(points, static_cast<T>(a * (1 - b)), static_cast<T>(b),
                     column<T>(end.*part, s));
    }
  });
  if (!recording) return end;
  one.record();
  two.record();
  return end;
}

}  // namespace stela
