// A learned AMP, which is our own: Donoho, Maleki and Montanari's iteration (2009) in the space of
// the coefficients, with a continuous shrinkage and seven numbers in each layer.

#include "networks/pass.hpp"

namespace stela {
namespace {

/// Aᴴ(AΣAᴴ + εI)⁻¹ with a unit diagonal in W·A, where Σ holds the squares of the spreads, or is I.
const Weighting kWeights{[](const Problem& problem) {
  const Arrays& settings = problem.settings();
  const Array& a = problem.unit().dense().entries();
  const double epsilon = numbers(settings.at("epsilon")).front();
  if (!settings.contains("spread"))
    return with_unit_diagonal(regularised_inverse(problem, epsilon), a);
  const Dictionary weighted(scale_columns(a, numbers(settings.at("spread"))));
  return with_unit_diagonal(regularised_inverse(weighted, epsilon), a);
}};

void run(Pass& pass) {
  const Backprojection weighted_residual = pass.backprojection(kWeights);
  const Tensor profile = pass.per_coefficient("profile", 1);
  const Tensor per_profile = pass.per_coefficient("profile", -1);
  const auto* modes = profile && pass.has("context") ? pass.problem().modes() : nullptr;
  const double per_row = 1 / static_cast<double>(pass.problem().unit().rows());

  Tensor x = pass.zero();
  Tensor before = x;
  Tensor v = x;
  Scalars slope = x.tape().scalars(0);
  for (size_t layer = 0; layer < pass.layers(); ++layer) {
    const auto own = [&](std::string_view name) { return pass.number(name, layer); };
    v = (own("memory") + own("onsager") * slope) * v - own("step") * weighted_residual(x);
    const Tensor z = x + v + own("momentum") * (x - before);
    const Scalars sigma = rms(v);
    Tensor y = profile ? times(z, per_profile) : z;
    Tensor back = profile;
    if (modes != nullptr) {  // a threshold falls where the coefficients that go with it are large
      const Tensor amounts = own("context") * (Weights{&modes->first} * activity(y, sigma));
      const Tensor context = Weights{&modes->second} * amounts;
      y = times(y, swell(context));
      back = times(back, swell(-context));
    }
    const Gated gated = gate(y, own("threshold") * sigma, own("width") * sigma, own("gain"));
    before = std::exchange(x, back ? times(gated.x, back) : gated.x);
    slope = gated.divergence * per_row;
    pass.output(x);
  }
}

template <double Value>
double constant(const Start&, size_t) {
  return Value;
}

/// In units of the noise. It rises, as fewer entries are left to find.
double starting_threshold(const Start& start, size_t layer) {
  return std::lerp(1.2, 1.8, static_cast<double>(layer) / static_cast<double>(start.layers));
}

double starting_spread(const Start& start, size_t col) { return start.spreads[col]; }

bool has_own_pairs(const Start& start) { return !start.spreads.empty(); }

double starting_mode(const Start& start, size_t index) { return start.modes[index]; }

bool has_modes(const Start& start) { return !start.modes.empty(); }

}  // namespace

Network lamp() {
  return {.name = "lamp",
          .parameters =
              {{.name = "step", .start = constant<0.8>},
               {.name = "memory", .start = constant<0.0>, .any_sign = true},
               {.name = "onsager", .start = constant<1.0>, .any_sign = true},
               {.name = "momentum", .start = constant<0.0>, .any_sign = true},
               {.name = "threshold", .start = starting_threshold},
               {.name = "width", .start = constant<3.0>},
               // A gain that is 1% off leaves an error of −40 dB.
               {.name = "gain", .start = constant<1.0>, .cautious = true},
               {.name = "epsilon",
                .extent = Extent::single,
                .start = constant<1.0>,
                .learned = false,
                .choices = {0.001, 0.1, 1, 10, 1000}},
               {.name = "profile",
                .extent = Extent::per_coefficient,
                .start = constant<1.0>,
                .wanted = has_own_pairs},
               {.name = "spread",
                .extent = Extent::per_coefficient,
                .start = starting_spread,
                .wanted = has_own_pairs,
                .learned = false},
               {.name = "context", .start = constant<0.0>, .wanted = has_modes, .any_sign = true},
               {.name = "modes",
                .extent = Extent::modes,
                .start = starting_mode,
                .wanted = has_modes,
                .learned = false,
                .any_sign = true}},
          .run = run,
          .needs = Offer::products,
          .complex = true,
          .copes = true,
          .schedule = Schedule::descend};
}

}  // namespace stela
