#include "networks/lista_family.hpp"

#include <numeric>

namespace stela {
namespace {

Array analytic_weights(const Dictionary& a) { return with_unit_diagonal(a.pinv(), a.entries()); }

/// ISTA is where the authors start, and all that is safe where A† amplifies the noise.
bool starts_as_ista(const Start& start) { return start.published || amplified_noise(start) > 1; }

double lipschitz(const Start& start) { return 1.001 * std::pow(start.a.spectral_norm(), 2); }

Array ista_weights(const Start& start) {
  return scaled(adjoint_of(start.a.dense().entries()), 1 / lipschitz(start));
}

/// The authors trust 1.2% more in each layer, up to 13%, of signals with 10% nonzeros. Ours has
/// the shape that ALISTA-d learns: a quicker rise, to a level that the densest signals fit under.
double starting_support(const Start& start, size_t layer) {
  if (!start.support.empty()) return start.support[std::min(layer, start.support.size() - 1)];
  const auto depth = static_cast<double>(layer + 1);
  const double share =
      start.published ? std::min(0.12 * depth, 1.3) : 1.55 * (1 - std::exp(-depth / 4));
  return std::min(1.0, share * start.density);
}

/// θ = 0.4/L in ISTA, as in Chen, Liu, Wang and Yin (2018).
double starting_threshold(const Start& start, size_t) {
  return start.amplitude * (starts_as_ista(start) ? 0.4 / lipschitz(start) : 1);
}

}  // namespace

const Weighting kAnalytic{[](const Problem& problem) {
  return with_unit_diagonal(regularised_inverse(problem, 0), problem.unit().dense().entries());
}};

Parameter threshold_parameter() {
  return {.name = "theta", .start = starting_threshold, .in_data_units = true, .growth = 0.8};
}

Parameter support_parameter(bool learned) {
  return {.name = "p", .start = starting_support, .learned = learned, .most = 1};
}

Network with_selection(Network network, std::string_view name, void (*run)(Pass&)) {
  network.name = name;
  network.run = run;
  network.parameters.push_back(support_parameter(false));
  network.selects = network.supports = true;
  return network;
}

double amplified_noise(const Start& start) {
  const Array weights = analytic_weights(start.a.dense());
  const View<double> w = weights.reals<double>();
  const double squares = std::inner_product(w.data, w.data + w.rows * w.cols, w.data, 0.0);
  return start.noise * std::sqrt(squares / static_cast<double>(start.a.cols())) / start.amplitude;
}

double stable_step(const Start& start, size_t) {
  // W·A has a norm of about N/M, and a step beyond twice its inverse diverges.
  return std::min(1.0,
                  1.8 * static_cast<double>(start.a.rows()) / static_cast<double>(start.a.cols()));
}

Array stepless_weights(const Start& start) {
  return amplified_noise(start) > 1 ? ista_weights(start) : analytic_weights(start.a.dense());
}

Array starting_weights(const Start& start) {
  return starts_as_ista(start) ? ista_weights(start)
                               : scaled(stepless_weights(start), stable_step(start));
}

std::vector<Direction> weight_directions(const Start& start, const std::string& name) {
  const Dictionary& a = start.a.dense();
  const bool ista = starts_as_ista(start);
  const Array fast = ista ? regularised_inverse(a, 1) : analytic_weights(a);
  const Array trade = ista ? ista_weights(start) : adjoint_of(a.entries());
  std::ranges::transform(numbers(trade), numbers(fast), numbers(trade).begin(), std::minus());
  return {{{{name, fast}}}, {{{name, trade}}}};
}

Array scaled(const Array& a, double factor) {
  return scale_columns(a, std::vector(a.cols(), factor));
}

}  // namespace stela
