// LSTELA and L-LSTELA: Hemsing, Schynol and Pesavento, "Learned Successive Convex Approximation for
// Sparse Signal Recovery", Algorithm 1.

#include "networks/pass.hpp"

namespace stela {
namespace {

/// An estimate with its images, which are affine in it and so follow it through a line search.
struct Point {
  Tensor x;
  Tensor gradient;  // Aᵀ(Ax − b)
  Tensor error;     // A†(Ax − b); absent in L-LSTELA, which takes the gradient for it
};

/// The least ‖Ax − b‖ on the line now + step·(other − now), for a step from `low` to `high`.
Point line_search(const Point& now, const Point& other, double low, double high) {
  const Scalars step = exact_step(now.x, now.gradient, other.x, other.gradient, low, high);
  return {interpolate(now.x, other.x, step), interpolate(now.gradient, other.gradient, step),
          now.error ? interpolate(now.error, other.error, step) : Tensor()};
}

Point step_toward(const Point& now, const Point& target) { return line_search(now, target, 0, 1); }
Point step_away(const Point& now, const Point& before) { return line_search(now, before, -1, 0); }

enum class Variant { full, light };

template <Variant Kind>
void run(Pass& pass) {
  const Backprojection adjoint = pass.backprojection(adjoint_weights);
  const auto pinv =
      Kind == Variant::full ? std::optional(pass.backprojection(pinv_weights)) : std::nullopt;
  const auto point = [&](const Tensor& x) {
    return Point{x, adjoint(x), pinv ? (*pinv)(x) : Tensor()};
  };
  const auto error_of = [](const Point& at) { return l1_norm(at.error ? at.error : at.gradient); };

  Point now = point(pass.zero());
  Point before = now;
  const Scalars first_error = error_of(now);
  const Scalars c1_mu = pass.number("c1") * adjoint.coherence();
  for (size_t layer = 0; layer < pass.layers(); ++layer) {
    const Scalars error = error_of(now);
    const Scalars threshold = c1_mu * error;  // (18)
    const Scalars trusted =
        pass.number("c2", layer) * clip(log(first_error / error), 0, 1);     // (19)
    const Tensor target = select(now.x - now.gradient, threshold, trusted);  // (17)
    const Point stepped = step_toward(now, point(target));                   // (15)
    before = std::exchange(now, step_away(stepped, before));                 // (16)
    pass.output(now.x);
  }
}

Network define(std::string_view name, void (*run)(Pass&)) {
  return {.name = name,
          .parameters = {{"c1", Role::constant, Sharing::all_layers}, {"c2", Role::trust}},
          .run = run,
          .complex = true,
          .whitens = true,
          .annealing = 2.5e-4};
}

}  // namespace

Network lstela() { return define("lstela", run<Variant::full>); }
Network l_lstela() { return define("l-lstela", run<Variant::light>); }

}  // namespace stela
