#include "training/start.hpp"

#include <cmath>

#include "networks/weights.hpp"

namespace stela {
namespace {

class Starter {
 public:
  Starter(const TrainOptions& options, const TrainingData& data, Start start)
      : options_(options), data_(data), a_(data.dictionary().normalized()), start_(start) {}

  double number(const Parameter& parameter, size_t layer, const Network& network) const {
    switch (parameter.role) {
      case Role::constant:
        return 20.0 / static_cast<double>(a_.cols());
      case Role::threshold:
        return data_.amplitude() * (start_ == Start::published ? 0.4 / lipschitz() : 1);
      case Role::trust:
        if (network.find(Role::threshold)) return support(layer);
        if (parameter.sharing == Sharing::all_layers) return data_.density();
        // Trusting little at first lets the threshold be low, so that no signal stalls.
        return data_.density() *
               std::lerp(0.55, 1.25,
                         static_cast<double>(layer + 1) / static_cast<double>(options_.layers));
      case Role::support:
        if (options_.support.empty()) return support(layer);
        return options_.support[std::min(layer, options_.support.size() - 1)];
      default:
        return stable_step();
    }
  }

  Array matrix(Role role, const Network& network) const {
    const bool has_step = network.find(Role::step) != nullptr;
    const bool ista = start_ == Start::published && !has_step;
    const double factor = ista ? 1 / lipschitz() : has_step ? 1 : stable_step();
    const Array input = scale_columns(ista ? adjoint_weights(a_) : analytic_weights(a_),
                                      std::vector(a_.rows(), factor))
                            .as(Precision::f32, false);
    return role == Role::input_matrix
               ? input
               : coupled_state_matrix(input, a_.entries()).as(Precision::f32, false);
  }

 private:
  /// The authors trust 1.2% more in each layer, up to 13%, of signals with 10% nonzeros. Ours has
  /// the shape that ALISTA-d learns: a quicker rise, to a level that the densest signals fit under.
  double support(size_t layer) const {
    const auto depth = static_cast<double>(layer + 1);
    const double share = start_ == Start::published ? std::min(0.12 * depth, 1.3)
                                                    : 1.55 * (1 - std::exp(-depth / 4));
    return std::min(1.0, share * data_.density());
  }

  double lipschitz() const { return 1.001 * a_.spectral_norm() * a_.spectral_norm(); }

  /// The analytic WᵀA has a norm of about N/M, and a step beyond twice its inverse diverges.
  double stable_step() const {
    return std::min(1.0, 1.8 * static_cast<double>(a_.rows()) / static_cast<double>(a_.cols()));
  }

  const TrainOptions& options_;
  const TrainingData& data_;
  const Dictionary& a_;
  Start start_;
};

}  // namespace

Model starting_model(const TrainOptions& options, const TrainingData& data, Start start) {
  const Network& network = find_network(options.method);
  network.require_support_for(data.dictionary().group());
  const Starter starter(options, data, start);
  Model model;
  model.method = options.method;
  model.layers = options.layers;
  model.rows = data.dictionary().rows();
  model.cols = data.dictionary().cols();
  if (network.has_matrices()) model.dictionary = data.dictionary().array();
  if (options.whiten) model.parameters[kWhitening] = list_of(1, 1);

  for (const Parameter& parameter : network.parameters) {
    const std::string name(parameter.name);
    const bool shared =
        parameter.sharing == Sharing::all_layers || (options.tied && parameter.is_matrix());
    const size_t count = shared ? 1 : options.layers;
    if (parameter.is_matrix()) {
      const Array matrix = starter.matrix(parameter.role, network);
      // With its gradient, Adam's moments, the best copies and the packed forms.
      require_memory(
          9.0 * static_cast<double>(count) * static_cast<double>(matrix.layout().bytes()),
          "training these matrices");
      for (size_t layer = 0; layer < count; ++layer)
        model.parameters[shared ? name : layer_name(name, layer)] = matrix.clone();
    } else {
      model.parameters[name] = list_of(count, 0);
      for (size_t layer = 0; layer < count; ++layer)
        number(model.parameters, parameter, layer) = starter.number(parameter, layer, network);
    }
  }
  return model;
}

}  // namespace stela
