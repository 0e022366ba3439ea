#include "networks/pass.hpp"

#include <cmath>
#include <numeric>

#include "engine/adjoints.hpp"

namespace stela {
namespace {

Tape& start_tape(const Problem& problem, size_t signals, const GradientSink* sink) {
  thread_local Tape tape;
  tape.start({problem.precision(), problem.dictionary().group(), signals, sink != nullptr,
              sink ? sink->smoothing : Smoothing{}});
  return tape;
}

/// The power of two that brings the largest entry into [1, 2).
template <class T>
double normalising_scale(std::span<T> signal) {
  const T largest = std::transform_reduce(
      signal.begin(), signal.end(), T{}, [](T a, T b) { return std::max(a, b); },
      [](T entry) { return std::abs(entry); });
  return largest > 0 ? std::ldexp(1.0, std::min(-std::ilogb(largest), 1000)) : 1;
}

}  // namespace

Backprojection::Backprojection(const Problem& problem, WeightsOf weights, const Tensor& b)
    : problem_(problem), projection_(problem.projection(weights)), b_(b) {
  if (projection_.composed) projected_b_ = apply({&projection_.map}, b);
}

Tensor Backprojection::operator()(const Tensor& x) const {
  if (projection_.composed) return apply({&*projection_.composed}, x, projected_b_, -1);
  return apply({&projection_.map}, apply({&problem_.forward()}, x, b_, -1));
}

double Backprojection::coherence() const {
  return projection_.coherence.get([&] {
    return largest_off_diagonal(adjoint_of(projection_.matrix), problem_.dictionary().entries());
  });
}

Pass::Pass(const BoundNetwork& bound, const Array& b, const GradientSink* sink)
    : bound_(bound),
      sink_(sink),
      tape_(start_tape(bound.problem(), b.cols(), sink)),
      scale_(tape_.scalars()),
      b_(tape_.zeros(b.rows() * b.layout().group())) {
  b.visit([&](auto given) {
    tape_.each_signal([&]<class T>(T, size_t signal) {
      const auto from = given.column(signal);
      const double scale = scale_[signal] = normalising_scale(from);
      std::transform(from.begin(), from.end(), column<T>(b_, signal).begin(),
                     [=](double entry) { return static_cast<T>(entry * scale); });
    });
  });
  if (const LinearMap* whitener = bound.problem().whitener()) b_ = apply({whitener}, b_);
}

Tensor Pass::zero() const { return tape_.sparse_zeros(bound_.problem().to_user().size()); }

Tensor Pass::residual(const Tensor& x) const {
  return apply({&bound_.problem().forward()}, x, b_, -1);
}

Scalars Pass::number(std::string_view name, size_t layer) const {
  const size_t index = bound_.slot_index(name, layer);
  const BoundNetwork::Slot& slot = bound_.slots()[index];
  const Scalars value = tape_.scalars(slot.value);
  tape_.record(value, slot.parameter->role != Role::support, [this, value, index] {
    for (size_t signal = 0; signal < tape_.signals(); ++signal)
      sink_->numbers[index] += value.adjoint(signal);
  });
  return slot.parameter->role == Role::threshold ? value * scale_ : value;
}

Weights Pass::matrix(std::string_view name, size_t layer) const {
  const size_t index = bound_.slot_index(name, layer);
  const LinearMap* map = bound_.slots()[index].matrix;
  return sink_ ? Weights{map, &sink_->matrices[index], sink_->first_signal} : Weights{map};
}

void Pass::output(const Tensor& x) {
  x_ = x;
  if (*after_layer_) (*after_layer_)(++finished_layers_);
}

void Pass::run(const std::function<void(size_t)>& after_layer) {
  after_layer_ = &after_layer;
  bound_.network().run(*this);
}

template <class Out>
void Pass::estimate(size_t signal, std::span<Out> x) const {
  const double unscale = 1 / scale_[signal];
  with_real(tape_.settings().precision, [&]<class T>(T) {
    const std::span<T> inside = column<T>(x_, signal);
    std::transform(
        inside.begin(), inside.end(), bound_.problem().to_user().begin(), x.begin(),
        [=](double entry, double factor) { return static_cast<Out>(entry * factor * unscale); });
  });
}

template void Pass::estimate(size_t, std::span<float>) const;
template void Pass::estimate(size_t, std::span<double>) const;

Scalars Pass::relative_residuals() const {
  const Tensor r = residual(x_);
  Scalars ratio = tape_.scalars();
  tape_.each_signal([&]<class T>(T, size_t signal) {
    const auto squares = [&](const Tensor& v) {
      return Vectors<T>::dot(column<T>(v, signal), column<T>(v, signal));
    };
    if (const T energy = squares(b_); energy > 0) ratio[signal] = std::sqrt(squares(r) / energy);
  });
  return ratio;
}

void Pass::backward(View<const double> derivative) {
  const Tensor& adjoint = started_adjoint(x_);
  tape_.each_signal([&]<class T>(T, size_t signal) {
    const auto outside = derivative.column(signal);
    std::transform(outside.begin(), outside.end(), bound_.problem().to_user().begin(),
                   column<T>(adjoint, signal).begin(),
                   [unscale = 1 / scale_[signal]](double entry, double factor) {
                     return static_cast<T>(entry * factor * unscale);
                   });
  });
  tape_.backward();
}

}  // namespace stela
