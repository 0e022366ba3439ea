#include "training/objective.hpp"

#include <cmath>
#include <numeric>

#include "base/threads.hpp"
#include "linalg/vectors.hpp"

namespace stela {
namespace {

/// x̂ − x for a tile that has run, in the user's units. The storage is the calling thread's.
View<double> differences(const Pass& pass, const Array& truth) {
  thread_local Matrix<double> result;
  result.reset(truth.rows() * truth.layout().group(), truth.cols());
  truth.visit([&](auto x) {
    for (size_t signal = 0; signal < x.cols; ++signal) {
      const std::span<double> column = result.column(signal);
      pass.estimate(signal, column);
      std::transform(column.begin(), column.end(), x.column(signal).begin(), column.begin(),
                     std::minus());
    }
  });
  return result;
}

double squared_norm(std::span<const double> column) { return Vectors<double>::dot(column, column); }

}  // namespace

void Objective::set(const Arrays& parameters, size_t depth) {
  parameters_ = parameters;
  bound_.set(parameters, depth);
}

std::vector<double> Objective::errors(const Sample& sample) const {
  std::vector<double> errors(sample.size());
  parallel_blocks(sample.size(), kTileWidth, [&](size_t first, size_t count) {
    Pass pass(bound_, sample.b.columns(first, count));
    pass.run();
    const View<double> difference = differences(pass, sample.x.columns(first, count));
    for (size_t i = 0; i < count; ++i) errors[first + i] = squared_norm(difference.column(i));
  });
  return errors;
}

double Objective::loss(const Sample& sample) const {
  const double loss = sample.loss(errors(sample));
  return std::isnan(loss) ? INFINITY : loss;
}

std::vector<double> Objective::residuals(const Sample& sample) const {
  std::vector<double> residuals(sample.size());
  parallel_blocks(sample.size(), kTileWidth, [&](size_t first, size_t count) {
    Pass pass(bound_, sample.b.columns(first, count));
    pass.run();
    const Scalars relative = pass.relative_residuals();
    for (size_t i = 0; i < count; ++i) residuals[first + i] = relative[i];
  });
  return residuals;
}

double Objective::differentiate(const Sample& sample, const Smoothing& smoothing) {
  const auto slots = bound_.slots();
  matrix_gradients_.resize(slots.size());
  if (bound_.network().has_matrices()) {
    parallel_for(slots.size(), [&](size_t index) {
      if (slots[index].matrix)
        matrix_gradients_[index].start(parameters_.at(slots[index].array).layout(), sample.size());
    });
  }
  // Even tiles, so that two threads finish a small batch together.
  const size_t tiles = 2 * divide_up(sample.size(), 2 * kTileWidth);
  const size_t width = divide_up(sample.size(), tiles);
  std::vector tile_numbers(tiles, std::vector<double>(slots.size()));
  std::vector<double> errors(sample.size());
  parallel_blocks(sample.size(), width, [&](size_t first, size_t count) {
    const GradientSink sink{tile_numbers[first / width], matrix_gradients_, first, smoothing};
    Pass pass(bound_, sample.b.columns(first, count), &sink);
    pass.run();
    const View<double> derivative = differences(pass, sample.x.columns(first, count));
    for (size_t i = 0; i < count; ++i) {
      const std::span<double> column = derivative.column(i);
      errors[first + i] = squared_norm(column);
      Vectors<double>::combine(2 * sample.weights[first + i], column, 0, column, column);
    }
    pass.backward(derivative);
  });
  collect_gradient(tile_numbers);
  return sample.loss(errors);
}

void Objective::collect_gradient(std::span<const std::vector<double>> tile_numbers) {
  const auto slots = bound_.slots();
  std::map<std::string, std::vector<size_t>> readers;
  for (size_t index = 0; index < slots.size(); ++index)
    readers[slots[index].array].push_back(index);
  std::erase_if(gradient_, [&](const auto& entry) { return !readers.contains(entry.first); });
  std::vector<std::string> matrices;
  for (const auto& [name, indices] : readers) {
    Array& gradient = gradient_[name];
    if (!gradient) gradient = Array(parameters_.at(name).layout());
    if (slots[indices.front()].matrix) {
      matrices.push_back(name);
      continue;
    }
    std::fill_n(numbers(gradient).begin(), gradient.rows(), 0);
    for (size_t layer = 0; layer < indices.size(); ++layer) {
      double& total = number(gradient_, *slots[indices[layer]].parameter, layer);
      for (const std::vector<double>& tile : tile_numbers) total += tile[indices[layer]];
    }
  }
  parallel_for(matrices.size(), [&](size_t which) {
    const std::vector<size_t>& indices = readers.at(matrices[which]);
    for (const size_t index : indices)
      matrix_gradients_[index].write(gradient_.at(matrices[which]), index != indices.front());
  });
}

GradientCheck check_network_gradient(const Model& model, const Dictionary& dictionary,
                                     const Sample& sample) {
  const Smoothing smoothing{.tau = 0.02, .ramp = 0.3};
  Arrays point;
  for (const auto& [name, array] : model.parameters)
    point[name] = array.as(Precision::f64, false).clone();
  Objective objective(model, dictionary, Precision::f64);
  const auto loss = [&] {
    objective.set(point, model.layers);
    return objective.differentiate(sample, smoothing);
  };
  loss();
  const Parameter* fixed = objective.bound().network().find(Role::support);
  std::vector<CheckedVariable> variables;
  for (const auto& [name, gradient] : objective.gradient()) {
    if (fixed != nullptr && name == fixed->name) continue;
    variables.push_back(
        {name, numbers(point.at(name)), {numbers(gradient).begin(), numbers(gradient).end()}});
  }
  return check_gradient(loss, variables);
}

}  // namespace stela
