#include "training/optimizer.hpp"

#include <cblas.h>

#include <cmath>
#include <format>
#include <ranges>

#include "base/blas.hpp"
#include "base/threads.hpp"
#include "training/adam.hpp"

namespace stela {
namespace {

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

/// From an error of −20 dB down, what is cautious slows in proportion.
double caution(const Optimizer::Step& step, const Parameter& parameter) {
  return step.rates.relative && parameter.cautious ? std::min(1.0, 10 * step.error) : 1;
}

std::string direction_moments(size_t layer) { return std::format("directions_{}", layer + 1); }

}  // namespace

std::vector<const Parameter*> learned_numbers(const Arrays& arrays, const Network& network) {
  std::vector<const Parameter*> all = parameters_in(arrays, network);
  std::erase_if(all, [](const Parameter* one) { return one->is_matrix() || !one->learned; });
  return all;
}

double Optimizer::relative_slope(const Arrays& gradient, const Arrays& parameters) const {
  double squares = 0;
  for (const Parameter* parameter : learned_numbers(parameters, network)) {
    for (const auto [slope, value] :
         std::views::zip(numbers(gradient, *parameter), numbers(parameters, *parameter)))
      squares += std::pow(slope * (parameter->any_sign ? 1 : value), 2);
  }
  return std::sqrt(squares);
}

void Optimizer::move_numbers(const Step& step, const Parameter& parameter, const Arrays& gradient,
                             const Arrays& parameters, Arrays& moments) const {
  const std::string name(parameter.name);
  const std::span<double> values = numbers(parameters, parameter);
  const std::span<double> slopes = numbers(gradient, parameter);
  const bool per_layer = parameter.extent == Extent::per_layer;
  const bool relative = step.rates.relative && !parameter.any_sign;
  const size_t count = per_layer ? depth : values.size();
  start_moments(moments, name, count, Precision::f64);
  for (size_t i = 0; i < count; ++i) {
    const double rate = step.rates.numbers * caution(step, parameter) *
                        (step.rates.own ? parameter.*step.rates.own : 1) *
                        (per_layer && i + 1 < count ? step.rates.earlier_layers : 1);
    const double unit = relative ? values[i] : parameter.in_data_units ? amplitude : 1;
    const double change =
        adam_change({rate, step.count, step.gradient_scale}, slopes[i] * unit, moments.at(name), i);
    values[i] = std::clamp<double>(values[i] + unit * (relative ? std::expm1(change) : change),
                                   parameter.any_sign ? -INFINITY : 0, parameter.most);
  }
}

void Optimizer::move_matrices(const Step& step, size_t layer, const Arrays& gradient,
                              const Arrays& parameters, const Arrays& moments) const {
  const double factor = layer + 1 < depth ? step.rates.earlier_layers : 1;
  const auto own = [&](const Arrays& arrays, std::string_view name) {
    const Parameter& parameter = *std::ranges::find(network.parameters, name, &Parameter::name);
    return arrays.at(array_name(parameters, parameter, layer));
  };
  for (const auto [index, direction] : std::views::enumerate(directions)) {
    double slope = 0;
    for (const auto& [name, along] : direction.along)
      slope += cblas_sdot(entry_count(along), entries(along), 1, entries(own(gradient, name)), 1);
    const double pace = step.rates.directions * factor * (direction.cautious ? step.error : 1);
    const auto change =
        static_cast<float>(adam_change({pace, step.count, step.gradient_scale}, slope,
                                       moments.at(direction_moments(layer)), index));
    for (const auto& [name, along] : direction.along)
      cblas_saxpy(entry_count(along), change, entries(along), 1, entries(own(parameters, name)), 1);
  }
  for (const Parameter& parameter : network.parameters) {
    if (!parameter.is_matrix() || step.rates.entries == 0) continue;
    const double rate = step.rates.entries * factor * caution(step, parameter);
    const View<float> both = own(moments, parameter.name).reals<float>();
    AdamStep{rate, step.count, step.gradient_scale}.apply(
        both.rows, entries(own(gradient, parameter.name)), &both(0, 0), &both(0, 1),
        entries(own(parameters, parameter.name)));
  }
}

void Optimizer::apply(const Step& step, const Arrays& gradient, const Arrays& parameters,
                      Arrays& moments) const {
  for (const Parameter* parameter : learned_numbers(parameters, network))
    move_numbers(step, *parameter, gradient, parameters, moments);
  size_t first_layer = depth;  // of those with matrices of their own
  for (const Parameter& parameter : network.parameters) {
    if (!parameter.is_matrix()) continue;
    first_layer = parameters.contains(std::string(parameter.name)) ? depth - 1 : 0;
    for (size_t layer = first_layer; layer < depth; ++layer) {
      const std::string name = array_name(parameters, parameter, layer);
      if (!directions.empty())
        start_moments(moments, direction_moments(layer), directions.size(), Precision::f64);
      if (step.rates.entries > 0)
        start_moments(moments, name, entry_count(parameters.at(name)), Precision::f32);
    }
  }
  if (first_layer == depth) return;
  const BlasScope blas;
  parallel_for(depth - first_layer, [&](size_t index) {
    move_matrices(step, first_layer + index, gradient, parameters, moments);
  });
}

}  // namespace stela
