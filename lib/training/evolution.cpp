#include "training/evolution.hpp"

namespace stela {
namespace {

constexpr size_t kPairs = 4;
constexpr double kSharedSpread = 0.02;  // one number that serves all layers is the more sensitive
constexpr double kLayerSpread = 0.07;
constexpr double kNeighbourCorrelation = 0.6;  // good schedules are smooth over the layers

/// A random change to the logarithm of each number that is learned.
Arrays random_change(const Session& session, Random& random) {
  Arrays change;
  for (const Parameter& parameter : session.network().parameters) {
    if (parameter.is_matrix() || parameter.role == Role::support) continue;
    const bool shared = parameter.sharing == Sharing::all_layers;
    const Array list = change[std::string(parameter.name)] =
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

}  // namespace

double estimate_gradient(Session& session, const Sample& sample, Random& random, Arrays& gradient) {
  const Arrays& point = session.state().current;
  gradient.clear();
  double mean_loss = 0;
  for (size_t pair = 0; pair < kPairs; ++pair) {
    const Arrays change = random_change(session, random);
    const double ahead = session.at(changed(point, change, 1), session.layers()).loss(sample);
    const double behind = session.at(changed(point, change, -1), session.layers()).loss(sample);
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
