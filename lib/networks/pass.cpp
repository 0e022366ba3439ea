#include "networks/pass.hpp"

#include <cmath>
#include <numeric>

#include "engine/adjoints.hpp"

namespace stela {
namespace {

Tape& start_tape(const BoundNetwork& bound, size_t columns, const GradientSink* sink, bool narrow) {
  thread_local Tape tape;
  tape.start({bound.problem().precision(), bound.problem().unit().group(), columns / bound.joint(),
              sink != nullptr, sink ? sink->smoothing : Smoothing{}, narrow});
  return tape;
}

/// The power of two that brings the largest entry into [1, 2).
template <class T>
double normalising_scale(View<T> signal) {
  const T largest = std::transform_reduce(
      signal.data, signal.data + signal.rows * signal.cols, T{},
      [](T a, T b) { return std::max(a, b); }, [](T entry) { return std::abs(entry); });
  return largest > 0 ? std::ldexp(1.0, std::min(-std::ilogb(largest), 1000)) : 1;
}

/// to = from ⊙ factors·scale.
template <class From, class To>
void convert(std::span<From> from, std::span<const double> factors, double scale,
             std::span<To> to) {
  std::transform(
      from.begin(), from.end(), factors.begin(), to.begin(),
      [=](double entry, double factor) { return static_cast<To>(entry * factor * scale); });
}

}  // namespace

Pass::Pass(const BoundNetwork& bound, const Array& b, const GradientSink* sink, bool narrow)
    : bound_(bound),
      sink_(sink),
      tape_(start_tape(bound, b.cols(), sink, narrow)),
      scale_(tape_.scalars()),
      b_(tape_.zeros(b.rows() * b.layout().group(), bound.joint())) {
  const size_t joint = bound.joint();
  b.visit([&](auto given) {
    tape_.each_signal([&]<class T>(T, size_t signal) {
      const double scale = scale_[signal] = normalising_scale(given.columns(signal * joint, joint));
      for (size_t col = signal * joint; col < (signal + 1) * joint; ++col) {
        std::ranges::transform(given.column(col), b_.values<T>().column(col).begin(),
                               [=](double entry) { return static_cast<T>(entry * scale); });
      }
    });
  });
  if (const LinearMap* whitener = problem().whitener()) b_ = apply({whitener}, b_);
}

Tensor Pass::zero() const {
  return tape_.with_entries(tape_.zeros(problem().to_user().size(), bound_.joint()));
}

Tensor Pass::residual(const Tensor& x) const { return apply({&problem().forward()}, x, b_, -1); }

Backprojection Pass::backprojection(const Weighting& weighting) {
  const Problem::Projection& projection = problem().projection(weighting);
  const Weights map{&projection.map};
  if (projection.composed) {
    return [&projection, projected_b = map * b_](const Tensor& x) {
      return apply({&*projection.composed}, x, projected_b, -1);
    };
  }
  if (!problem().matrix_free()) return [=, this](const Tensor& x) { return map * residual(x); };
  return [=, this](const Tensor& x) -> Tensor {
    if (last_gradient_.first != x) last_gradient_ = {x, map * residual(x)};
    if (!weighting.inverts) return last_gradient_.second;
    return tape_.scalars(std::pow(problem().unit().spectral_norm(), -2)) * last_gradient_.second;
  };
}

Scalars Pass::number(std::string_view name, size_t layer) const {
  const BoundNetwork::Slot& slot = bound_.slots()[bound_.slot_index(name, layer).value()];
  const Scalars value = tape_.scalars(bound_.numbers()[slot.offset]);
  tape_.record(value, slot.parameter->learned, [this, value, &slot] {
    for (size_t signal = 0; signal < tape_.signals(); ++signal)
      sink_->numbers[slot.offset] += value.adjoint(signal);
  });
  return slot.parameter->in_data_units ? value * scale_ : value;
}

Tensor Pass::per_coefficient(std::string_view name, double power) const {
  const auto index = bound_.slot_index(name, 0);
  if (!index) return {};
  const size_t offset = bound_.slots()[*index].offset;
  const double* numbers = &bound_.numbers()[offset];
  const size_t group = tape_.settings().group;
  Tensor powers = tape_.zeros(problem().to_user().size());
  tape_.each_signal([&]<class T>(T, size_t signal) {
    const std::span<T> own = column<T>(powers, signal);
    if (signal > 0) return void(std::ranges::copy(column<T>(powers, 0), own.begin()));
    for (size_t i = 0; i < own.size(); ++i)
      own[i] = static_cast<T>(std::pow(numbers[i / group], power));
  });
  tape_.record(powers, true, [=, this] {
    tape_.each_signal([&]<class T>(T, size_t signal) {
      const std::span<T> adjoint = column<T>(powers.adjoint(), signal);
      const std::span<T> own = column<T>(powers, signal);
      for (size_t j = 0; j < own.size() / group; ++j) {
        for (size_t i = j * group; i < (j + 1) * group; ++i)
          sink_->numbers[offset + j] += power * adjoint[i] * own[i] / numbers[j];
      }
    });
  });
  return powers;
}

Weights Pass::matrix(std::string_view name, size_t layer) const {
  const size_t index = bound_.slot_index(name, layer).value();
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
void Pass::estimate(size_t col, std::span<Out> x) const {
  with_real(tape_.settings().precision, [&]<class T>(T) {
    convert(x_.values<T>().column(col), problem().to_user(), 1 / scale_[col / bound_.joint()], x);
  });
}

template void Pass::estimate(size_t, std::span<float>) const;
template void Pass::estimate(size_t, std::span<double>) const;

std::vector<Fit> Pass::fits() const {
  const Tensor r = residual(x_);
  std::vector<Fit> fits(tape_.signals());
  tape_.each_signal([&]<class T>(T, size_t signal) {
    const auto norm = [&](const Tensor& v) {
      return std::sqrt(Vectors<T>::dot(column<T>(v, signal), column<T>(v, signal)));
    };
    if (const T size = norm(b_); size != 0) fits[signal] = {norm(r) / size, norm(x_) / size};
  });
  return fits;
}

void Pass::backward(View<const double> derivative) {
  with_real(tape_.settings().precision, [&]<class T>(T) {
    const View<T> adjoint = started_adjoint(x_).values<T>();
    for (size_t col = 0; col < adjoint.cols; ++col) {
      convert(derivative.column(col), problem().to_user(), 1 / scale_[col / bound_.joint()],
              adjoint.column(col));
    }
  });
  tape_.backward();
}

void rehearse(const BoundNetwork& bound, bool narrow) {
  const Operator& a = bound.problem().unit();
  if (bound.problem().matrix_free()) return;
  Pass pass(bound, Array::zeros({a.rows(), bound.joint(), a.group() == 2}), nullptr, narrow);
  pass.run();
  pass.fits();
}

bool may_narrow(const Problem& problem) {
  return problem.precision() == Precision::f32 && !problem.matrix_free() &&
         problem.forward().rows() * problem.to_user().size() >= NarrowMatrix::kWorthwhile;
}

bool hides_rounding(const Fit& fit, const Problem& problem) {
  const double rounding = NarrowMatrix::kError * std::max(fit.size, 1.0);
  return !fit.diverged() && fit.residual / std::sqrt(problem.unit().rows()) >= 100 * rounding;
}

}  // namespace stela
