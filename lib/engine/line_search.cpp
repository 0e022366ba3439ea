#include "engine/adjoints.hpp"
#include "engine/operators.hpp"

namespace stela {
namespace {

constexpr Tensor Point::* kParts[] = {&Point::x, &Point::gradient, &Point::error};

/// Storage for a point like `old`. If it is `spare` and no gradient needs it, that is its own.
Point storage_for(const Point& old, bool spare) {
  Point fresh;
  for (const auto part : kParts) {
    if (old.*part)
      fresh.*part = spare ? old.x.tape().reuse(old.*part) : old.x.tape().like(old.*part);
  }
  return fresh;
}

struct Search {
  Point from;
  Line line;
  Point to;
  Scalars step = from.x.tape().scalars();
  Scalars curvature = from.x.tape().scalars();

  template <class T>
  void forward(size_t s) const {
    const auto cost =
        Vectors<T>::parabola(column<T>(from.x, s), column<T>(from.gradient, s),
                             column<T>(line.through.x, s), column<T>(line.through.gradient, s));
    curvature[s] = cost.curvature;
    if (curvature[s] > 0) step[s] = std::clamp(-cost.slope / curvature[s], line.low, line.high);
    for (const auto part : kParts) {
      if (!(to.*part)) continue;
      Vectors<T>::interpolate(column<T>(from.*part, s), column<T>(line.through.*part, s),
                              static_cast<T>(step[s]), column<T>(to.*part, s));
    }
  }

  void record() const {
    Tape& tape = from.x.tape();
    if (!tape.settings().recording) return;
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
      // (y − x)·adjoint in one pass: as two dot products it would cancel once the network
      // converges.
      const auto adjoint = column<T>(amount, s);
      step.add_to_adjoint(s, Vectors<T>::parabola(column<T>(from.*part, s), adjoint,
                                                  column<T>(line.through.*part, s), adjoint)
                                 .slope);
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

// Each signal goes through both searches at once, in place, while it is in the L1 cache.
Point line_searches(const Point& from, Line first, const Line& second) {
  Tape& tape = from.x.tape();
  Point halfway = storage_for(first.through, true);
  const Point end = tape.settings().recording ? storage_for(halfway, false) : halfway;
  const Search one{from, first, halfway};
  const Search two{halfway, second, end};
  tape.each_signal([&]<class T>(T, size_t s) {
    one.forward<T>(s);
    two.forward<T>(s);
  });
  one.record();
  two.record();
  return end;
}

}  // namespace stela
