#include "training/optimizer.hpp"

#include <cblas.h>

#include <cmath>

#include "base/threads.hpp"
#include "networks/weights.hpp"
#include "training/adam.hpp"

namespace stela {
namespace {

constexpr size_t kMostDirections = 8;

int entry_count(const Array& matrix) { return static_cast<int>(matrix.rows() * matrix.cols()); }
float* entries(const Array& matrix) { return matrix.reals<float>().data; }

/// Two columns, for Adam's two moments of `size` values.
void start_moments(Arrays& moments, const std::string& name, size_t size, Precision precision) {
  if (!moments.contains(name)) moments[name] = Array::zeros({size, 2, false, precision});
}

/// What Adam adds to the value at `index`.
double adam_change(const AdamStep& adam, double gradient, const Array& moments, size_t index) {
  double change = 0;
  const View<double> both = moments.reals<double>();
  adam.apply(1, &gradient, &both(index, 0), &both(index, 1), &change);
  return change;
}

Array scaled(const Array& matrix, double factor) {
  return scale_columns(matrix, std::vector(matrix.cols(), factor)).as(Precision::f32, false);
}

}  // namespace

const std::vector<Optimizer::Direction>& Optimizer::directions() const {
  return directions_.get([&] {
    const Dictionary& a = bound_.problem().dictionary();
    // ALISTA's weights converge fastest and Aᵀ amplifies noise least. The first direction sets the
    // step size, and the second trades one for the other.
    const Array analytic = analytic_weights(a);
    const Array trade = adjoint_weights(a);
    std::transform(numbers(trade).begin(), numbers(trade).end(), numbers(analytic).begin(),
                   numbers(trade).begin(), std::minus());
    const bool has_state = bound_.network().find(Role::state_matrix) != nullptr;
    std::vector<Direction> all;
    for (const Array& input : {analytic, trade}) {
      // Moving both matrices keeps W₂ = I − W₁A, without which x is no fixed point.
      const Array state = has_state ? scaled(product(input, a.entries()), -1) : Array();
      all.push_back({scaled(input, 1), state});
      if (state) all.push_back({{}, state});
    }
    if (has_state)
      all.push_back({{}, scaled(coupled_state_matrix(scaled(analytic, 0), a.entries()), 1)});
    return all;
  });
}

void Optimizer::move_numbers(const Step& step, const Parameter& parameter, const Arrays& gradient,
                             const Arrays& parameters, Arrays& moments) const {
  const std::string name(parameter.name);
  const size_t count = parameter.sharing == Sharing::per_layer ? bound_.depth() : 1;
  const double unit = parameter.role == Role::threshold ? amplitude_ : 1;
  start_moments(moments, name, count, Precision::f64);
  for (size_t layer = 0; layer < count; ++layer) {
    double& value = number(parameters, parameter, layer);
    const double rate = step.rates.numbers *
                        (parameter.role == Role::constant ? step.rates.constants : 1) *
                        (layer + 1 < count ? step.rates.earlier_layers : 1);
    const double slope = number(gradient, parameter, layer) * (step.rates.relative ? value : unit);
    const double change =
        adam_change({rate, step.count, step.gradient_scale}, slope, moments.at(name), layer);
    value = step.rates.relative ? value * std::exp(change) : std::max(0.0, value + unit * change);
  }
}

void Optimizer::move_matrices(const Step& step, size_t layer, const Arrays& gradient,
                              const Arrays& parameters, const Arrays& moments) const {
  const Network& network = bound_.network();
  const Parameter* state_parameter = network.find(Role::state_matrix);
  const std::string input = array_name(parameters, *network.find(Role::input_matrix), layer);
  const std::string state = state_parameter ? array_name(parameters, *state_parameter, layer) : "";
  const double factor = layer + 1 < bound_.depth() ? step.rates.earlier_layers : 1;

  for (size_t index = 0; step.rates.directions > 0 && index < directions().size(); ++index) {
    const Direction& direction = directions()[index];
    const auto each_matrix = [&](auto action) {
      if (direction.input) action(direction.input, input);
      if (direction.state) action(direction.state, state);
    };
    double slope = 0;
    each_matrix([&](const Array& along, const std::string& name) {
      slope += cblas_sdot(entry_count(along), entries(along), 1, entries(gradient.at(name)), 1);
    });
    // Uncoupling W₂ adds an error in proportion to x, so it must be small beside the error left.
    const double pace = step.rates.directions * factor * (direction.input ? 1 : step.error);
    const double change = adam_change({pace, step.count, step.gradient_scale}, slope,
                                      moments.at(input + ".directions"), index);
    each_matrix([&](const Array& along, const std::string& name) {
      cblas_saxpy(entry_count(along), static_cast<float>(change), entries(along), 1,
                  entries(parameters.at(name)), 1);
    });
  }

  const bool cautious = step.rates.relative && state_parameter != nullptr;
  const double rate = step.rates.entries * factor * (cautious ? std::min(1.0, 10 * step.error) : 1);
  for (const std::string& name : {input, state}) {
    if (name.empty() || rate == 0) continue;
    const View<float> both = moments.at(name).reals<float>();
    AdamStep{rate, step.count, step.gradient_scale}.apply(both.rows, entries(gradient.at(name)),
                                                          &both(0, 0), &both(0, 1),
                                                          entries(parameters.at(name)));
  }
}

void Optimizer::apply(const Step& step, const Arrays& gradient, const Arrays& parameters,
                      Arrays& moments) const {
  size_t first_layer = 0;  // of those with matrices of their own
  for (const Parameter& parameter : bound_.network().parameters) {
    if (!parameter.is_matrix()) {
      if (parameter.role != Role::support)
        move_numbers(step, parameter, gradient, parameters, moments);
      continue;
    }
    if (parameters.contains(std::string(parameter.name))) first_layer = bound_.depth() - 1;
    for (size_t layer = first_layer; layer < bound_.depth(); ++layer) {
      const std::string name = array_name(parameters, parameter, layer);
      start_moments(moments, name + ".directions", kMostDirections, Precision::f64);
      if (step.rates.entries > 0)
        start_moments(moments, name, entry_count(parameters.at(name)), Precision::f32);
    }
  }
  if (!bound_.network().has_matrices()) return;
  if (step.rates.directions > 0) directions();  // while the threads are free
  parallel_for(bound_.depth() - first_layer, [&](size_t index) {
    move_matrices(step, first_layer + index, gradient, parameters, moments);
  });
}

}  // namespace stela
