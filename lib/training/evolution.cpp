#include "training/evolution.hpp"

#include <ranges>

#include "training/optimizer.hpp"

namespace stela {
namespace {

constexpr size_t kPairs = 4;
constexpr double kStallPenalty = 10;
// Wide enough to feel the threshold at which signals begin to stall, and so keep clear of it.
constexpr double kSharedSpread = 0.05;
constexpr double kLayerSpread = 0.07;
constexpr double kNeighbourCorrelation = 0.6;  // good schedules are smooth over the layers

/// A random change to the logarithm of each number that is learned.
Arrays random_change(Session& session, Random& random) {
  Arrays change;
  for (const Parameter* parameter : learned_numbers(session.state().current, session.network())) {
    const bool shared = parameter->extent == Extent::single;
    const Array list = change[std::string(parameter->name)] =
        list_of(shared ? 1 : session.layers(), 0);
    double normal = random.normal();
    for (double& entry : numbers(list)) {
      entry = normal * (shared ? kSharedSpread : kLayerSpread);
      normal = kNeighbourCorrelation * normal +
               std::sqrt(1 - kNeighbourCorrelation * kNeighbourCorrelation) * random.normal();
    }
  }
  return change;
}

Arrays changed(Arrays parameters, const Arrays& change, double sign) {
  for (const auto& [name, logarithms] : change) {
    const Array list = parameters[name] = parameters[name].clone();
    for (size_t i = 0; i < list.rows(); ++i)
      numbers(list)[i] *= std::exp(sign * numbers(logarithms)[i]);
  }
  return parameters;
}

/// The loss, in which a signal that is lost altogether counts several times. Such signals are too
/// rare for a pool to price them, and one of them spoils a user's whole test set.
double wary_loss(const Objective& objective, const Sample& sample,
                 std::span<const SquaredError> energies) {
  std::vector<double> errors = objective.errors(sample);
  for (size_t i = 0; i < errors.size(); ++i) {
    if (energies[i].truth > 0)
      errors[i] *= 1 + kStallPenalty * std::pow(std::min(1.0, errors[i] / energies[i].truth), 2);
  }
  return sample.loss(errors);
}

}  // namespace

double estimate_gradient(Session& session, const Sample& sample, Random& random, Arrays& gradient) {
  const Arrays& point = session.state().current;
  std::vector<SquaredError> energies(sample.size());
  for (const auto [col, own] : std::views::enumerate(squared_errors(sample.x, sample.x)))
    energies[col / sample.joint()] += own;
  const auto loss_at = [&](const Arrays& parameters) {
    return wary_loss(session.at(parameters, session.layers()), sample, energies);
  };
  gradient.clear();
  double mean_loss = 0;
  for (size_t pair = 0; pair < kPairs; ++pair) {
    const Arrays change = random_change(session, random);
    const double ahead = loss_at(changed(point, change, 1));
    const double behind = loss_at(changed(point, change, -1));
    mean_loss += (ahead + behind) / (2 * kPairs);
    const double rise =
        std::tanh(2 * std::log(ahead / behind));  // bounded, so that one stall does not rule
    for (const auto& [name, logarithms] : change) {
      const Array sum = gradient.try_emplace(name, list_of(logarithms.rows(), 0)).first->second;
      for (size_t i = 0; i < sum.rows(); ++i)
        numbers(sum)[i] += rise * numbers(logarithms)[i] / numbers(point.at(name))[i];
    }
  }
  return mean_loss;
}

}  // namespace stela
