// LSTELA and L-LSTELA: Hemsing, Schynol and Pesavento, "Learned Successive Convex Approximation for
// Sparse Signal Recovery", Algorithm 1.

#include "networks/adaptive.hpp"

namespace stela {
namespace {

Line toward(Point target) { return {std::move(target), 0, 1}; }
Line away_from(const Point& before) { return {before, -1, 0}; }

enum class Variant { full, light };

template <Variant Kind>
void run(Pass& pass) {
  const Backprojection adjoint = pass.backprojection(kAdjoint);
  const Backprojection pinv = Kind == Variant::full ? pass.backprojection(kPseudoinverse) : nullptr;
  const auto point = [&](const Tensor& x) {
    return Point{x, adjoint(x), pinv ? pinv(x) : Tensor()};
  };
  // L-LSTELA takes the gradient for the error A†(Ax − b).
  const auto error_of = [](const Point& at) { return l1_norm(at.error ? at.error : at.gradient); };

  Point now = point(pass.zero());
  Point before = now;
  const Scalars first_error = error_of(now);
  const Scalars c1_mu = pass.number("c1") * pass.problem().coherence(kAdjoint);
  for (size_t layer = 0; layer < pass.layers(); ++layer) {
    const Scalars error = error_of(now);
    const Scalars threshold = c1_mu * error;  // (18)
    const Scalars trusted =
        pass.number("c2", layer) * clip(log(first_error / error), 0, 1);     // (19)
    Point target = point(select(now.x - now.gradient, threshold, trusted));  // (17)
    // (15) and (16)
    before = std::exchange(now, line_searches(now, toward(std::move(target)), away_from(before)));
    pass.output(now.x);
  }
}

/// Trusting little at first lets the threshold be low, so that no signal stalls.
double starting_trust(const Start& start, size_t layer) {
  return start.density *
         std::lerp(0.55, 1.25, static_cast<double>(layer + 1) / static_cast<double>(start.layers));
}

Network define(std::string_view name, void (*run)(Pass&), Offer needs) {
  return {.name = name,
          .parameters = {threshold_constant("c1"),
                         {.name = "c2", .start = starting_trust},
                         {.name = kWhitening,
                          .extent = Extent::single,
                          .start = [](const Start&, size_t) { return 1.0; },
                          .wanted = [](const Start& start) { return start.whiten; },
                          .learned = false,
                          .choices = {0, 0.01, 0.1, 0.3, 1, 4, 30}}},
          .run = run,
          .needs = needs,
          .complex = true,
          .joint = true,
          .whitens = true,
          .selects = true,
          .schedule = Schedule::search,
          .annealing = 2.5e-4};
}

}  // namespace

Network lstela() { return define("lstela", run<Variant::full>, Offer::spectrum); }
Network l_lstela() { return define("l-lstela", run<Variant::light>, Offer::products); }

}  // namespace stela
