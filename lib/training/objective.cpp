#include "training/objective.hpp"

#include <cmath>
#include <ranges>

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

/// The sum of the squares in the columns of one signal.
double energy(View<double> columns, size_t signal, size_t joint) {
  const std::span all(&columns(0, signal * joint), joint * columns.stride);
  return Vectors<double>::dot(all, all);
}

}  // namespace

void Objective::set(const Arrays& parameters, size_t depth) {
  parameters_ = parameters;
  bound_.set(parameters, depth);
}

template <class Action>
void Objective::each_tile(const Sample& sample, bool narrow, Action action) const {
  bound_.each_tile(sample.size(), narrow, [&](size_t first, size_t count) {
    Pass pass(bound_, sample.range(first, count).b, nullptr, narrow);
    pass.run();
    action(pass, first, count);
  });
}

std::vector<double> Objective::errors(const Sample& sample) const {
  std::vector<double> errors(sample.size());
  each_tile(sample, false, [&](const Pass& pass, size_t first, size_t count) {
    const View<double> difference = differences(pass, sample.range(first, count).x);
    for (size_t i = 0; i < count; ++i) errors[first + i] = energy(difference, i, sample.joint());
  });
  return errors;
}

double Objective::loss(const Sample& sample) const {
  const double loss = sample.loss(errors(sample));
  return std::isnan(loss) ? INFINITY : loss;
}

std::vector<Fit> Objective::fits(const Sample& sample) const {
  std::vector<Fit> fits(sample.size());
  each_tile(sample, false, [&](const Pass& pass, size_t first, size_t) {
    std::ranges::copy(pass.fits(), &fits[first]);
  });
  return fits;
}

std::optional<SquaredError> Objective::narrow_error(const Sample& sample) const {
  Sample rounded{Array(sample.x.layout()), sample.b, sample.weights};
  std::vector<Fit> fits(sample.size());
  each_tile(sample, true, [&](const Pass& pass, size_t first, size_t count) {
    std::ranges::copy(pass.fits(), &fits[first]);
    rounded.range(first, count).x.visit([&](auto x) {
      for (size_t col = 0; col < x.cols; ++col) pass.estimate(col, x.column(col));
    });
  });
  SquaredError total;
  size_t count = 0;
  for (const auto& [fit, change, error] : std::views::zip(fits, errors(rounded), errors(sample))) {
    if (!hides_rounding(fit, bound_.problem())) continue;
    total += {change, error};
    ++count;
  }
  return 2 * count > sample.size() ? std::optional(total) : std::nullopt;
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
  const size_t tiles = 2 * divide_up(sample.size(), 2 * bound_.tile_width());
  const size_t width = divide_up(sample.size(), tiles);
  std::vector tile_numbers(tiles, std::vector<double>(bound_.numbers().size()));
  std::vector<double> errors(sample.size());
  parallel_blocks(sample.size(), width, [&](size_t first, size_t count) {
    const GradientSink sink{tile_numbers[first / width], matrix_gradients_, first, smoothing};
    Pass pass(bound_, sample.range(first, count).b, &sink);
    pass.run();
    const View<double> derivative = differences(pass, sample.range(first, count).x);
    for (size_t i = 0; i < count; ++i) errors[first + i] = energy(derivative, i, sample.joint());
    for (size_t col = 0; col < derivative.cols; ++col) {
      const std::span<double> column = derivative.column(col);
      Vectors<double>::combine(2 * sample.weights[first + col / sample.joint()], column, 0, column,
                               column);
    }
    pass.backward(derivative);
  });
  collect_gradient(tile_numbers);
  return sample.loss(errors);
}

void Objective::collect_gradient(std::span<const std::vector<double>> tile_numbers) {
  const auto slots = bound_.slots();
  std::map<std::string, std::vector<size_t>> readers;
  for (size_t index = 0; index < slots.size(); ++index) {
    if (slots[index].parameter->learned) readers[slots[index].array].push_back(index);
  }
  std::erase_if(gradient_, [&](const auto& entry) { return !readers.contains(entry.first); });
  std::vector<std::string> matrices;
  for (const auto& [name, indices] : readers) {
    Array& gradient = gradient_[name];
    if (!gradient) gradient = Array(parameters_.at(name).layout());
    if (slots[indices.front()].matrix) {
      matrices.push_back(name);
      continue;
    }
    for (auto [i, total] : std::views::enumerate(numbers(gradient))) {
      total = 0;
      for (const std::vector<double>& tile : tile_numbers)
        total += tile[slots[indices.front()].offset + i];
    }
  }
  parallel_for(matrices.size(), [&](size_t which) {
    const std::vector<size_t>& indices = readers.at(matrices[which]);
    for (const size_t index : indices)
      matrix_gradients_[index].write(gradient_.at(matrices[which]), index != indices.front());
  });
}

GradientCheck check_network_gradient(const Model& model, const Operator& a, const Sample& sample) {
  const Smoothing smoothing{.tau = 0.02, .ramp = 0.3};
  Arrays point;
  for (const auto& [name, array] : model.parameters)
    point[name] = array.as(Precision::f64, false).clone();
  Objective objective(model, a, Precision::f64, sample.joint());
  const auto loss = [&] {
    objective.set(point, model.layers);
    return objective.differentiate(sample, smoothing);
  };
  loss();
  std::vector<CheckedVariable> variables;
  for (const auto& [name, gradient] : objective.gradient()) {
    variables.push_back(
        {name, numbers(point.at(name)), {numbers(gradient).begin(), numbers(gradient).end()}});
  }
  return check_gradient(loss, variables);
}

}  // namespace stela
