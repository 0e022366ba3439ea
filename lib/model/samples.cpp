#include "model/samples.hpp"

namespace stela {
namespace {

/// Calls action(i) for each kept sample.
template <class Action>
void each_kept(const OperatorSpec& spec, const Action& action) {
  const Array mask = spec.mask ? spec.mask.as(Precision::f64, false) : Array();
  const double* const flags = mask.reals<double>().data;
  for (size_t i = 0, count = entry_count(spec.shape); i < count; ++i) {
    if (flags == nullptr || flags[i] != 0) action(i);
  }
}

/// Where numpy.fft.fftshift took sample i from.
size_t unshifted(size_t i, const Shape& dims) {
  size_t place = 0;
  for (size_t axis = dims.size(), stride = 1; axis-- > 0; stride *= dims[axis]) {
    place += stride * ((i / stride + divide_up(dims[axis], 2)) % dims[axis]);
  }
  return place;
}

}  // namespace

Samples::Samples(const OperatorSpec& spec, size_t group) : group_(group) {
  each_kept(spec, [&](size_t i) {
    places_.push_back(static_cast<std::uint32_t>(spec.centred ? unshifted(i, spec.shape) : i));
  });
}

size_t kept_samples(const OperatorSpec& spec) {
  if (!spec.mask) return entry_count(spec.shape);
  size_t count = 0;
  each_kept(spec, [&](size_t) { ++count; });
  return count;
}

}  // namespace stela
